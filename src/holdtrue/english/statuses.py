"""What a status says about whether a record still holds, however it is worded or misspelt."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Literal

from holdtrue.model.result import Frozen

Meaning = Literal["retired", "replaces", "open", "holds"]

_WORDS: dict[str, Meaning] = {
    **dict.fromkeys(("superseded", "replaced", "deprecated", "obsolete", "obsoleted", "overridden"), "retired"),
    **dict.fromkeys(("rejected", "withdrawn", "abandoned", "declined", "cancelled", "discarded"), "retired"),
    **dict.fromkeys(("archived", "retired", "reverted", "reversed", "revoked", "outdated", "inactive"), "retired"),
    **dict.fromkeys(("supersedes", "superseding", "replaces", "deprecates", "obsoletes", "overrides"), "replaces"),
    **dict.fromkeys(("proposed", "pending", "draft"), "open"),
    **dict.fromkeys(("accepted", "approved", "adopted", "active", "implemented", "reinstated"), "holds"),
}
# Real words that are a slip of the finger away from a status.
_LOOKALIKES = (
    *("reviewed", "revised", "required", "restored", "reserved", "achieved", "declared", "related"),
    *("replied", "resolved", "selected", "projected", "absolute", "discussed", "replacement", "interactive"),
)
_SIMILARITY = 0.8
_PARTLY = re.compile(r"\b(?:part(?:ly|ial|ially|s)?|mostly|largely|some|sections?)\b")
_NOT_YET = re.compile(r"\b(?:not|never|if|when|unless|until|once|be|may|might|will|would)\b(?:\W+\w+){0,2}\W*$")
_NOTHING = re.compile(r"\W*by\W*(?:n/?a|none|nothing|null|tbd)?\W*$|\s*:\W*(?:n/?a|none|no|false|nothing|null)?\W*$")
_CLAUSE_ENDS = re.compile(r"\n|[.;]\s+(?=[A-Z][a-z]+ )(?![^\[]*\])|<br\s*/?>")
_WRAPPED = re.compile(r"\b(by|of|supersedes|replaces)[:*_ ]*\n\s*(?:[-*] +)?(?=[\[\d#]|ADR)", re.I)
_CHOICES = re.compile(r"ed\W*[|/]\W*\w+ed\W*[|/]\W*\w+ed\b", re.I)
_FILLER = re.compile(
    r"th(?:is|e)|it|adr|decision|record|document|status|is|was|has|been|now|since|later|in|on|as|of|part\w*|\w+ly"
)
_LINK = re.compile(r"\[\[[^\]]*\]\]|\[[^\]]*\]\([^)]*\)|\w+://\S+")
# Outside the status, only a sentence about the record itself, or a banner, speaks of its standing.
ABOUT_ITSELF = re.compile(
    r"^\W{0,12}(?:\w{1,20}\W{1,6})?this (?:adr|decision(?: record)?|record|document)\b"
    r"((?: (?:is|was|has|been|now|fully|in part|part\w+|hereby))* (?:super|repla|depre|obsol)\w+.*)",
    re.I | re.M,
)
BANNER = re.compile(
    r"^\W{0,12}((?:part\w+ )?(?:super[sc]\w+|replace[ds]|deprecated|obsolete)(?:[\W_]*$|[ _-]by\b.*|[*_]*:.*| \[.*))",
    re.I | re.M,
)


class StatedStatus(Frozen):
    meaning: Meaning
    word: str  # as it should be spelt
    partly: bool
    rest: str  # what follows the word, where other records are named


def statements(status: str) -> list[StatedStatus]:
    """What a status says, in order. Struck-out words, and words in the titles of links, say nothing."""
    found = []
    for clause in _clauses(status[:2000]):
        plain = _LINK.sub(lambda link: "0" * len(link[0]), clause)
        words = [(m, word) for m in re.finditer(r"[A-Za-z]{5,14}", plain) if (word := _status_word(m[0].lower()))]
        for (match, word), end in zip(words, [*(m.start() for m, _ in words[1:]), len(clause)], strict=False):
            before, after = plain[: match.start()].lower(), plain[match.end() : end].lower()
            meaning = "retired" if _WORDS[word] == "replaces" and re.match(r"\W*by\b", after) else _WORDS[word]
            if _is_about_the_record(before) and not _NOT_YET.search(before) and not _NOTHING.match(after):
                partly = bool(_PARTLY.search(f"{before[-30:]} {after[:20]}"))
                found.append(StatedStatus(meaning, word, partly, clause[match.end() : end]))
    return found


def retires(status: str) -> bool:
    return bool(status) and retirement(statements(status)) is not None


def retirement(said: list[StatedStatus]) -> StatedStatus | None:
    """The statement that takes a record out of force, unless it was reinstated since."""
    for statement in reversed(said):
        if statement.word == "reinstated":
            return None
        if statement.meaning == "retired" and not statement.partly:
            return statement
    return None


def _clauses(status: str) -> Iterator[str]:
    status = re.sub(r"~~.*?~~|<!--.*?-->|^\s*[-*] \[ \][^\n]*", "", status, flags=re.S | re.M)
    for clause in _CLAUSE_ENDS.split(_WRAPPED.sub(r"\1 ", status)):
        # A template's list of choices says nothing, except through the one that is marked.
        yield " ".join(re.findall(r"\*\*(\w+)\*\*", clause)) if _CHOICES.search(clause) else clause


def _is_about_the_record(before: str) -> bool:
    """Whether a status word after these words speaks of the record, and not of "the old script"."""
    phrase = re.split(r"[,;:(>–—→]| - |\b(?:and|but|then)\b", before)[-1]
    return sum(not _FILLER.fullmatch(word) and word not in _WORDS for word in re.findall(r"[a-z]+", phrase)) <= 1


def _status_word(word: str) -> str:
    if word in _WORDS or len(word) < 7:
        return word if word in _WORDS else ""
    # A slip keeps a word's first letter; its last tells "superceded" from "supercedes" and "replace" from both.
    alike = [known for known in (*_WORDS, *_LOOKALIKES) if known[0] == word[0] and known[-1] == word[-1]]
    close = get_close_matches(word, alike, 1, _SIMILARITY)
    return close[0] if close and close[0] in _WORDS else ""
