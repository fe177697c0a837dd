"""Whether a version of a record is trusted, and what is served while it is not."""

from contextlib import suppress

from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record, Trust
from holdtrue.store import git
from holdtrue.store.journal import Journal
from holdtrue.store.kinds import notes
from holdtrue.store.kinds.reading import Version
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree


def judge(journal: Journal, plan: Plan, tree: Tree, path: str, version: Version) -> tuple[Trust, Record]:
    """Trust is local and bound to the content. An approval that this implies is added to `plan`."""
    record = version.record
    if not tree.shared or journal.is_approved(tree.key, record.id, version.digest):
        return "trusted", record
    approved = last_approved(journal, tree, record.id)
    if approved is None:
        return "quarantined", record
    if record.enforce == approved.enforce and _uncommitted(tree, path):
        plan.changes.approvals.append((tree.key, record.id, version.digest))
        return "trusted", record
    # A teammate's change waits, but what they retire leaves recall at once.
    return "change_waiting", approved.archive(record.archived_at) if record.archived else approved


def last_approved(journal: Journal, tree: Tree, id: str) -> Record | None:
    if revision := journal.latest(id, tree.key):
        with suppress(UnreadableError):
            return notes.version(tree, revision.path, revision.content).record
    return None


def _uncommitted(tree: Tree, path: str) -> bool:
    """Whether the file was edited in the working tree, rather than brought by a commit or a merge."""
    status = git.ask(tree.root, "status", "--porcelain", "--", path) or ""
    return status[1:2] in ("M", "?") or (status[:1] in ("M", "A", "R") and not _merging(tree))


def _merging(tree: Tree) -> bool:
    heads = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "SQUASH_MSG")
    paths = git.ask(tree.root, "rev-parse", *(word for head in heads for word in ("--git-path", head))) or ""
    return any((tree.root / path).exists() for path in paths.splitlines())
