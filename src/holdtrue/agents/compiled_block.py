"""The marked block of an instruction file: what it says, and putting it into a file whose other bytes stay."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from holdtrue.agents import compiled_skills
from holdtrue.core.session import Folder
from holdtrue.core.store import files
from holdtrue.model import compiled, cues, limits
from holdtrue.model.compiled import USUAL_FILES, BrokenBlockError
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.records import Record
from holdtrue.model.result import frozen
from holdtrue.model.sentences import sentences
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


class Target:
    """The instruction file, as it is now."""

    def __init__(self, root: Path, given: Folder | None) -> None:
        self.root = root
        folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
        named = folder / os.path.expanduser(given) if given else self._usual_file()
        self.file = self.inside(named)
        self.skills_folder = compiled_skills.folder_for(self.inside(named.parent) / named.name)
        try:
            self.text = _read(self.file)
            before, self.block, after = parts(self.text)
        except (UnreadableError, BrokenBlockError) as error:
            raise self.refusal(error) from None
        self._own_sentences = {_plain(sentence) for sentence in sentences(f"{before}\n{after}")}
        self.options = BlockOptions.read(self.block)

    def name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()

    def says(self, text: str) -> bool:
        """Whether the file says this already, outside the block."""
        return bool(self._own_sentences) and self._own_sentences.issuperset(map(_plain, sentences(text)))

    def inside(self, path: Path) -> Path:
        """A link such as CLAUDE.md to AGENTS.md is followed, but never out of the project's own files."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root) or {".git", ".holdtrue"} & set(real.relative_to(self.root).parts):
            cause = f"{shown(path, 200)} is not among the project's own files."
            raise HoldtrueError("bad_file", cause, "Name a file in the project, such as AGENTS.md.")
        return real

    def refusal(self, error: UnreadableError | BrokenBlockError) -> HoldtrueError:
        remedy = error.remedy if isinstance(error, UnreadableError) else "Correct that, and run this again."
        return HoldtrueError("bad_file", f"{self.name(self.file)}:{error.line}: {error}", remedy)

    def _usual_file(self) -> Path:
        """The one that has the block, or else AGENTS.md."""
        for name in USUAL_FILES:
            with suppress(UnreadableError):
                if "holdtrue:begin" in _read(self.root / name):
                    return self.root / name
        return self.root / USUAL_FILES[0]


def _plain(sentence: str) -> str:
    return fold(sentence).rstrip(".")


def _read(file: Path) -> str:
    try:
        return files.read_bounded(file, limits.NOTE_FILE_BYTES).decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise UnreadableError("It is not UTF-8, which agents expect.", "Save it as UTF-8 first.") from None
