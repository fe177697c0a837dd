"""Whether a version of a record is trusted, and what is served while it is not."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import get_args
from weakref import WeakKeyDictionary

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store import line_format, markdown
from holdtrue.core.store.edits import Edits
from holdtrue.core.store.journal import Bucket, Journal, never
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree, Version
from holdtrue.model.errors import UnreadableError
from holdtrue.model.patterns import pattern
from holdtrue.model.records import Kind, Record, Trust
from holdtrue.model.text import digest

REJECTED: Bucket[bool] = Bucket("rejected_versions", erase_if=never)  # by `rejection_key`
# Lines are typed into their file, and sources dropped into raw/: neither has another way in that would approve it.
_ADDED_BY_HAND = ("line", "source")
_OUR_ID = pattern(r"[a-z][0-9a-z]{9}")
_looks: WeakKeyDictionary[Plan, Edits] = WeakKeyDictionary()  # git is asked once for a batch of one tree's files


def judge(journal: Journal, plan: Plan, tree: Tree, path: str, version: Version) -> tuple[Trust, Record]:
    """Trust is local and bound to the content. An approval that this implies is added to `plan`."""
    record = version.record
    if not tree.shared:
        return "trusted", record
    latest = journal.latest(record.id, tree.key) if version.content else None
    if latest and reader_for(latest.path) != reader_for(path):  # a page was approved as a page, not as a memory
        return "quarantined", record
    if journal.is_approved(tree.key, record.id, version.digest):
        return "trusted", record
    approved = last_approved(journal, tree, record.id) if latest else None
    if _typed_here(journal, _looks.setdefault(plan, Edits(tree)), tree, path, record, approved):
        plan.changes.approvals.append((tree.key, record.id, version.digest))
        return "trusted", record
    if approved is None:
        return "quarantined", record
    is_rejected = REJECTED.get(journal, rejection_key(tree, record.id, version.digest))
    if record.archived and not is_rejected:  # a teammate's change waits, but what they retire leaves recall at once
        successor = record.superseded_by if _OUR_ID.fullmatch(record.superseded_by) else ""
        approved = approved.archive(record.archived_at, successor)
    return "change_rejected" if is_rejected else "change_waiting", approved


def rejection_key(tree: Tree, id: str, version: str) -> str:
    return digest(f"{tree.key}\n{id}\n{version}")


def twin(catalog: Catalog, view: View, tree: Tree, id: str) -> Record | None:
    """The trusted record that has this id in another tree. A template's copy in another project is not one."""
    others = {
        n: other for n, other in view.trees.items() if other.key != tree.key and not (other.project and tree.project)
    }
    found = catalog.get(View(others, view.today, None, view.audience, get_args(Kind), retired=True), id)
    return found.record if found else None


def last_approved(journal: Journal, tree: Tree, id: str) -> Record | None:
    if revision := journal.latest(id, tree.key):
        with suppress(UnreadableError):
            return markdown.version(tree, revision.path, revision.content).record
    return None


def untrusted(catalog: Catalog, view: View) -> list[Entry]:
    """The records of the view that are quarantined or have a change waiting, in the order of their files."""
    view = view.with_retired().with_quarantined()
    return list(catalog.select(view, "r.attention AND r.trust != 'trusted'", (), "r.tree, r.path, r.row"))


def checkouts(catalog: Catalog, tree: Tree) -> list[Tree]:
    """The tree in every worktree and clone that the index has seen. They share their approvals."""
    latest = "SELECT root, project, max(edition) FROM trees WHERE key = ? AND root != ? GROUP BY root"
    others = catalog.db.execute(latest, (tree.key, str(tree.root)))
    return [tree, *(replace(tree, root=Path(root), project=label, edition=edition) for root, label, edition in others)]


def _typed_here(journal: Journal, edits: Edits, tree: Tree, path: str, record: Record, approved: Record | None) -> bool:
    """Whether this is the user's uncommitted edit, made on top of nothing that still waits for them."""
    if approved is None and record.kind not in _ADDED_BY_HAND:
        return False
    if record.enforce != (approved.enforce if approved else ()) or (base := edits.base(path)) is None:
        return False
    if approved is None and not edits.additions_are_own(journal):
        return False
    try:
        committed = _digests(tree, line_format.FILE if record.kind == "line" else path, base)
    except UnreadableError:
        return False
    # Lines stand alone. In any other file, words move between records as it is edited.
    beneath = {record.id} & committed.keys() if record.kind == "line" else committed
    return all(journal.is_approved(tree.key, id, committed[id]) for id in beneath)


@lru_cache(maxsize=1)  # a file's records are judged one after another
def _digests(tree: Tree, path: str, data: bytes) -> dict[str, str]:
    reader = reader_for(path)
    return {v.record.id: v.digest for v in reader.read(tree, path, data)} if reader and data else {}
