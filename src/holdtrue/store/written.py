"""What Holdtrue wrote into a project's working tree, which git may clean away before anyone commits it."""

from __future__ import annotations

from dataclasses import astuple
from typing import TYPE_CHECKING

from holdtrue.model.frozen import frozen
from holdtrue.model.text import digest
from holdtrue.store.shelves import Shelf

if TYPE_CHECKING:
    from holdtrue.store.trees import Tree


@frozen
class Written:
    """The last version of a memory or page that was acknowledged. Its text is in the history."""

    id: str
    digest: str
    tree: str  # the key
    root: str
    project: str  # the label


SHELF: Shelf[Written] = Shelf(
    "written",
    read=lambda values: Written(*values),
    write=astuple,
    erase_if=lambda purging, key, written: written.id == purging.id,
)


def key(tree: Tree, path: str) -> str:
    """The same in every worktree. A file's name holds its title, so only a digest of it is kept."""
    return digest(f"{tree.key}\n{path}")
