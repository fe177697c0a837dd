"""The files in which `compile` has left a memory's text."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from holdtrue.clients.compiling import block, skills
from holdtrue.clients.compiling.target import USUAL_FILES, Target
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import fold
from holdtrue.store import git


def compiled_copies(root: Path, texts: Collection[str]) -> list[Path]:
    """The project's instruction files whose block has one of these texts, and the compiled skills that do."""
    marked = git.ask(root, "grep", "-lzF", "--untracked", "holdtrue:begin") or ""
    compiled: dict[Path, str] = {}
    for name in filter(None, (*USUAL_FILES, *marked.split("\0"))):
        with suppress(HoldtrueError, OSError):  # `compile` would not write to it either
            target = Target(root, root / name)
            compiled |= {target.file: target.block, **skills.written_by_us(target.skills_folder)}
    wordings = [fold(block.as_text(text)) for text in texts if text.strip()]
    return [file for file, content in compiled.items() if any(words in fold(content) for words in wordings)]
