"""The files in raw/: never modified, and searched by section."""

import posixpath

from holdtrue.core.store.kinds.reading import FileReader, Version
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.records import Record, id_from
from holdtrue.model.text import digest, one_line, shorten

FOLDER = "raw"


def _read(tree: Tree, path: str, data: bytes) -> list[Version]:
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


READERS = (FileReader(FOLDER, ("",), limits.RAW_FILE_BYTES, _read),)
