"""One reader for each kind of file that a tree can hold."""

from importlib import import_module
from importlib.util import find_spec

from holdtrue.store.kinds import lines
from holdtrue.store.kinds.reading import Reader
from holdtrue.store.trees import Tree

_MODULES = [f"holdtrue.store.kinds.{name}" for name in ("notes", "sources", "edges", "lines")]
READERS: tuple[Reader, ...] = tuple(r for name in _MODULES if find_spec(name) for r in import_module(name).READERS)


def reader_for(path: str, tree: Tree | None = None) -> Reader | None:
    """The reader of a path in a tree. Hidden files, such as an editor's, have none."""
    if tree and tree.shared and path in (lines.FILE, lines.paths_in(tree)[0]):
        return lines.READERS[0] if path == lines.paths_in(tree)[0] else None
    if "/." in path:
        return None
    place = path.partition("/")[0]
    return next((r for r in READERS if r.place == place and path.lower().endswith(r.suffixes)), None)
