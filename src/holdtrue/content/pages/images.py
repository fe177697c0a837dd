"""Finding an image that a note shows, beside the note or beside the file that it was imported from."""

import glob
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import imported

_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")


def find(session: Session, entry: Entry, name: str) -> Path | None:
    """Never a file outside the note's tree or the folder that was imported."""
    name = name.partition("#")[0].partition("?")[0]
    if not name.lower().endswith(_SUFFIXES):
        return None
    with suppress(OSError, ValueError):  # a name that no file can have
        for folder, root in _places(session, entry):
            for file in _candidates(folder, root, name):
                if file.resolve().is_relative_to(root.resolve()) and file.is_file():
                    return file
    return None


def _places(session: Session, entry: Entry) -> Iterator[tuple[Path, Path]]:
    """Each folder that the note's paths may start from, with the root that they must stay in."""
    yield entry.file.parent, entry.tree.root
    if (origin := imported.BUCKET.get(session.journal, entry.record.id)) and origin.file:
        folder = Path(origin.file).parent
        yield folder, Path(origin.imported) if origin.imported and Path(origin.imported).is_dir() else folder


def _candidates(folder: Path, root: Path, name: str) -> Iterator[Path]:
    yield folder / name
    yield root / name.lstrip("/")
    if "/" not in name:  # Obsidian finds a bare name anywhere in the vault
        yield from root.rglob(glob.escape(name))
