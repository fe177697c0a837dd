"""The marked block: what it says, and putting it into a file whose other bytes stay as they are."""

import re
from collections.abc import Sequence
from typing import Self

from holdtrue.model import compiled, cues
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.text import fold

DEFAULT_BUDGET = 8_000
_HEADING = """## Project conventions

`holdtrue compile` writes this section from `.holdtrue/memories/`. Change it there: edits made here are lost.
"""


@frozen
class BlockOptions:
    """They are kept in the opening marker, so that the next run and `--check` need not be told again."""

    budget: int = DEFAULT_BUDGET
    skills: bool = False

    @classmethod
    def read(cls, block: str) -> Self:
        marker = block.partition("\n")[0]
        budget = re.search(r"\bbudget=(\d{1,9})\b", marker)
        return cls(int(budget[1]) if budget else DEFAULT_BUDGET, " skills " in marker)

    @property
    def marker(self) -> str:
        budget = f"budget={self.budget} " if self.budget != DEFAULT_BUDGET else ""
        return compiled.BEGIN.replace("-->", f"{budget}{'skills ' if self.skills else ''}-->")


def item(record: Record) -> str:
    """A memory as a list item. One that is about certain files says so, or it would seem to hold for all."""
    has_a_title = record.title and not fold(record.text).startswith(fold(record.title))
    opens_a_block = re.match(r"\s*(?:[-*+#>|]\s|\d+[.)]\s|```|~~~)", record.text)
    title = f"**{record.title}**:" + ("\n" if opens_a_block else " ") if has_a_title else ""
    paths = ", ".join(f"`{path}`" for path in cues.of_kind(record.when, cues.PATH) if path not in record.text)
    scope = f"For {paths}:" + ("\n" if opens_a_block and not title else " ") if paths else ""
    first, *rest = compiled.as_text(scope + title + record.text.strip()).split("\n")
    return "\n".join([f"- {first}", *(f"  {line}".rstrip() for line in rest)])


def render(items: Sequence[str], options: BlockOptions) -> str:
    return "\n".join([options.marker, _HEADING, *items, compiled.END])


def parts(text: str) -> tuple[str, str, str]:
    """What stands before the block, the block with plain line ends, and what follows. Raises BrokenBlockError."""
    lines = compiled.lines_of(text)
    if not (ours := compiled.block_lines(lines)):
        return text, "", ""
    before, whole = "".join(lines[: ours.start]), "".join(lines[ours.start : ours.stop])
    block = whole.lstrip("\ufeff").rstrip("\r\n")
    before += whole[: len(whole) - len(whole.lstrip("\ufeff"))]
    return before, re.sub(r"\r\n?", "\n", block), text[len(before) + len(block) :]


def spliced(text: str, block: str) -> str:
    """The text with this block in the place of its own, or else at its end. Raises BrokenBlockError."""
    before, old, after = parts(text)
    if old == block:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    if not old:
        lines = compiled.lines_of(text)
        if compiled.unclosed_fence(lines):
            raise compiled.BrokenBlockError("A block of code is still open at the end of the file.", len(lines))
        line_ends = len(re.findall(r"\r\n|\n|\r", text[len(text.rstrip("\r\n")) :]))
        before, after = text + (newline * max(2 - line_ends, 0) if text.strip("\ufeff") else ""), newline
    return before + block.replace("\n", newline) + after
