"""Which reader each file of a tree has. The files in raw/ are never modified, and are searched by section."""

import posixpath

from holdtrue.core.store import edges, line_format, markdown
from holdtrue.core.store.trees import FileReader, Tree, Version
from holdtrue.model import limits
from holdtrue.model.records import Record, id_from
from holdtrue.model.text import digest, one_line, shorten

RAW_FOLDER = "raw"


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


_RAW_READERS = (FileReader(RAW_FOLDER, ("",), limits.RAW_FILE_BYTES, _read_raw),)


READERS: tuple[FileReader, ...] = (*markdown.NOTE_READERS, *_RAW_READERS, *edges.READERS, *line_format.READERS)


def reader_for(path: str, tree: Tree | None = None) -> FileReader | None:
    """The reader of a path in a tree. Hidden files, such as an editor's, have none."""
    if tree and tree.shared and path in (line_format.FILE, line_format.paths_in(tree)[0]):
        return line_format.READERS[0] if path == line_format.paths_in(tree)[0] else None
    if "/." in path:
        return None
    place = path.partition("/")[0]
    return next((r for r in READERS if r.place == place and path.lower().endswith(r.suffixes)), None)
