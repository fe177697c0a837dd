"""Keeping a machine in step with its owner's other devices and with teams: the files, and what was purged."""

from holdtrue.core.session import Session, operation
from holdtrue.maintenance.purge import finish_purges_from_elsewhere
from holdtrue.sharing.sync import Synced, sync_home, sync_teams


@operation
def sync(session: Session, remote: str | None = None, *, dry_run: bool = False) -> Synced:
    """Sync private records with a git remote of the user's own, which is remembered."""
    session.require_user("sync")
    try:
        return sync_home(session, remote, dry_run=dry_run)
    finally:  # the pull may have brought a purge, even if the push failed
        if not dry_run:
            finish_purges_from_elsewhere(session)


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
    try:
        return sync_teams(session, remote, name, token_variable, insecure=insecure, dry_run=dry_run)
    finally:
        if not dry_run:
            finish_purges_from_elsewhere(session)
