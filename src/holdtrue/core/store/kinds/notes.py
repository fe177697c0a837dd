"""Memories and wiki pages: one record for each Markdown file."""

from functools import lru_cache

from holdtrue.core.store import files, markdown
from holdtrue.core.store.kinds.reading import FileReader, Version
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.text import digest


@lru_cache(maxsize=4)  # a write reads its file to check it, and again to index it
def version(tree: Tree, path: str, content: str) -> Version:
    # Line ends are left out of the digest, since git may convert them on checkout.
    return Version(
        markdown.parse(content, tree, path, markdown.kind_at(path)), digest(files.unix_lines(content)), content
    )


def _read(tree: Tree, path: str, data: bytes) -> list[Version]:
    return [version(tree, path, files.decode(data))] if data.strip() else []


READERS = tuple(
    FileReader(folder, (".md", ".markdown"), limits.NOTE_FILE_BYTES, _read) for folder in markdown.FOLDERS.values()
)
