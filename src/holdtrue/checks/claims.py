"""Which parts of a text are claims about the tree.

History, prohibitions, examples and URLs are not. They are blanked rather than cut out, so that every
reference keeps its place in the text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from holdtrue.english import assertions as words
from holdtrue.model.sentences import sentence_ends

_URL = re.compile(
    r"(?<![\w.+-])(?:[a-z][a-z+]{1,10}://|www\.|git@|(?:[\w-]+\.){1,4}(?:com|org|net|io|dev)/)[^\s<>`)\]]*"
)
# Its label speaks of another site, unless it only names a package whose page that is.
_OUTSIDE_LINK = r"\[(?!`(@?[a-z\d/-]+)`\]\([^)\s]*/\1[#)])[^\[\]\n]{1,200}\](?=\((?:https?:)?//)"
_SPAN = re.compile(r"``[^`\n]{1,300}``|`[^`\n]{1,300}`")
_CODE_WORD = re.compile(r"(?<![\w./-])[\w-]*+(?:(?<=\w)\.\w|/)[\w./-]*")  # `old` in old/a.py is no cue
_FENCE = re.compile(r"\s*(```+|~~~+)\s*([\w-]*)[^`]*$")
_SHELLS = {"", "sh", "bash", "zsh", "shell", "console", "shell-session", "powershell", "make", "text"}
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)])\s")

_UNDERLINED = re.compile(r"(?:[=~^*-]{3,}\s+)?(.+)\n([=~^*-])\2{2,}\s*$")
# A paragraph that asks to be left alone, or a note on an earlier version in reStructuredText.
_SKIPPED = re.compile(r"holdtrue: ignore|^ *\.\. (?:version\w+|deprecated)::", re.M)


class CodeClaim(NamedTuple):
    text: str
    start: int
    folder: str = ""  # of the document that makes it
    paragraph: str = ""  # all that it and the sentences around it assert
    topic: str = ""  # the heading above it, or the memory's title
    is_outcome: bool = False  # it tells of a change, and claims only the value that the change left
    is_in_a_long_note: bool = False

    def quoted(self, at: int) -> bool:
        """Whether this position is inside a code span."""
        return bisect_right(_span_edges(self.text), at) % 2 == 1

    def is_command(self, at: int) -> bool:
        """Whether what starts here is quoted as code, or follows a word like "run"."""
        return self.quoted(at) or self.text[max(at - 8, 0) : at].lower().endswith(words.BEFORE_A_COMMAND)


@lru_cache(maxsize=1)
def _span_edges(text: str) -> list[int]:
    return [edge for span in _SPAN.finditer(text) for edge in span.span()]


def without_urls(text: str) -> str:
    if "/" not in text and "www." not in text:
        return text
    return _URL.sub(_blank_url, re.sub(_OUTSIDE_LINK, _blank, text) if "](" in text else text)


def claims(text: str, folder: str = "", topic: str = "") -> Iterator[CodeClaim]:
    """The sentences and commands of a text, with whatever they don't assert blanked."""
    for start, block, is_command in _blocks(without_urls(text)):
        if is_command:
            command = re.split(r"(?:^|\s)#", block)[0].replace("`", " ")
            yield CodeClaim(f"`{command.rstrip()[:300]}`", start - 1, folder)
            continue
        level, title = _heading(block)
        topic = title if level else topic
        masked = _masked(block)
        asserted = {at: _asserted(block[at:end], masked[at:end]) for at, end in _sentences(block, masked)}
        paragraph = " ".join(asserted.values())
        yield from (
            CodeClaim(kept, start + at, folder, paragraph, topic) for at, kept in asserted.items() if kept.strip()
        )


def changes(text: str, folder: str = "", topic: str = "") -> Iterator[CodeClaim]:
    """The sentences that tell of a change to a value, each cut off after the new value."""
    for start, block, is_command in _blocks(without_urls(text)) if " to " in text else ():
        masked = "" if is_command else _masked(block).replace("\n", " ")
        for at, stop in _sentences(block, masked) if " to " in masked else ():
            if sentence := _up_to_the_new_value(block[at:stop], masked[at:stop]):
                yield CodeClaim(sentence, start + at, folder, block, topic, is_outcome=True)


def _up_to_the_new_value(sentence: str, masked: str) -> str:
    """Empty unless the sentence tells of a change that was made, and has lasted."""
    change = words.CHANGE.search(masked)
    if not change or words.SUPPOSED.search(masked, 0, change.end()):
        return ""
    value = masked.index(" to ", change.end()) + len(" to ")
    end = tail.start() if (tail := words.TAIL.search(masked, value)) else len(masked)
    without_its_verb = masked[: change.start()] + "X" * len(change[0]) + masked[change.end() : end]
    is_asserted = _asserted(sentence[:end], without_its_verb) == sentence[:end]
    return sentence[:end] if is_asserted and not words.UNDONE.search(masked, value) else ""


def prohibitions(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence that forbids something, or is listed under one that does, and where it starts."""
    listed = False
    for start, block, is_command in _pieces(without_urls(text)) if "/" in text or "." in text[:-1] else ():
        masked, follows = _masked(block), is_command or bool(_ITEM.match(block))
        for at, end in () if _SKIPPED.search(block) else _sentences(block, masked):
            forbids = (listed and follows) or re.search(words.FORBIDS, masked[at:end])
            if forbids and not re.search(words.OF_WHAT_IS_GONE, masked[at:end]):
                yield start + at, block[at:end]
        if not follows:
            leads_in = block.startswith("#") or block.rstrip(" *_\r\n").endswith(":")
            listed = leads_in and bool(re.search(words.FORBIDS, masked.rpartition(". ")[2]))


def _sentences(block: str, masked: str) -> list[tuple[int, int]]:
    """Where each starts and ends. A semicolon ends one too, since a denial doesn't reach past it."""
    semicolons = (match.end() for match in re.finditer(r";(?=\s)", masked))
    return list(pairwise([0, *sorted({*sentence_ends(block), *semicolons, len(block)})]))


def _masked(block: str) -> str:
    """The prose in lower case, with code covered so that no cue is found in it. Every letter keeps its place."""
    lower = _SPAN.sub(_cover, block.replace("İ", "i").lower())
    return _CODE_WORD.sub(lambda word: word[0] if word[0].startswith(("e.g", "i.e")) else _cover(word), lower)


def _cover(match: re.Match[str]) -> str:
    word = match[0].rstrip(".")
    return "X" * len(word) + match[0][len(word) :]


def _asserted(sentence: str, masked: str) -> str:
    masked = masked.replace("\n", " ")
    if cue := words.NOT_NOW.search(masked):
        end = max((turn.start() for turn in words.TURN.finditer(masked, 0, cue.start())), default=0)
        sentence = "" if masked[end : cue.start()].split()[1:] in ([], ["it"], ["is"], ["it", "is"]) else sentence[:end]
    letters, at = list(sentence), 0
    while cue := words.NOT_SO.search(masked, at, len(sentence)):
        turn = re.compile(words.AFTER_ALL).search(masked, cue.end(), len(sentence))
        at = turn.start() if turn else len(sentence)
        is_denial = cue[0].endswith(("not", "no", "'t", "’t"))
        opens_the_sentence = cue[0] == "without" and not masked[: cue.start()].strip(" -*>")
        if opens_the_sentence or (
            is_denial and words.IN_CONDITION.search(masked, max(0, cue.start() - 80), cue.start())
        ):
            at = comma.start() if (comma := words.CONDITION_END.search(masked, cue.end(), at)) else at
        letters[cue.start() : at] = " " * (at - cue.start())
    for match in words.NOT_HERE.finditer(masked, 0, len(sentence)):
        letters[match.start() : match.end()] = _blank(match)
    return "".join(letters)


def _blocks(text: str) -> Iterator[tuple[int, str, bool]]:
    """Paragraphs, list items and the lines of shell fences: where each starts, its text, and which it is."""
    muted_level, muted_next = 0, False
    for start, block, is_command in _pieces(text):
        level, title = (0, "") if is_command else _heading(block)
        if level and (not muted_level or level <= muted_level):
            muted_level = level if re.match(words.DISCLAIMING, title) and len(title) < 60 else 0
        follows = is_command or bool(_ITEM.match(block))
        if not (muted_level or (muted_next and follows) or _SKIPPED.search(block)):
            yield start, block, is_command
        if not follows:  # a lead-in whose end is disclaimed passes that on to its list or its commands
            masked = _masked(block.rstrip(" *_\r\n"))
            lead = masked[_sentences(block[: len(masked)], masked)[-1][0] :]
            muted_next = lead.endswith(":") and not _asserted(lead, lead).endswith(":")


def _heading(block: str) -> tuple[int, str]:
    """The level and title of a heading. Any other block has level 0."""
    if underlined := _UNDERLINED.match(block):
        return "=-~^*".index(underlined[2]) + 1, underlined[1]
    return len(block) - len(block.lstrip("#")), block


def _pieces(text: str) -> Iterator[tuple[int, str, bool]]:
    fence, shell, start, at = "", False, 0, 0
    for line in text.splitlines(keepends=True):
        underlines = not fence and at > start and not line.strip("~\r\n")  # a heading in reStructuredText
        marker = None if underlines else _FENCE.match(line)
        alone = bool(fence or marker or not line.strip() or line.startswith("#"))
        if alone or _ITEM.match(line):
            if at > start:
                yield start, text[start:at], False
            start = at + len(line) * alone
        if marker and not fence:
            fence, shell = marker[1], marker[2].lower() in _SHELLS
        elif marker and marker[1].startswith(fence):
            fence = ""
        elif alone and line.strip() and (shell or not fence):
            yield at, line, bool(fence)
        at += len(line)
    if at > start:
        yield start, text[start:], False


def _blank_url(url: re.Match[str]) -> str:
    """The port of an address on this machine is a claim, so `localhost:3000` stays."""
    local = re.match(r"(\w+://)(localhost:\d+)", url[0])
    return (" " * len(local[1]) + local[2]).ljust(len(url[0])) if local else _blank(url)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
