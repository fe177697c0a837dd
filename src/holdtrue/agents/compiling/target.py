"""The instruction file that is compiled into."""

import os
from contextlib import suppress
from pathlib import Path

from holdtrue.agents.compiling import block, skills
from holdtrue.core.session import Folder
from holdtrue.core.store import files
from holdtrue.model import limits
from holdtrue.model.compiled import USUAL_FILES, BrokenBlockError
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.sentences import sentences
from holdtrue.model.text import fold


class Target:
    """The instruction file, as it is now."""

    def __init__(self, root: Path, given: Folder | None) -> None:
        self.root = root
        folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
        named = folder / os.path.expanduser(given) if given else self._usual_file()
        self.file = self.inside(named)
        self.skills_folder = skills.folder_for(self.inside(named.parent) / named.name)
        try:
            self.text = _read(self.file)
            before, self.block, after = block.parts(self.text)
        except (UnreadableError, BrokenBlockError) as error:
            raise self.refusal(error) from None
        self._own_sentences = {_plain(sentence) for sentence in sentences(f"{before}\n{after}")}
        self.options = block.BlockOptions.read(self.block)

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
