"""Which reader each file of a tree has. The files in raw/ are never modified, and are searched by section."""

import posixpath
from collections.abc import Callable
from dataclasses import replace

from holdtrue.core.store import edges, files, line_format, markdown
from holdtrue.core.store.trees import Tree, Version
from holdtrue.core.store.wikilinks import NOTE_SUFFIXES
from holdtrue.model import limits
from holdtrue.model.records import Record, id_from
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest, one_line, shorten

RAW_FOLDER = "raw"


class FileReader(Frozen):
    """Reads the files under one folder of a tree, or one file. `read` raises UnreadableError."""

    place: str
    suffixes: tuple[str, ...]  # "" takes every file
    max_bytes: int
    read: Callable[[Tree, str, bytes], list[Version]]


def _read_note(tree: Tree, path: str, data: bytes) -> list[Version]:
    return [markdown.version(tree, path, files.decode(data))] if data.strip() else []


def _read_raw(tree: Tree, path: str, data: bytes) -> list[Version]:
    from holdtrue.core.store import documents

    outline = documents.read(path, data)
    title = shorten(one_line(outline.title) or posixpath.basename(path), limits.TITLE_CHARS)
    document = id_from(f"{tree.key if tree.visibility == 'team' else tree.origin}:{path}")
    versions = []
    for position, section in enumerate(outline.sections, 1):
        record = Record(
            id=id_from(f"{document}:{position}"),
            kind="source",
            type="source",
            title=title,
            heading=section.heading,
            text=section.text,
            scope="project" if tree.project else "user",
            project=tree.project,
            visibility=tree.visibility,
            source=path,
            thread=document,
            position=position,
        )
        versions.append(Version(record, digest(f"{title}\n{section.heading}\n{section.text}")))
    return versions


_LINE_FILE = FileReader(line_format.FILE, (line_format.FILE,), limits.NOTE_FILE_BYTES, line_format.read)
READERS = (
    *(FileReader(folder, NOTE_SUFFIXES, limits.NOTE_FILE_BYTES, _read_note) for folder in markdown.FOLDERS.values()),
    FileReader(RAW_FOLDER, ("",), limits.RAW_FILE_BYTES, _read_raw),
    FileReader(edges.FOLDER, (".jsonl",), limits.RAW_FILE_BYTES, edges.read),
    _LINE_FILE,
    replace(_LINE_FILE, place=line_format.FOLDER),
)


def reader_for(path: str, tree: Tree | None = None) -> FileReader | None:
    """The reader of a path in a tree. Hidden files, such as an editor's, have none."""
    if tree and tree.shared and path in (line_format.FILE, line_format.paths_in(tree)[0]):
        return _LINE_FILE if path == line_format.paths_in(tree)[0] else None
    if "/." in path:
        return None
    place = path.partition("/")[0]
    return next((r for r in READERS if r.place == place and path.lower().endswith(r.suffixes)), None)


def is_note(path: str) -> bool:
    """Whether it is the path of a memory or a page."""
    reader = reader_for(path)
    return reader is not None and reader.read is _read_note
