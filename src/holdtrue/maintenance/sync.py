"""Keeping a machine in step with its owner's other devices and with teams: the files, and what was purged."""

from holdtrue.core.session import Session, operation
from holdtrue.core.store.lock import Lock
from holdtrue.core.store.trees import Tree, team_trees
from holdtrue.maintenance.purge import finish_purges_from_elsewhere
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Problem, Result
from holdtrue.sharing import failed_syncs, git_sync, quarantine, remotes, workspace_sync
from holdtrue.sharing.merge import Conflict, SyncedTree, SyncTally
from holdtrue.sharing.workspace_link import WorkspaceState, is_workspace


class Synced(Result, kw_only=True):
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
def sync(session: Session, remote: str | None = None, *, dry_run: bool = False) -> Synced:
    """Sync private records with a git remote of the user's own, which is remembered."""
    session.require_user("sync")
    return _sync_all(session, [session.home_tree], remotes.address(remote) if remote else "", dry_run)


@operation
def team_sync(
    session: Session,
    remote: str | None = None,
    *,
    name: str | None = None,
    token_variable: str | None = None,
    insecure: bool = False,
    dry_run: bool = False,
) -> Synced:
    """Sync every team, the team of this name, or the one at `remote`, joining it if it is new.

    `name` names a new team, or moves the team of that name to this remote. A remote is a git repository or a
    workspace's URL, whose token is in `token_variable` (HOLDTRUE_TOKEN) and crosses plain HTTP only if `insecure`.
    """
    session.require_user("sync with a team")
    if teams := [tree for tree in team_trees(session.home) if (remote or name) in (None, "", tree.root.name)]:
        return _sync_all(session, teams, "", dry_run)
    if not remote:
        raise HoldtrueError("no_team", "There is no such team here.", "Join one with `holdtrue team-sync REMOTE`.")
    if workspace_sync.joined_at(session, remote) or is_workspace(remote):
        tree, state = workspace_sync.joining(session, remote, name, token_variable, insecure=insecure)
        return _sync_all(session, [tree], "", dry_run, state)
    url = remotes.address(remote)
    return _sync_all(session, [remotes.team_for(session.home, url, name)], url, dry_run)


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
                    git_sync.exchange(session, tree, url, tally, dry_run=dry_run)
            except HoldtrueError as error:
                failures.append(error)
                failure = error.code
            if not dry_run and (tree.shared or remotes.replica_of(tree).url):
                failed_syncs.note(session, tree, failure or ("not_ready" if tally.findings[findings:] else ""))
    if not dry_run:
        session.projects.learn()
        finish_purges_from_elsewhere(session)  # a pull may have brought one, even if the push failed
    if failures:
        raise failures[0]
    return _summary(session, tally, dry_run)


def _summary(session: Session, tally: SyncTally, dry_run: bool) -> Synced:
    roots = {tree.path for tree in tally.trees}
    held = quarantine.held(session, session.refresh())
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
