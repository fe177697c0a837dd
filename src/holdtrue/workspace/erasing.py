"""The operator's ways to erase for good. Every process then builds its cache anew, which clears those too."""

from dataclasses import replace

from holdtrue.upkeep.purge import Purged, purge
from holdtrue.workspace.members import OPERATOR, Member
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.storage.ledger import Commit, Entry

_MAY_REMAIN = ("the database's logs and backups", "the history of laptops that synced it", "any export made before now")


def purge_memory(workspace: Workspace, id: str, *, dry_run: bool = False) -> Purged:
    """Erase one of the team's memories, with its history."""
    session = workspace.session()
    purged = purge(session, id, dry_run=dry_run)
    if not dry_run:
        _scrub(workspace)
    return replace(purged, files=tuple(map(session.without_server_paths, purged.files)), may_remain_in=_MAY_REMAIN)


def erase_notes(workspace: Workspace, member: Member) -> None:
    """Erase all that was private to a member."""
    with workspace.database.exclusive():
        head = workspace.ledger.head_after(Commit()) or Commit()
        workspace.ledger.append(head, OPERATOR.name, [Entry(member.id, "", "erased", "", None)])
    _scrub(workspace)


def _scrub(workspace: Workspace) -> None:
    workspace.database.scrub()
    with workspace.cache.turn():
        workspace.cache.delete_idle_siblings()
