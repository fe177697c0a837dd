"""Pull, merge and push: the home with the person's own remote, and a team's tree with the team's."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from holdtrue.core.session import Session, operation
from holdtrue.core.store import project_keys, purge_list
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.lock import Lock
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.purge_list import PURGED_ELSEWHERE
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import FORMAT_FILE, Tree, team_trees
from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.home import FORMAT
from holdtrue.model.result import Problem, Result, frozen
from holdtrue.model.text import counted
from holdtrue.sharing import failed_syncs, quarantine, remotes, workspace_sync
from holdtrue.sharing.merge import Conflict, Merge, compare, note
from holdtrue.sharing.replica import GitError, Replica
from holdtrue.sharing.tally import SyncedTree, SyncTally
from holdtrue.sharing.workspace_link import WorkspaceState, is_workspace

TAKEN_IN: Bucket[str] = Bucket("sync_taken_in", erase_if=never)
"""By tree, the commit that its files stand on, until HEAD says so too. It is written with the files."""
RESTORED: Bucket[bool] = Bucket("sync_restored", erase_if=never)
"""By tree: its files came from a backup, and have not been synced since."""

_ATTEMPTS = 5  # a push loses only to another one that landed since our fetch


@frozen(kw_only=True)
class Synced(Result):
    ready: bool  # false when `findings` kept something from being pushed
    pulled: int
    pushed: int
    conflicts: tuple[Conflict, ...]
    findings: tuple[Problem, ...]
    skipped: tuple[str, ...]  # links, oversized files and names that not every system can have
    waiting: int  # records that came through git and wait for approval
    trees: tuple[SyncedTree, ...]
    next_step: str
    dry_run: bool | None
    deleted: tuple[str, ...] = ()  # files here that were deleted elsewhere
    deleted_remotely: tuple[str, ...] = ()  # files that were deleted here, and now go from the remote

    @property
    def ok(self) -> bool:
        return self.ready


@operation
def sync_home(session: Session, remote: str | None = None, *, dry_run: bool = False) -> Synced:
    """Sync the home's files. maintenance/devices.py goes on to erase what other devices purged."""
    session.require_user("sync")
    return _sync_all(session, [session.home_tree], remotes.address(remote) if remote else "", dry_run)


def sync_teams(
    session: Session, remote: str | None, name: str | None, token_variable: str | None, *, insecure: bool, dry_run: bool
) -> Synced:
    """Sync the teams' files. maintenance/devices.py goes on to erase what a workspace purged."""
    teams = [tree for tree in team_trees(session.home) if (remote or name) in (None, "", tree.root.name)]
    if remote and not teams and (workspace_sync.joined_at(session, remote) or is_workspace(remote)):
        tree, state = workspace_sync.joining(session, remote, name, token_variable, insecure=insecure)
        return _sync_all(session, [tree], "", dry_run, state)
    if remote and not teams:
        url = remotes.address(remote)
        return _sync_all(session, [remotes.team_for(session.home, url, name)], url, dry_run)
    if not teams:
        raise HoldtrueError("no_team", "There is no such team here.", "Join one with `holdtrue team-sync REMOTE`.")
    return _sync_all(session, teams, "", dry_run)


def _sync_all(
    session: Session, trees: list[Tree], url: str, dry_run: bool, joining: WorkspaceState | None = None
) -> Synced:
    tally, failures = SyncTally(), []
    with Lock(session.home / "state" / "sync.lock").hold():
        for tree in trees:  # one team's outage keeps no other waiting
            findings, failure = len(tally.findings), ""
            try:
                tree.require_known_format()
                if not url and (state := joining or WorkspaceState.of(tree)):
                    workspace_sync.exchange(session, tree, state, tally, dry_run=dry_run)
                else:
                    with _connected(session, tree, url, dry_run) as replica:
                        _exchange(session, tree, replica, tally, dry_run)
            except HoldtrueError as error:
                failures.append(error)
                failure = error.code
            if not dry_run and (tree.shared or remotes.replica_of(tree).url):
                failed_syncs.note(session, tree, failure or ("not_ready" if tally.findings[findings:] else ""))
    if not dry_run:
        session.projects.learn()
    if failures:
        raise failures[0]
    return _summary(session, tally, dry_run)


def _exchange(session: Session, tree: Tree, replica: Replica, tally: SyncTally, dry_run: bool) -> None:
    tally.trees.append(
        SyncedTree(tree.root.name if tree.shared else "private", str(tree.root), Redactor()(replica.url))
    )
    if not dry_run:
        _describe(session, tree)
    for _ in range(_ATTEMPTS):
        branch, tip = replica.tip()
        mark = {} if remotes.require_fitting(tree, replica, tip) else {remotes.MARK: f"{tree.visibility}\n".encode()}
        merge = _pull(session, tree, replica, branch, tip, dry_run)
        tally.pulled += _records_in(merge.incoming) - sum(bool(conflict.copy) for conflict in merge.conflicts)
        tally.conflicts += merge.conflicts
        tally.deleted += _deletions(tree, merge.incoming)
        findings = remotes.findings(session, tree, merge.outgoing) if tree.shared else []
        changes = {} if findings else {**merge.outgoing, **(mark if merge.outgoing else {})}
        if dry_run or not changes or _push(replica, branch, tip, changes):
            tally.pushed += _records_in(changes)
            tally.deleted_remotely += _deletions(tree, changes)
            tally.skipped += (str(tree.root / path).encode(errors="replace").decode() for path in merge.skipped)
            tally.findings += findings
            return
    raise StoreError("push_rejected", "Others kept pushing first. Nothing was lost.", "Run it again.")


def _describe(session: Session, tree: Tree) -> None:
    """Tell other machines the tree's format, and how to recognise the projects that its records are filed under."""
    with session.writing() as plan:
        if plan.read(tree, FORMAT_FILE) is None:
            plan.write(tree, FORMAT_FILE, b"%d\n" % FORMAT)
        remotes.describe_projects(session, plan, tree)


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
        version = note(tree, path, merge.incoming[path] or b"")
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
        raise StoreError(
            "push_rejected",
            Redactor()(f"The remote refused the push. Git said: {error.said}"),
            "Your changes are safe here. Check that you may push to it, then run this again.",
        ) from None
    replica.settle(commit, branch)
    return True


def _records_in(changes: dict[str, bytes | None]) -> int:
    return len(changes.keys() - {FORMAT_FILE, remotes.MARK, project_keys.FILE, purge_list.FILE})


def _deletions(tree: Tree, changes: dict[str, bytes | None]) -> list[str]:
    return [str(tree.root / path) for path, data in changes.items() if data is None]


def _summary(session: Session, tally: SyncTally, dry_run: bool) -> Synced:
    roots = {tree.path for tree in tally.trees}
    held = quarantine.held(session.acting_as("hook"), session.refresh())
    waiting = sum(str(item.tree.root) in roots for item in held)
    next_step = "Decide what waits with `holdtrue review`." if (waiting or tally.conflicts) and not dry_run else ""
    if tally.findings:
        next_step = "Put the findings right, then sync again: until then, changes stay on this machine."
    return Synced(
        ready=not tally.findings,
        pulled=tally.pulled,
        pushed=tally.pushed,
        conflicts=tuple(tally.conflicts),
        findings=tuple(tally.findings),
        skipped=tuple(tally.skipped),
        waiting=waiting,
        trees=tuple(tally.trees),
        next_step=" ".join(filter(None, (*tally.notes, next_step))),
        dry_run=dry_run or None,
        deleted=tuple(tally.deleted),
        deleted_remotely=tuple(tally.deleted_remotely),
    )
