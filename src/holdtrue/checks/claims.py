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

from holdtrue.model.sentences import sentence_ends

_VERBS = (
    "bumped|raised|increased|upped|doubled|extended|lowered|reduced|decreased|dropped|cut|halved|shortened|changed"
    "|switched|moved|migrated|upgraded|downgraded|updated|scaled|turned|tuned"
)
_CHANGE = re.compile(
    r"(?:^\W*(?!cut\b)|\b(?:we|i)(?:['’]ve| have)? |\b(?:was|were|got|(?:has|have) been) )"
    rf"(?:just |recently |finally |also |now )?(?:{_VERBS})\b(?=[^,]{{0,120}}? to \S)"
)
_TAIL = re.compile(r",(?!\d)|\(| [—–-] |\b(?:because|since|after|when|so|as|and|to (?=[a-z]+ [a-z]))\b")
# The change was only supposed, or did not last.
_SUPPOSED = re.compile(r"\b(?:if|when|whenever|unless|once|until|before|at first|initially)\b")
_UNDONE = re.compile(
    r"\b(?:then|later|again|but|until|revert\w*|undid|rolled|back|briefly|temporar\w+|during|for (?:a|an|the|one) "
    r"(?:\w+ )?(?:hour|day|night|week|weekend|while|test|demo|migration))\b"
)

_URL = re.compile(
    r"(?<![\w.+-])(?:[a-z][a-z+]{1,10}://|www\.|git@|(?:[\w-]+\.){1,4}(?:com|org|net|io|dev)/)[^\s<>`)\]]*"
)
# Its label speaks of another site, unless it only names a package whose page that is.
_OUTSIDE_LINK = r"\[(?!`(@?[a-z\d/-]+)`\]\([^)\s]*/\1[#)])[^\[\]\n]{1,200}\](?=\((?:https?:)?//)"
_SPAN = re.compile(r"``[^`\n]{1,300}``|`[^`\n]{1,300}`")
_CODE_WORD = re.compile(r"(?<![\w./-])[\w-]*+(?:(?<=\w)\.\w|/)[\w./-]*")  # `old` in old/a.py is no cue
_FENCE = re.compile(r"\s*(```+|~~~+)\s*([\w-]*)[^`]*$")
_SHELLS = {"", "sh", "bash", "zsh", "shell", "console", "shell-session", "powershell", "make", "text"}
_ORDERS = ("run ", "runs ", "with ", "via ", "using ", "use ")
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)])\s")
_TURN = re.compile(r"\b(?:because|since|so|now)\b")

# The clause tells of the past or of a plan. "Is removed" and "is used to" are the present, and stay.
_PRESENT = r"(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\bgets )(?<!\bget )"
_ADJECTIVE = r"\w+ed \w+s (?:are|get|stay|remain|expire)\b"  # "deleted accounts are kept"
_NOT_NOW = re.compile(
    rf"\b(?!{_ADJECTIVE})"
    rf"(?:{_PRESENT}(?:dropped|removed|deleted|renamed|moved|migrated|replaced|switched|upgraded|bumped|merged into"
    r"|used to|we used|split into)|was|were|had|formerly|former|previously|originally|historically|no longer|anymore"
    r"|any more|(?:is|are) (?:replaced by|renamed to|gone|dead|unused|unsupported)|deprecated|obsolete|retired|stopped"
    r"|ditched|abandoned|superseded|got rid|went away|became|replaces|supersedes|until \w*\d|back (?:in|when)|the old"
    r"|(?:not|n['’]t) (?:exist|supported|allowed|used|needed|required)|banned|forbidden|prohibited|off.limits"
    r"|(?:must|should) (?:not|never) be|plan(?:ned|s)? to|todo|upstream"
    r"|(?:other|another|their) (?:repo|project|team)\w*)\b"
    r"|\b(?:lived|ended|existed|contained|avoided|(?:in|before) 20\d\d)\b|n['’]t exist|X (?:->|→) X"
)
# What follows is forbidden, denied or hypothetical.
_NOT_SO = re.compile(
    r"(?![a-z'’]{3,5} forget)(?:n['’]t\b|\b(?:not|never|no(?!-)|nor|cannot|dont|avoid|without|stop"
    r"|instead of|rather than|unlike|away from"
    r"|e\.g|for example|for instance|such as|suppose|imagine|bring back"
    r"|if(?= .{1,80} (?:exists|present|missing|absent)))\b)"
)
# ... up to where the sentence says what holds after all.
_AFTER_ALL = (
    r"\b(?:but|because|since)\b|[,:—–-] +(?:and |so |then |we |always |please )*(?:use|prefer|run|call|see|edit|go)\b"
)
# In "if that is not set, `a.py` is read" and "without it, `a.py` is read", the denial ends with the condition.
# A list of names goes on.
_IN_CONDITION = re.compile(r"\b(?:if|when|unless)\b[^,]*$")
_CONDITION_END = re.compile(r",(?! +(?:X+,|X+ (?:or|and|nor)\b|(?:or|and|nor)\b))")
# "Your own `app.py`" is in another repository, and "create a file `app.py`" is not there yet.
_NOT_HERE = re.compile(
    r"\byour(?: [^\s:]+){1,2}"
    r"|\b(?:create|generate|rename|remove|delete|drop)(?: [a-z]+){0,4} X+(?:(?:,|,? and|,? or| to) X+)*"
)
# The sentence keeps someone away from a file that is there, or did when it was written.
_FORBIDS = r"n['’]t\b|\b(?:not|never|dont|avoid|no one|nobody|banned|forbidden|prohibited|off.limits)\b"
_OF_WHAT_IS_GONE = (
    r"\b(?:was|were|renamed|moved|removed|deleted|used to|no longer|any ?more|the old|exists?|back|re-?create"
    r"|restore)\b"
)
# A heading or lead-in under which nothing is a claim.
_DISCLAIMING = (
    r"(?i)\W*(?:change ?log|changes|history|release notes|migrating|upgrading|(?:\w+ )?(?:migration|upgrade) guide"
    r"|breaking|removed|deprecat\w+|don['’]?ts?|do not|never|avoid|forbidden|anti-?patterns|roadmap"
    r"|version \d+\.\d+|v?\d+\.\d+\.\d+)\b"
)
_UNDERLINED = re.compile(r"(?:[=~^*-]{3,}\s+)?(.+)\n([=~^*-])\2{2,}\s*$")
# A paragraph that asks to be left alone, or a note on an earlier version in reStructuredText.
_SKIPPED = re.compile(r"holdtrue: ignore|^ *\.\. (?:version\w+|deprecated)::", re.M)


def told(masked: str) -> tuple[range, int] | None:
    """Where the words for the change are in a lower-case sentence, and where what it says of the new value ends."""
    change = _CHANGE.search(masked)
    if not change or _SUPPOSED.search(masked, 0, change.end()):
        return None
    value = masked.index(" to ", change.end()) + len(" to ")
    tail = _TAIL.search(masked, value)
    return None if _UNDONE.search(masked, value) else (range(*change.span()), tail.start() if tail else len(masked))


class Claim(NamedTuple):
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
        return self.quoted(at) or self.text[max(at - 8, 0) : at].lower().endswith(_ORDERS)


@lru_cache(maxsize=1)
def _span_edges(text: str) -> list[int]:
    return [edge for span in _SPAN.finditer(text) for edge in span.span()]


def without_urls(text: str) -> str:
    if "/" not in text and "www." not in text:
        return text
    return _URL.sub(_blank_url, re.sub(_OUTSIDE_LINK, _blank, text) if "](" in text else text)


def claims(text: str, folder: str = "", topic: str = "") -> Iterator[Claim]:
    """The sentences and commands of a text, with whatever they don't assert blanked."""
    for start, block, is_command in _blocks(without_urls(text)):
        if is_command:
            command = re.split(r"(?:^|\s)#", block)[0].replace("`", " ")
            yield Claim(f"`{command.rstrip()[:300]}`", start - 1, folder)
            continue
        level, title = _heading(block)
        topic = title if level else topic
        masked = _masked(block)
        asserted = {at: _asserted(block[at:end], masked[at:end]) for at, end in _sentences(block, masked)}
        paragraph = " ".join(asserted.values())
        yield from (Claim(kept, start + at, folder, paragraph, topic) for at, kept in asserted.items() if kept.strip())


def changes(text: str, folder: str = "", topic: str = "") -> Iterator[Claim]:
    """The sentences that tell of a change to a value, each cut off after the new value."""
    for start, block, is_command in _blocks(without_urls(text)) if " to " in text else ():
        masked = "" if is_command else _masked(block).replace("\n", " ")
        for at, stop in _sentences(block, masked) if " to " in masked else ():
            if outcome := told(masked[at:stop]):
                verb, end = outcome
                sentence, rest = block[at : at + end], masked[at : at + end]
                rest = rest[: verb.start] + "X" * len(verb) + rest[verb.stop :]
                if _asserted(sentence, rest) == sentence:
                    yield Claim(sentence, start + at, folder, block, topic, is_outcome=True)


def prohibitions(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence that forbids something, or is listed under one that does, and where it starts."""
    listed = False
    for start, block, is_command in _pieces(without_urls(text)) if "/" in text or "." in text[:-1] else ():
        masked, follows = _masked(block), is_command or bool(_ITEM.match(block))
        for at, end in () if _SKIPPED.search(block) else _sentences(block, masked):
            forbids = (listed and follows) or re.search(_FORBIDS, masked[at:end])
            if forbids and not re.search(_OF_WHAT_IS_GONE, masked[at:end]):
                yield start + at, block[at:end]
        if not follows:
            leads_in = block.startswith("#") or block.rstrip(" *_\r\n").endswith(":")
            listed = leads_in and bool(re.search(_FORBIDS, masked.rpartition(". ")[2]))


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
    if cue := _NOT_NOW.search(masked):
        end = max((turn.start() for turn in _TURN.finditer(masked, 0, cue.start())), default=0)
        sentence = "" if masked[end : cue.start()].split()[1:] in ([], ["it"], ["is"], ["it", "is"]) else sentence[:end]
    letters, at = list(sentence), 0
    while cue := _NOT_SO.search(masked, at, len(sentence)):
        turn = re.compile(_AFTER_ALL).search(masked, cue.end(), len(sentence))
        at = turn.start() if turn else len(sentence)
        is_denial = cue[0].endswith(("not", "no", "'t", "’t"))
        opens_the_sentence = cue[0] == "without" and not masked[: cue.start()].strip(" -*>")
        if opens_the_sentence or (is_denial and _IN_CONDITION.search(masked, max(0, cue.start() - 80), cue.start())):
            at = comma.start() if (comma := _CONDITION_END.search(masked, cue.end(), at)) else at
        letters[cue.start() : at] = " " * (at - cue.start())
    for match in _NOT_HERE.finditer(masked, 0, len(sentence)):
        letters[match.start() : match.end()] = _blank(match)
    return "".join(letters)


def _blocks(text: str) -> Iterator[tuple[int, str, bool]]:
    """Paragraphs, list items and the lines of shell fences: where each starts, its text, and which it is."""
    muted_level, muted_next = 0, False
    for start, block, is_command in _pieces(text):
        level, title = (0, "") if is_command else _heading(block)
        if level and (not muted_level or level <= muted_level):
            muted_level = level if re.match(_DISCLAIMING, title) and len(title) < 60 else 0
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
