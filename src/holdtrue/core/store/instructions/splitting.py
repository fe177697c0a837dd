"""Splitting instructions into claims, each of which makes sense without the others."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from textwrap import dedent

from markdown_it.tree import SyntaxTreeNode

from holdtrue.core.store.instructions.outline import OutlineSection, lines_of, sections
from holdtrue.english.instructions import (
    ANNOUNCES_STEPS,
    FIRM,
    GOES_ON,
    POINTS_BACK,
    QUALIFIES,
    UNFINISHED,
    are_named,
    are_unordered,
    is_entry,
    stand_alone,
)
from holdtrue.english.orders import is_order
from holdtrue.model.result import Frozen
from holdtrue.model.sentences import sentence_ends
from holdtrue.model.text import one_line

_CODE = ("fence", "code_block")
_FENCES = ("```", "~~~")
_LISTS = ("bullet_list", "ordered_list")
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[[ xX]\]\s+)?")
_BOLD_HEADING = re.compile(r"\s*\*\*[^*\n]+\*\*:?[ \t]*\n")
_LABEL_CHARS = 60  # a lead-in up to this long is repeated before each of its items
_SHORT_SENTENCE = 80  # an order after a longer one is usually a detail of it
_RAGGED = 0.7  # a wrapped line fills at least this much of its paragraph's width
_FEW_WORDS = 4


class Instruction(Frozen):
    words: str  # as the file has them, with their lead-in
    lines: tuple[int, ...]  # those that it rests on, counted from 0; its own come first
    kind: str = "statement"  # or order, steps or reference
    heading: str = ""
    topic: str = ""

    @property
    def text(self) -> str:
        return _after(f"{self.topic}:", self.words) if self.topic else self.words


def split(text: str, folder: str = "") -> Iterator[Instruction]:
    """One claim for each rule or statement. Steps, tables and lists of reference stay whole, and code with its words.

    `folder` is the part of the project that the file is about, if not all of it.
    """
    for section in sections(text):
        for claim in _claims(section):
            needs_a_heading = claim.kind in ("steps", "reference") or len(claim.words.split()) < _FEW_WORDS
            topic = " > ".join(filter(None, (folder, section.topic(needed=needs_a_heading))))
            yield replace(claim, heading=section.heading, topic=topic, lines=claim.lines + section.heading_lines)


def _claims(section: OutlineSection) -> list[Instruction]:
    claims: list[Instruction] = []
    lead: Instruction | None = None
    for block, following in zip(section.blocks, [*section.blocks[1:], None], strict=True):
        is_prose = block.type == "paragraph"
        found = list(_paragraph(section, block, lead, following) if is_prose else _parts(section, block, lead))
        if claims and found and not lead and _leans_on(claims[-1], found[0], block):
            found[0] = _joined(claims.pop(), found[0])
        introduces = is_prose and found and following and _introduces(found[-1].words, following)
        lead = found.pop() if introduces else None
        claims += found
    return claims


def _leans_on(previous: Instruction, claim: Instruction, block: SyntaxTreeNode) -> bool:
    if block.type != "paragraph":
        return block.type in _CODE
    last_lines = [each.words.rpartition("\n")[2] for each in (previous, claim)]
    are_entries = all(is_entry(line) and not line.startswith(_FENCES) for line in last_lines)
    return are_entries or bool(GOES_ON.match(claim.words))


def _introduces(words: str, following: SyntaxTreeNode) -> bool:
    is_a_label = len(words) <= _LABEL_CHARS * 2 and not words.rstrip("*_").endswith((".", "!", "。"))
    if following.type == "paragraph":
        return _ends_with_a_colon(words) or bool(re.fullmatch(r"\*\*[^*.]+\*\*", words))
    return following.type in _CODE or is_a_label or _ends_with_a_colon(words)


def _ends_with_a_colon(words: str) -> bool:
    return words.rstrip("*_").endswith((":", "："))


def _paragraph(
    section: OutlineSection, block: SyntaxTreeNode, lead: Instruction | None, following: SyntaxTreeNode | None
) -> Iterator[Instruction]:
    """A paragraph is one claim, until a sentence opens another. Code that follows may show any of its orders."""
    written, start = section.written(block), 0
    is_shown = following is not None and following.type in _CODE
    ends = pairwise(sorted({0, *sentence_ends(written), *_bare_line_ends(written)}))
    cuts = [
        end
        for before, end in ends
        if _opens_a_claim(written[end : end + 400], end - before <= _SHORT_SENTENCE and not is_shown)
    ]
    for end in (*(() if _BOLD_HEADING.match(written) else cuts), len(written)):
        if words := _unwrapped(written[start:end]):
            first = lines_of(block).start + written.count("\n", 0, end - len(written[start:end].lstrip()))
            claim = _sentence(words, range(first, lines_of(block).start + written.count("\n", 0, end) + 1))
            yield _led(lead, claim) if start == 0 else claim
        start = end


def _unwrapped(prose: str) -> str:
    """One line, but for the breaks that were meant: those after a line that had room for more, and no more to say."""
    first, *lines = map(one_line, prose.strip().split("\n"))
    width, joined = max(map(len, (first, *lines))), first
    for before, line in pairwise((first, *lines)):
        had_room = len(before) + len(line.partition(" ")[0]) < width * _RAGGED
        joined += ("\n" if had_room and not UNFINISHED.search(before) else " ") + line
    return joined


def _bare_line_ends(written: str) -> Iterator[int]:
    """Where a line ends without a stop and the next is an order: rules are often typed one to a line, unmarked."""
    for match in re.finditer(r"(?<=[\w`)])[ \t]*\n(?=[ \t]*([A-Z].*))", written):
        is_unfinished = UNFINISHED.search(written[: match.start()][-10:])
        if is_order(match[1]) and not is_unfinished and not POINTS_BACK.search(match[1]):
            yield match.start()


def _opens_a_claim(rest: str, after_a_short_one: bool) -> bool:
    """Whether a sentence leans on nothing before it, and is a firm order, a line of its own or a list's lead-in."""
    sentence = one_line(rest[: next(sentence_ends(rest), len(rest))])
    if not sentence or GOES_ON.match(sentence):
        return False
    starts_a_line = bool(re.match(r"[ \t]*\n\s*[A-Z`*@]", rest))
    is_a_new_order = after_a_short_one and bool(FIRM.match(sentence))
    leads_a_list = _ends_with_a_colon(sentence) and len(sentence.split()) >= _FEW_WORDS
    return starts_a_line or ((is_a_new_order or leads_a_list) and not POINTS_BACK.search(sentence))


def _parts(section: OutlineSection, block: SyntaxTreeNode, lead: Instruction | None) -> Iterator[Instruction]:
    written, lines = dedent(section.written(block)), tuple(lines_of(block))
    if block.type in _LISTS:
        yield from _list(section, block, lead)
    elif block.type == "table":
        yield _led(lead, Instruction(re.sub(r"-{4,}", "---", re.sub(r" {2,}", " ", written)), lines, "reference"))
    elif block.type == "blockquote":
        yield _led(lead, Instruction(re.sub(r"^> ?", "", written, flags=re.M).strip(), lines))
    else:
        yield _led(lead, Instruction(written, lines, "reference"))


def _list(section: OutlineSection, block: SyntaxTreeNode, lead: Instruction | None) -> Iterator[Instruction]:
    items = [_sentence(_item(section, item), lines_of(item)) for item in block.children]
    words, said_first = [item.words for item in items], lead.words if lead else ""
    is_a_label = len(said_first) <= _LABEL_CHARS
    heading = f"{section.heading} {said_first if is_a_label else ''}"
    numbered = block.type == "ordered_list"
    are_claims = are_unordered(words, heading) if numbered else stand_alone(words, heading)
    are_steps = bool(ANNOUNCES_STEPS.search(said_first)) or (numbered and not are_claims and not are_named(words))
    if are_steps or not are_claims or (not is_a_label and QUALIFIES.search(said_first)):
        whole = Instruction(
            dedent(section.written(block)), tuple(lines_of(block)), "steps" if are_steps else "reference"
        )
        yield _led(lead, whole if len(items) > 1 else items[0])
        return
    claims: list[Instruction] = []
    for item in items:
        if claims and GOES_ON.match(item.words):
            claims[-1] = _joined(claims[-1], item)
        else:
            claims.append(_led(lead, item) if is_a_label or not claims else item)  # a long lead-in is said once
    yield from claims


def _item(section: OutlineSection, item: SyntaxTreeNode) -> str:
    first, _, rest = _MARKER.sub("", section.written(item), count=1).partition("\n")
    words = f"{first}\n{dedent(rest)}".strip()
    return one_line(words) if len(item.children) == 1 and item.children[0].type == "paragraph" else words


def _sentence(words: str, lines: range) -> Instruction:
    return Instruction(words, tuple(lines), "order" if is_order(words[:400]) else "statement")


def _led(lead: Instruction | None, claim: Instruction) -> Instruction:
    if not lead:
        return claim
    label = lead.words if lead.words.rstrip("*_").endswith((".", "!", ":", "：", "。")) else f"{lead.words}:"
    is_an_example = lead.kind == "order" and not _ends_with_a_colon(label) and claim.words.startswith(_FENCES)
    kind = lead.kind if is_an_example else claim.kind
    return replace(claim, words=_after(label, claim.words), lines=claim.lines + lead.lines, kind=kind)


def _joined(first: Instruction, second: Instruction) -> Instruction:
    gap = "\n" if "\n" in first.words + second.words or not first.words.endswith((".", "!")) else " "
    return replace(first, words=f"{first.words}{gap}{second.words}", lines=first.lines + second.lines)


def _after(lead: str, words: str) -> str:
    is_a_block = words.startswith((*_FENCES, "|")) or _MARKER.match(words)
    return f"{lead}\n{words}" if is_a_block else f"{lead} {words}"
