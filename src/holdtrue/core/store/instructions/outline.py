"""An instruction file as sections: each run of blocks, with the headings that it stands under."""

import re
from collections.abc import Iterator
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode

from holdtrue.core.store.wikilinks import block_parser
from holdtrue.english.instructions import GENERAL, NAMES_THE_FILE
from holdtrue.model.result import Frozen
from holdtrue.model.text import one_line

_ODD_SPACES = str.maketrans({**dict.fromkeys("\u00a0\u2007\u2009\u202f", " "), **dict.fromkeys("\u200b\ufeff")})
# Code is matched first so that it stays as it is. The rest is what people type that Markdown doesn't know.
_NOT_MARKDOWN = re.compile(
    r"(?P<code>^[ \t]*(?P<fence>```|~~~)(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`)"
    r"|(?P<comment><!--(?s:(?!<!--).)*?-->)"
    r"|^(?P<indent>[ \t]*)[•◦▪●–—][ \t]+"
    r"|^[ \t]*(?:<(?P<tag>[\w-]+(?: [^<>\n]*)?)>|</[\w-]+>)[ \t]*$",
    re.M,
)
_DECORATION = re.compile(r"^(?:[^\w`(\[.@$/~❌✅]+|\d+(?:\.\d+)*[.)]\s)+|\*\*|[\s:：*]+$")


class OutlineSection(Frozen):
    headings: tuple[str, ...]  # from the outermost, without the file's title
    heading_lines: tuple[int, ...]
    blocks: tuple[SyntaxTreeNode, ...]
    lines: list[str]  # of the whole file

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    def topic(self, *, needed: bool) -> str:
        """What a claim here is about, such as "Backend > Testing". If `needed`, a general heading will do."""
        telling = [heading for heading in self.headings if not _is_general(heading)]
        if needed and self.headings and _is_general(self.heading):
            telling.append(self.heading)
        return " > ".join(telling[-2:])

    def written(self, block: SyntaxTreeNode) -> str:
        return "\n".join(self.lines[number] for number in lines_of(block)).strip("\n").rstrip()


def sections(text: str) -> Iterator[OutlineSection]:
    text = _NOT_MARKDOWN.sub(_as_markdown, text.translate(_ODD_SPACES))
    lines = text.split("\n")
    blocks = list(_blocks(SyntaxTreeNode(block_parser().parse(text))))
    title = _title([block for block in blocks if block.type == "heading"])
    above: list[SyntaxTreeNode] = []
    for are_headings, run in groupby(blocks, key=lambda block: block.type == "heading"):
        if are_headings:
            for heading in run:
                above = [*(outer for outer in above if outer.tag < heading.tag and outer is not title), heading]
            continue
        named = [block for block in above if not (block is title and NAMES_THE_FILE.search(_words(block)))]
        named = [block for block in named if _words(block)]
        yield OutlineSection(
            tuple(map(_words, named)), tuple(lines_of(block).start for block in named), tuple(run), lines
        )


def _blocks(parent: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    """A text that was pasted into a list item, headings and all, is read as if it stood by itself."""
    for block in parent.children:
        items = block.children if block.type == "bullet_list" else []
        if len(items) == 1 and any(inner.type == "heading" for inner in items[0].children[:1]):
            yield from _blocks(items[0])
        elif block.type != "hr":
            yield block


def lines_of(block: SyntaxTreeNode) -> range:
    return range(*block.map) if block.map else range(0)


def _as_markdown(match: re.Match[str]) -> str:
    """Each replacement keeps the number of lines, so that reports give the file's own."""
    if match["code"]:
        return match[0]
    if match["indent"] is not None:
        return f"{match['indent']}- "
    return f"{match['tag']}:" if match["tag"] else "\n" * match[0].count("\n")


def _title(headings: list[SyntaxTreeNode]) -> SyntaxTreeNode | None:
    """The first heading, if it is over all the others and names the file rather than a topic in it."""
    if not headings or any(other.tag <= headings[0].tag for other in headings[1:]):
        return next((first for first in headings[:1] if _words(first).lower().endswith(".md")), None)
    return headings[0] if headings[0].tag == "h1" or NAMES_THE_FILE.search(_words(headings[0])) else None


def _words(heading: SyntaxTreeNode) -> str:
    return _DECORATION.sub("", one_line(heading.children[0].content))


def _is_general(heading: str) -> bool:
    return GENERAL.issuperset(re.findall(r"\w+", heading.lower()))
