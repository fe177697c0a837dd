"""Splitting instructions into claims, each of which makes sense without the others."""

import re
from collections.abc import Iterator
from textwrap import dedent

from markdown_it.tree import SyntaxTreeNode

from holdtrue.model.frozen import frozen
from holdtrue.model.text import one_line
from holdtrue.store.wikilinks import block_parser

# Under such a heading an item alone would lose its condition, or say the opposite.
_HEADING_MATTERS = re.compile(
    r"\b(?:don[’']?ts?|not|never|avoid|forbidden|prohibited|banned|anti-?patterns?|bad|deprecated|when|before|after|if)\b",
    re.I,
)
_A_LIST_OF_RULES = re.compile(r"\b(?:rules|guidelines|conventions|principles|preferences|standards|style)\b", re.I)
_AN_ORDER = r"(?:Always|Never|Do not|Don[’']t|Use|Prefer|Avoid|Keep)\b"
# A sentence starts a new claim if it gives an order that leans on nothing before it.
_NEW_CLAIM = re.compile(rf"(?<=[.!])\s+(?={_AN_ORDER}(?![^.!]*\b(?:it|its|this|that|them|these|those|instead|one)\b))")
_MARKER = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_FEW_WORDS = 4


@frozen
class Claim:
    text: str
    heading: str
    line: int
    steps: bool = False


def split(text: str) -> Iterator[Claim]:
    """One claim for each rule, list item or table row. Steps stay together, and code stays with its lead-in."""
    text = re.sub(r"<!--(?:(?!<!--).)*?-->", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.S)
    lines = text.split("\n")
    blocks = SyntaxTreeNode(block_parser().parse(text)).children
    heading = lead = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.type == "heading":
            heading, lead = one_line(block.children[0].content).strip("*_: "), ""
            heading = "" if heading.lower().endswith(".md") else heading  # the file's own name
        elif block.type == "paragraph" and following and _introduces(_written(block, lines), following):
            lead = one_line(_written(block, lines))
        elif block.type != "hr":
            for line, words, steps in _parts(block, lines, heading, lead):
                needs_heading = not lead and (len(words.split()) < _FEW_WORDS or steps or block.type == "fence")
                if heading and (needs_heading or _HEADING_MATTERS.search(heading)):
                    words = _after(f"{heading}:", words)
                yield Claim(words, heading, line + 1, steps)
            lead = ""


def _introduces(paragraph: str, following: SyntaxTreeNode) -> bool:
    if following.type in ("fence", "code_block"):
        return True
    is_label = paragraph.rstrip("*_").endswith(":") or re.fullmatch(r"\*\*[^*]+\*\*", paragraph)
    return bool(is_label) and following.type in ("bullet_list", "ordered_list", "table", "blockquote")


def _parts(block: SyntaxTreeNode, lines: list[str], heading: str, lead: str) -> Iterator[tuple[int, str, bool]]:
    """The line and words of each claim in a block, and whether they are steps."""
    start, written = _start(block), _written(block, lines)
    if block.type == "paragraph":
        for sentences in re.split(
            r"(?<=[.!])\n(?=[A-Z`*])(?!(?:It|This|That|They|These|Otherwise)\b)|\n(?=@)", written
        ):
            yield from ((start, words, False) for words in _NEW_CLAIM.split(one_line(sentences)))
    elif block.type == "table":
        every_row = (row for part in block.children for row in part.children)
        names, *rows = ([cell.children[0].content for cell in row.children] for row in every_row)
        for number, cells in enumerate(rows, start + 2):
            pairs = "; ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True) if cell)
            yield number, _after(lead, pairs), False
    elif block.type == "bullet_list" or (block.type == "ordered_list" and _are_rules(block, lines, heading)):
        yield from ((_start(item), _after(lead, _item(item, lines)), False) for item in block.children)
    else:
        words = re.sub(r"^> ?", "", written, flags=re.M) if block.type == "blockquote" else written
        yield start, _after(lead, words), block.type == "ordered_list"


def _are_rules(block: SyntaxTreeNode, lines: list[str], heading: str) -> bool:
    orders = sum(bool(re.match(rf"\W*{_AN_ORDER}", _item(item, lines), re.I)) for item in block.children)
    return bool(_A_LIST_OF_RULES.search(heading)) or orders * 2 > len(block.children)


def _item(item: SyntaxTreeNode, lines: list[str]) -> str:
    first, _, rest = _MARKER.sub("", _written(item, lines), count=1).partition("\n")
    words = f"{first}\n{dedent(rest)}".strip()
    return one_line(words) if len(item.children) == 1 and item.children[0].type == "paragraph" else words


def _after(lead: str, words: str) -> str:
    is_block = words.startswith(("```", "~~~")) or _MARKER.match(words)
    return (f"{lead}\n{words}" if is_block else f"{lead} {words}").strip()


def _start(block: SyntaxTreeNode) -> int:
    return block.map[0] if block.map else 0


def _written(block: SyntaxTreeNode, lines: list[str]) -> str:
    return "\n".join(lines[slice(*block.map)] if block.map else ()).strip()
