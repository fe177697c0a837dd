"""The file or folder that is being imported. It is only ever read."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from holdtrue.content.importing.drafts import Item, Skipped
from holdtrue.core.store import files
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.imported import fingerprint, id_of
from holdtrue.core.store.projects import Project
from holdtrue.core.store.wikilinks import NOTE_SUFFIXES
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, UnreadableError

# Hidden folders hold programs' settings and caches, except these, where agents keep rules and memories.
_WORTH_A_LOOK = {".aiwg", ".claude", ".clinerules", ".codex", ".cursor", ".gemini", ".github", ".tether", ".windsurf"}
_OTHER_PEOPLES_CODE = {"node_modules", "site-packages", "__pycache__"}
_NOT_WORTH_A_WORD = {".git", ".holdtrue"}


@dataclass(slots=True)
class Source:
    path: Path  # absolute, with links resolved
    project: Project | None = None  # the project being imported into, if the source lies inside it
    forced: bool = False  # the user named the format, so an importer takes whatever it can read
    only: list[Path] | None = None  # the files to offer, instead of all that are in the folder
    read_whole: set[Path] = field(default_factory=set)  # the files that were read without an error
    _documents: dict[Path, Document] = field(default_factory=dict)
    _fingerprints: dict[Path, str] = field(default_factory=dict)
    _base: str = ""

    def __post_init__(self) -> None:
        self._base = os.path.join(self.project.root if self.project else self.path.parent, "")

    @property
    def root(self) -> Path:
        """The folder that includes may not lead out of."""
        return self.project.root if self.project else self.path if self.path.is_dir() else self.path.parent

    def name(self, file: Path) -> str:
        """A file's path from the project's root, or else from the imported folder's parent."""
        return os.fsencode(str(file).removeprefix(self._base)).decode(errors="replace").replace(os.sep, "/")

    def id(self, file: Path, part: str = "") -> str:
        """The same in every clone of a project, and different for two folders of one name."""
        place = f"{self.project.keys[0]}:{self.name(file)}" if self.project else file
        return id_of(place, part)

    def text(self, file: Path, limit: int = limits.NOTE_FILE_BYTES) -> str:
        text = files.unix_lines(files.decode(files.read_bounded(file, limit)))
        if "\0" in text:
            raise UnreadableError("It is not text.", "Save it as UTF-8.")
        return text

    def document(self, file: Path) -> Document:
        """A Markdown file, parsed once however many importers look at it. Raises UnreadableError."""
        if file not in self._documents:
            text = self.text(file)
            self._documents[file], self._fingerprints[file] = Document.parse(text), fingerprint(text)
        return self._documents[file]

    def fingerprint(self, file: Path) -> str:
        """Of a Markdown file, as it was when `document` read it."""
        return self._fingerprints[file]

    def peek(self, file: Path) -> Document:
        """A Markdown file, or an empty one if it can't be read; whoever picks it reports that."""
        with suppress(UnreadableError, OSError):
            return self.document(file)
        return Document()

    def modified(self, file: Path) -> str:
        with suppress(OSError, ValueError, OverflowError):
            return dates.from_epoch(file.stat().st_mtime)
        return ""

    def each(self, picked: Iterable[Path], read: Callable[["Source", Path], Iterable[Item]]) -> Iterator[Item]:
        """Read files one by one. One that can't be read is named with the cause, and the rest go on."""
        for file in picked:
            try:
                yield from list(read(self, file))
                self.read_whole.add(file)
            except UnreadableError as error:
                yield Skipped(f"{self.name(file)}:{error.line}", f"{error.cause} {error.remedy}")
            except HoldtrueError as error:
                yield Skipped(self.name(file), str(error))
            except OSError as error:
                yield Skipped(self.name(file), f"It can't be read: {error.strerror}.")

    def walk(self) -> tuple[list[Path], list[Skipped]]:
        """The files to offer to importers, and the folders that were not entered."""
        if self.only is not None:
            return self.only, []
        if not self.path.is_dir():
            return [self.path], []
        found, passed = [], []

        def refused(error: OSError) -> None:
            passed.append(Skipped(self.name(Path(error.filename)), f"It can't be read: {error.strerror}."))

        for folder, subfolders, names in os.walk(self.path, onerror=refused):
            found += [Path(folder, name) for name in sorted(names)]
            reasons = {name: _why_not_enter(Path(folder, name)) for name in sorted(set(subfolders) - _NOT_WORTH_A_WORD)}
            passed += [Skipped(f"{self.name(Path(folder, name))}/", why) for name, why in reasons.items() if why]
            subfolders[:] = [name for name, why in reasons.items() if not why]
        return found, passed


class Importer(Protocol):
    def pick(self, source: Source, offered: list[Path]) -> list[Path]:
        """Those of the files that no earlier importer took that are in this format."""

    def read(self, source: Source, picked: list[Path]) -> Iterator[Item]: ...


def notes_among(offered: Iterable[Path]) -> list[Path]:
    return [file for file in offered if file.name.lower().endswith(NOTE_SUFFIXES) and not file.name.startswith(".")]


def grouped(found: Iterable[Path], key: Callable[[Path], object]) -> list[list[Path]]:
    groups = defaultdict(list)
    for file in found:
        groups[key(file)].append(file)
    return list(groups.values())


def _why_not_enter(folder: Path) -> str:
    if folder.is_symlink():
        return "It is a symbolic link, which is never followed."
    if folder.name.startswith(".") and folder.name not in _WORTH_A_LOOK:
        return "It is a hidden folder."
    if folder.name in _OTHER_PEOPLES_CODE or os.path.exists(folder / "pyvenv.cfg"):
        return "It holds installed packages."
    return ""
