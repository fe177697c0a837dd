"""Cutting a turn down to the person's own sentences, without what a client added or they pasted."""

import re
from collections.abc import Iterator
from itertools import pairwise

from holdtrue.english.lasting import vetoes, word_classes
from holdtrue.model.client_tags import without_tags
from holdtrue.model.sentences import sentence_ends
from holdtrue.retrieval.recall.brief_text import CLOSING, OPENING

# Our own brief, reminder or handoff pasted back, perhaps without its heading mark or its end.
_OURS = re.compile(
    rf"(?:^[^\w\n]{{0,8}}|# )(?:{OPENING.lstrip('# ')}|Holdtrue (?:reminder|handoff))(?=[ \t]*(?:$|\\n|#))"
    rf".*?(?:{re.escape(CLOSING)}|End of the Holdtrue (?:reminder|handoff)\.|\Z)",
    re.S | re.M,
)
_BROKEN = re.compile("[\ud800-\udfff]")  # half of a character that a client cut in two
_FENCED = re.compile(r'(```|~~~|""").*?(?:\1|\Z)', re.S)
# A line that is quoted, code, a program's output, or an item of our brief.
_NOT_PROSE = re.compile(
    r"""^(?:\s*(?:[>$|+{}]|@@|@\S+$|//|/\*|\#|--\s|File\s"|Traceback\b|\[?\d{2,4}[-:/]\d\d|\[[A-Z]+\]|\S+:\d+:
    |(?:WARN(?:ING)?|ERROR|INFO|DEBUG|FATAL|FAIL(?:ED)?)\b|npm\s(?:ERR|WARN)
    |(?i:\w*error|\w*exception|\w*warning|fatal|hint|remote|assistant):)
    |(?:\ {4}|\t)\s*[^\s*\d-])
    |\[[a-z][a-z0-9]{9}\]|(?:\{|[)\]];|=.{0,80};)\s*$""",
    re.X,
)
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_QUOTED = re.compile(r"""`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]{8,}'(?!\w)""")
# Where a writer who uses no stops turns from the work to something else: "fix the link btw we never use moment".
_TURNS_ASIDE = re.compile(rf"(?<=\w\w)[,;]? (?=(?:(?:and|also) )?{word_classes.ASIDE},?(?: [^\s,]+){{3}})", re.I)
_WRAPPED_AT = 60  # a line this long that ends without a stop was probably wrapped


def words_of(turn: str) -> str:
    """The turn without what a client or one of our hooks added to it. What the person pasted stays."""
    return _OURS.sub("\n", without_tags(_BROKEN.sub("\ufffd", turn).replace("\r\n", "\n"))).strip("\n")


def sentences(turn: str) -> list[str]:
    # A fenced block becomes one quoted line, so that it still counts as the paste that was announced.
    lines = _own_lines(_FENCED.sub("\n>\n\n", words_of(turn)))
    return [part for line in lines for whole in _split(line) for part in _asides(whole)]


def stretches(turn: str) -> Iterator[tuple[str, bool]]:
    """The turn in order, each stretch with whether it is the person's own words or something that they pasted.

    In doubt it is a paste: one that is announced and has no fence is taken to run to the end of the turn.
    """
    text = words_of(turn)
    outside = _FENCED.sub(lambda block: re.sub(r"[^\n]", ">", block[0]), text)
    at, announced, pasting = 0, False, False
    for line in outside.splitlines(keepends=True):
        if line.strip():
            announced, pasting = False, pasting or (announced and not line.startswith(">"))
        own = 0 if pasting or _NOT_PROSE.search(line) else len(line)
        if own and (intro := _announcement(line)):
            own, announced = intro.end(), not line[intro.end() :].strip()
        own = min(own, (line + ">>>").find(">>>"))
        parts = (text[at : at + own], True), (text[at + own : at + len(line)], False)
        yield from (part for part in parts if part[0])
        at += len(line)


def masked(sentence: str) -> str:
    """The sentence with what it quotes blanked out, at the same length: quoted words are not the speaker's."""
    return _QUOTED.sub(lambda quoted: "X" * len(quoted[0]), sentence).replace("’", "'")


def _own_lines(text: str) -> Iterator[str]:
    pasting = pasted = False
    for line in _unwrapped(text):
        if not line.strip():  # a paste runs to the end of its first paragraph
            pasting = pasting and not pasted
        elif pasting:
            pasted = True
        elif not _NOT_PROSE.search(line):
            line = _BULLET.sub("", line).strip()
            if intro := _announcement(line):
                pasting, pasted = intro.end() == len(line), False
                line = line[: intro.end()]
            yield line


def _announcement(line: str) -> re.Match[str] | None:
    intro = vetoes.INTRODUCES_A_PASTE.search(masked(line)) if ":" in line else None
    return intro if intro and not vetoes.ADDRESSES_THE_AGENT.search(_split(line[: intro.end()])[-1]) else None


def _unwrapped(text: str) -> list[str]:
    lines: list[list[str]] = []
    for line in text.split("\n"):
        last = lines[-1][-1] if lines else ""
        runs_on = len(last) >= _WRAPPED_AT and (last[-1].isalnum() or last[-1] == ",") and line[:1].islower()
        if runs_on and not _NOT_PROSE.search(last):
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(parts) for parts in lines]


def _asides(sentence: str) -> Iterator[str]:
    """The sentence, cut before each aside that follows a few words of something else."""
    start = 0
    for turn in _TURNS_ASIDE.finditer(masked(sentence)):
        if sentence.count(" ", start, turn.start()) >= 2:
            yield sentence[start : turn.start()]
            start = turn.end()
    yield sentence[start:]


def _split(line: str) -> list[str]:
    cuts = [0, *sentence_ends(masked(line)), len(line)]
    return [sentence for start, end in pairwise(cuts) if (sentence := line[start:end].strip())]
