"""The rule that would enforce a memory, offered to whoever saves it."""

import re
from collections.abc import Iterator

from holdtrue.core.index import mentions
from holdtrue.english.orders import forbids
from holdtrue.model import cues
from holdtrue.model.records import Record

# How a memory warns of something that it doesn't forbid.
_WARNS = (
    r"(?i)\b(?:before|careful|caution|beware|warning|watch out|danger\w*|risky|only|first|silently|irreversibl\w+"
    r"|(?:wipe|drop|delete|destroy|corrupt|break|lock|rewrite|overwrite|revert|lose)s|reverted|overwritten|lost)\b"
)
_CONTRASTS = r", not |instead of|rather than"
_CHANGING = r"(?i)\b(?:edit|chang|modif|touch|writ|delet|remov|regenerat|reformat|updat|renam|mov)\w*"
_READING = r"(?i)\b(?:read|open|print|cat|look at)\b"


def suggested_rule(record: Record) -> str:
    """`ask` for a command or a path that the text forbids, `pause` for one that it warns of, and else ""."""
    text = record.text[: mentions.OPENING_CHARS]
    warns = re.search(_WARNS, text)
    if record.enforce or not (warns or forbids(text) or re.search(_CONTRASTS, text)):
        return ""
    named = list(_named(text))
    if forbidden := next((rule for rule, stance in named if stance == mentions.FORBIDDEN), ""):
        return f"ask {forbidden}"
    cued = [f"command: {command}" for command in cues.of_kind(record.when, cues.COMMAND)]
    warned_of = [rule for rule, stance in named if stance == mentions.NAMED and warns]
    return next((f"pause {rule}" for rule in (*cued, *warned_of)), "")


def _named(text: str) -> Iterator[tuple[str, str]]:
    """What a rule could be about, with the memory's stance on it."""
    for command in (*mentions.quoted_commands(text), *mentions.plain_commands(text)):
        yield f"command: {command.text}", command.stance
    for clause in mentions.clauses(text):
        for path in mentions.paths(clause):
            before = clause.partition(path.text)[0]
            doing = "write" if re.search(_CHANGING, clause) else "read" if re.search(_READING, before) else ""
            if doing and _is_plainly_a_path(path.text):
                yield f"{doing}: {_pattern(path.text)}", path.stance


def _is_plainly_a_path(text: str) -> bool:
    """Not "and/or", "CI/CD" or "Node.js"."""
    return (
        text.endswith("/") or "*" in text or text.count("/") > 1 or bool(re.search(r"^(?![A-Z]\w+\.js$).*\.\w", text))
    )


def _pattern(path: str) -> str:
    return f"{path}**" if path.endswith("/") else path
