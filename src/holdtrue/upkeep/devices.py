"""Keeping a person's own devices in step: their files, and what any of them purged."""

from holdtrue.session import Session, operation
from holdtrue.sharing.sync import Synced, sync_home
from holdtrue.upkeep.purge import finish_purges_from_elsewhere


@operation
def sync(session: Session, remote: str | None = None, *, dry_run: bool = False) -> Synced:
    """Sync private records with a git remote of the user's own, which is remembered."""
    session.require_user("sync")
    try:
        return sync_home(session, remote, dry_run=dry_run)
    finally:  # the pull may have brought a purge, even if the push failed
        if not dry_run:
            finish_purges_from_elsewhere(session)
