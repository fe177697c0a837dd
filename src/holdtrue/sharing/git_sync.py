"""Syncing a tree with a git remote: pull, merge and push."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from holdtrue.core.session import Session
from holdtrue.core.store import project_keys, purge_list
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.purge_list import PURGED_ELSEWHERE
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import FORMAT_FILE, Tree
from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.home import FORMAT
from holdtrue.model.text import counted
from holdtrue.sharing import remotes
from holdtrue.sharing.merge import Merge, SyncedTree, SyncTally, compare, note_in
from holdtrue.sharing.replica import GitError, Replica

TAKEN_IN: Bucket[str] = Bucket("sync_taken_in", erase_if=never)
"""By tree, the commit that its files stand on, until HEAD says so too. It is written with the files."""
RESTORED: Bucket[bool] = Bucket("sync_restored", erase_if=never)
"""By tree: its files came from a backup, and have not been synced since."""

_ATTEMPTS = 5  # a push loses only to another one that landed since our fetch


def exchange(session: Session, tree: Tree, url: str, tally: SyncTally, *, dry_run: bool) -> None:
    """Sync with the tree's remote, or with a new one at `url`."""
    with _connected(session, tree, url, dry_run) as replica:
        name = tree.root.name if tree.shared else "private"
        tally.trees.append(SyncedTree(name, str(tree.root), Redactor()(replica.url)))
        if not dry_run:
            with session.writing() as plan:
                if plan.read(tree, FORMAT_FILE) is None:
                    plan.write(tree, FORMAT_FILE, b"%d\n" % FORMAT)
                remotes.describe_projects(session, plan, tree)
        _pull_and_push(session, tree, replica, tally, dry_run)


def _pull_and_push(session: Session, tree: Tree, replica: Replica, tally: SyncTally, dry_run: bool) -> None:
    for _ in range(_ATTEMPTS):
        branch, tip = replica.tip()
        mark = {} if remotes.require_fitting(tree, replica, tip) else {remotes.MARK: f"{tree.visibility}\n".encode()}
        merge = _pull(session, tree, replica, branch, tip, dry_run)
        tally.pulled += _records_in(merge.incoming) - sum(bool(conflict.copy) for conflict in merge.conflicts)
        tally.conflicts += merge.conflicts
        tally.deleted += _deletions(tree, merge.incoming)
        findings = remotes.leaks(session, tree, merge.outgoing) if tree.shared else []
        changes = {} if findings else {**merge.outgoing, **(mark if merge.outgoing else {})}
        if dry_run or not changes or _push(replica, branch, tip, changes):
            tally.pushed += _records_in(changes)
            tally.deleted_remotely += _deletions(tree, changes)
            tally.skipped += (str(tree.root / path).encode(errors="replace").decode() for path in merge.skipped)
            tally.findings += findings
            return
    raise StoreError("push_rejected", "Others kept pushing first. Nothing was lost.", "Run it again.")


@contextmanager
def _connected(session: Session, tree: Tree, url: str, dry_run: bool) -> Iterator[Replica]:
    """The tree's repository, freshly fetched. A new remote is cloned and checked before anything here changes."""
    replica = remotes.replica_of(tree)
    if not url and not replica.url:
        command = f"team-sync REMOTE --name {tree.root.name}" if tree.shared else "sync REMOTE"
        raise HoldtrueError("no_remote", f"{tree.root} has no remote yet.", f"Give one: `holdtrue {command}`.")
    with tempfile.TemporaryDirectory(prefix="sync-", dir=session.home / "cache") as scratch:
        if url not in ("", replica.url):
            remotes.require_unshared(session, tree, url)
            with _reaching(url):
                clone = Replica.clone(url, Path(scratch), tree.root)
            remotes.require_fitting(tree, clone, clone.tip()[1])
            if dry_run:
                yield clone
                return
            replica = clone.install()
        replica.clear_locks()
        with _reaching(replica.url):
            replica.fetch()
        yield replica


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        cause = Redactor()(f"{url} can't be reached. Git said: {error.said}")
        raise StoreError("remote_unreachable", cause, "Nothing was lost. Check it, then run this again.") from None


def _pull(session: Session, tree: Tree, replica: Replica, branch: str, tip: str, dry_run: bool) -> Merge:
    """Take in the remote's changes as one transaction."""
    with session.locked():
        session.refresh(whole=True)  # hand edits count as the user's own only while they are uncommitted
        taken_in = TAKEN_IN.get(session.journal, tree.key)
        agreed = replica.agreed(tip) if taken_in is None else replica.common(replica.resolve(taken_in), tip)
        restored = bool(RESTORED.get(session.journal, tree.key))
        merge = compare(tree, replica, agreed, tip, restored=restored)
        if not dry_run and (merge.incoming or taken_in is not None or replica.head() != tip):
            with session.writing() as plan:
                _take_in(session, plan, tree, replica, merge)
                TAKEN_IN.put(plan, tree.key, tip)
            replica.settle(tip, branch)
            with session.writing() as plan:
                TAKEN_IN.drop(plan, tree.key)
    return merge


def _take_in(session: Session, plan: Plan, tree: Tree, replica: Replica, merge: Merge) -> None:
    for path, data in merge.incoming.items():
        found = plan.read(tree, path)
        if merge.blobs.get(path) != (None if found is None else replica.blob_of(found)):
            raise StoreError("busy", f"{tree.root / path} was edited during the sync.", "Run it again.")
        plan.write(tree, path, data)
    for path, source in merge.restated.items():
        version = note_in(tree, path, merge.incoming[path] or b"")
        if version and session.journal.is_approved(tree.key, source.record.id, source.digest):
            plan.approve(tree, path, version)
    for id in merge.purged_there:
        PURGED_ELSEWHERE.put(plan, id, True)
    RESTORED.drop(plan, tree.key)
    if merge.incoming:
        plan.log("synced", tree.key, f"{len(merge.incoming)} files")


def _push(replica: Replica, branch: str, tip: str, changes: dict[str, bytes | None]) -> bool:
    """False if somebody else pushed first."""
    commit = replica.commit(tip, changes, f"Sync {counted(_records_in(changes), 'file')}\n")
    try:
        replica.push(commit, branch)
    except GitError as error:
        with _reaching(replica.url):
            replica.fetch()
        if replica.tip()[1] != tip:
            return False
        cause = Redactor()(f"The remote refused the push. Git said: {error.said}")
        step = "Your changes are safe here. Check that you may push to it, then run this again."
        raise StoreError("push_rejected", cause, step) from None
    replica.settle(commit, branch)
    return True


def _records_in(changes: dict[str, bytes | None]) -> int:
    return len(changes.keys() - {FORMAT_FILE, remotes.MARK, project_keys.FILE, purge_list.FILE})


def _deletions(tree: Tree, changes: dict[str, bytes | None]) -> list[str]:
    return [str(tree.root / path) for path, data in changes.items() if data is None]
