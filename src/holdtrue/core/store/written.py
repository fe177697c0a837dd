"""What Holdtrue wrote into a project's working tree, which git may clean away before anyone commits it."""

from __future__ import annotations

from dataclasses import astuple
from typing import TYPE_CHECKING, Any

from holdtrue.core.store.journal import Bucket
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest

if TYPE_CHECKING:
    from holdtrue.core.store.plan import Plan
    from holdtrue.core.store.trees import Tree


class Written(Frozen):
    """The last version of a memory or page that was acknowledged. Its text is in the history."""

    id: str
    digest: str
    tree: str  # the key
    root: str
    project: str  # the label


BUCKET: Bucket[Written] = Bucket(
    "written",
    read=lambda values: Written(*values),
    write=astuple,
    erase_if=lambda purging, key, written: written.id == purging.id,
)


def key(tree: Tree, path: str) -> str:
    """The same in every worktree. A file's name holds its title, so only a digest of it is kept."""
    return digest(f"{tree.key}\n{path}")


class Acknowledged(Frozen):
    """A line or an edge that was acknowledged. Neither has a history, so what it says is kept here."""

    id: str
    kind: str
    content: dict[str, Any]  # an edge as its log has it, or a line's `text` and `provenance`
    path: str  # of the file that shows it to be there: the edge's own, or the sidecar of the line file
    root: str
    project: str  # the label
    at: str


ENTRIES: Bucket[Acknowledged] = Bucket(
    "written_entries",
    read=lambda values: Acknowledged(*values),
    write=astuple,
    erase_if=lambda purging, key, entry: purging.id in (entry.id, *entry.content.values()),
)


def note_entry(plan: Plan, tree: Tree, kind: str, id: str, path: str, content: dict[str, Any]) -> None:
    if tree.project:
        ENTRIES.put(plan, key(tree, id), Acknowledged(id, kind, content, path, str(tree.root), tree.project, plan.now))


def drop_entry(plan: Plan, tree: Tree, id: str) -> None:
    """It was taken out on purpose."""
    if tree.project:
        ENTRIES.drop(plan, key(tree, id))
