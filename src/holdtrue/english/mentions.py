"""The commands and paths that a memory's prose names."""

from __future__ import annotations

import re

from holdtrue.english.orders import forbids
from holdtrue.english.search_words import STOP_WORDS
from holdtrue.guard import programs
from holdtrue.model.sentences import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

OPENING_CHARS = 2_000  # of a memory: what matters at a moment is stated early
FORBIDDEN, ADVISED, NAMED = "forbidden", "advised", "named"

_QUOTED = r"`(?:\$ )?([^`\n]{2,200})`"
# A program and its arguments, as against an error message, an expression or a single name.
_COMMAND = r"(?:[A-Z_]+=\S+ )*(?:\.{0,2}/)?[a-z][\w./+-]*(?: [^=<>(){}]\S*)+"
_GROUPS = "lfs|compose|submodule|worktree|pr|release"  # subcommands that have their own
_PLAIN_COMMAND = rf"(?<![\w./-])([a-z-]+)(?=(?: ((?:(?:{_GROUPS}) )?[a-z][\w:-]*))?((?: --?[a-zA-Z][\w-]*)*))"
_PATH = (
    r"(?<![\w:/.*@~$-])(?:"
    r"[\w.*@\[\]-]+(?:/(?:[\w.*@\[\]-]|\{[\w,.]+\})*)+"  # with a slash
    r"|[\w*-]*(?:\.[a-zA-Z][\w*-]*)+"  # with an ending, or a leading dot
    r"|[A-Z][a-z]+file\b)"  # Makefile, Dockerfile
)
# A folder that is named without its slash: "the vendor directory", but not "the working directory".
_FOLDER = (
    r"\b[Tt]he (?!(?:same|other|current|working|parent|root|home|project|repo|whole|right|wrong|new|old) )"
    r"`?([\w.-]+)`? (?:folder|directory|dir)\b"
)
_ITS_FOLDER = (
    r"`?(?: files?)? (?:in|under|inside) `?(?:\./)?((?:[\w-]+/)+[\w-]*)(?![\w/*-]|\.\w)"  # after a file's name
)
_WITHOUT_ITS_ENDING = r"(?<![\w/])(?:CHANGELOG|CODEOWNERS|LICENSE)\b(?![./]\w)"
# A clause ends where a sentence turns from what is ruled out to the reason, or to what to do instead.
_TURN = r"[;:] |, (?=(?:use|run|it|they|we|so|as|but|always|which)\b)| [-—] |\b(?:because|since|otherwise|without)\b"
_INSTEAD_OF = r"\b(?:not|instead of|rather than)(?: (?:a|an|the|plain|bare|with|by|via|\w+ing))* `?(?:[\w.]*/)*$"
_ADVISES = r"\b(?:uses?|run|with|via|through|by|try|then)(?: just)? `?(?:[\w.]*/)*$"
# A command that is only explained, as in a list of them: "`make lint`: checks the style", or "Lint: `make lint`".
_GLOSS = r"(?m)(?:^|: )[^\w`\n]*`?{0}`?\**(?:\s*[:=(#|]|\s+[-–—→]|\s\s|\.?\s*$| (?:runs|starts|builds|checks|to|for) )"
_LIST = 3  # so many commands that nothing is said against make a list of them
_ADVERBS = ("instead", "directly", "yourself")


class Mention:
    """`stance` is whether the memory forbids the thing, advises it, or only names it."""

    __slots__ = ("stance", "text")

    def __init__(self, text: str, stance: str) -> None:
        self.text = text
        self.stance = stance


def quoted_commands(text: str) -> Iterator[Mention]:
    for clause in clauses(text) if "`" in text else ():
        for quoted in re.finditer(_QUOTED, clause):
            if re.fullmatch(_COMMAND, quoted[1]):
                yield Mention(re.split(r" (?:\.\.\.|…)", quoted[1])[0], stance(clause, quoted.start(1)))


def plain_commands(text: str) -> Iterator[Mention]:
    """Commands of well-known programs, written without backticks. Only their subcommand and flags can be told."""
    for clause in clauses(text):
        for words in re.finditer(_PLAIN_COMMAND, _without_code(clause)):
            program, subcommand, flags = words.groups("")
            if program in programs.WITH_SUBCOMMANDS and _is_subcommand(program, subcommand.rpartition(" ")[2]):
                yield Mention(f"{program} {subcommand}{flags}", stance(clause, words.start()))
            elif program in programs.SYNONYMS and flags and not subcommand:
                yield Mention(f"{program}{flags}", stance(clause, words.start()))


def warned_commands(text: str) -> list[str]:
    """Those that a memory forbids or says something of. Whoever runs one that it advises or lists needs no telling."""
    found = [*quoted_commands(text), *plain_commands(text)]
    advised = {each.text for each in found if each.stance == ADVISED}
    named = {each.text for each in found if each.stance == NAMED} - advised
    forbidden = [each.text for each in found if each.stance == FORBIDDEN]
    explained = (command for command in named if re.search(_GLOSS.format(re.escape(command)), text[:OPENING_CHARS]))
    return forbidden + ([] if len(named) >= _LIST else sorted(named.difference(explained)))


def paths(text: str) -> Iterator[Mention]:
    """Files, folders and globs."""
    if not re.search(r"/|\.[a-zA-Z]|file|folder| dir|[A-Z]{7}", text[:OPENING_CHARS]):
        return
    for clause in clauses(re.sub(r"\w+://\S+", "", text[:OPENING_CHARS])):
        for path in re.finditer(_PATH, clause):
            if re.search("[a-z]{2}", name := path[0].rstrip(".").removeprefix("./"), re.I):
                place = None if "/" in name else re.match(_ITS_FOLDER, clause[path.end() :])
                yield Mention(f"{place[1].rstrip('/')}/**/{name}" if place else name, stance(clause, path.start()))
        for folder in re.finditer(_FOLDER, clause):
            if (said := stance(clause, folder.start(1))) == FORBIDDEN or "`" in folder[0]:
                yield Mention(f"{folder[1]}/", said)
        for file in re.finditer(_WITHOUT_ITS_ENDING, clause):
            yield Mention(f"{file[0]}{{,.md,.rst,.txt}}", stance(clause, file.start()))


def clauses(text: str) -> list[str]:
    found = []
    for sentence in sentences(text[:OPENING_CHARS]):
        cuts = [0, *(turn.end() for turn in re.finditer(_TURN, _without_code(sentence)))]
        found += [sentence[start:end] for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
    return found


def stance(clause: str, at: int) -> str:
    """What a clause says of the thing that starts at this place in it."""
    before = clause[:at].lower()
    if re.search(_INSTEAD_OF, before) or forbids(f"{before}it"):
        return FORBIDDEN
    if re.search(_ADVISES, before):
        return ADVISED
    is_ruled_out_afterwards = forbids(clause) and re.search(r"\b(?:is|are|must|should|may)\b", clause[at:])
    return FORBIDDEN if is_ruled_out_afterwards else NAMED


def _without_code(text: str) -> str:
    return re.sub(_QUOTED, lambda quoted: "`" * len(quoted[0]), text)


def may_be_argument(word: str) -> bool:
    """Whether the word after a program's name goes on with the command: not in "git is slow" or "npm creates it"."""
    is_inflected = re.search(r"..(?:ed|ing|[^s]s)$", word)  # `docker ps` and `aws rds` are too short to be
    return bool(word) and not is_inflected and word not in STOP_WORDS and word not in _ADVERBS


def _is_subcommand(program: str, word: str) -> bool:
    """Not in "go through the deploy repo"."""
    return word in ("test", "get", "run", "build", "install", "generate") if program == "go" else may_be_argument(word)
