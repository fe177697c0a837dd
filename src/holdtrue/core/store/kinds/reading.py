"""What every reader of a kind of file looks like."""

from collections.abc import Callable

from holdtrue.core.store.trees import Tree
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record


@frozen
class Version:
    """A record as one file has it now. Approval is bound to the `digest`."""

    record: Record
    digest: str
    content: str = ""  # the whole file, for kinds that keep a history


@frozen
class FileReader:
    """Reads the files under one folder of a tree, or one file. `read` raises UnreadableError."""

    place: str
    suffixes: tuple[str, ...]  # "" takes every file
    max_bytes: int
    read: Callable[[Tree, str, bytes], list[Version]]
