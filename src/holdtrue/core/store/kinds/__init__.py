"""One reader for each kind of file that a tree can hold."""

from holdtrue.core.store.kinds import edges, lines, notes, sources
from holdtrue.core.store.kinds.reading import FileReader
from holdtrue.core.store.trees import Tree

READERS: tuple[FileReader, ...] = (*notes.READERS, *sources.READERS, *edges.READERS, *lines.READERS)


def reader_for(path: str, tree: Tree | None = None) -> FileReader | None:
    """The reader of a path in a tree. Hidden files, such as an editor's, have none."""
    if tree and tree.shared and path in (lines.FILE, lines.paths_in(tree)[0]):
        return lines.READERS[0] if path == lines.paths_in(tree)[0] else None
    if "/." in path:
        return None
    place = path.partition("/")[0]
    return next((r for r in READERS if r.place == place and path.lower().endswith(r.suffixes)), None)
