"""What only the operator may do: erase for good, and let members in to their own private notes.

After an erasure every process builds its cache anew, which clears those too.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from holdtrue.core.session import Session
from holdtrue.core.store import line_format
from holdtrue.maintenance.purge import Purged, purge
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import new_id
from holdtrue.sharing.workspace_wire import is_kept
from holdtrue.workspace.members import OPERATOR, Issued, Member
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.storage import revoked
from holdtrue.workspace.storage.ledger import REPLACED, Commit, LedgerEntry

_MAY_REMAIN = (
    "the database's backups, and its write-ahead log until that is reused",
    "laptops that have joined, until each runs `holdtrue team-sync`",
    "any export made before now",
)


def purge_memory(workspace: Workspace, id: str, *, dry_run: bool = False) -> Purged:
    """Erase one of the team's memories with its history, or a file under raw/."""
    session = workspace.session()
    purged = _purge_raw_file(session, id, dry_run) if id.startswith("raw/") else purge(session, id, dry_run=dry_run)
    if not dry_run:
        revoked.note(workspace.database, "memory", () if id.startswith("raw/") else [purged.id])
        _scrub(workspace)
    return replace(purged, files=tuple(map(session.without_server_paths, purged.files)), may_remain_in=_MAY_REMAIN)


def purge_again(workspace: Workspace, ids: list[str]) -> None:
    """Repeat purges that a restore undid. The backup may be older than the memories themselves."""
    session = workspace.session()
    for id in ids:
        with suppress(HoldtrueError):
            purge(session, id)
    with session.turn(), session.writing() as plan:
        plan.changes.erased += (id for id in ids if not workspace.cache.ledger.is_erased(id))
    revoked.note(workspace.database, "memory", ids)
    _scrub(workspace)


def _purge_raw_file(session: Session, path: str, dry_run: bool) -> Purged:
    team = session.tree("team")
    with session.turn(), session.writing(dry_run=dry_run) as plan:
        if not (is_kept(path) and plan.read(team, path) is not None):
            raise HoldtrueError("not_found", f"The team has no file {shown(path)}.", "See `workspace export`.")
        plan.write(team, path, None)
        plan.changes.erased.append(new_id())  # so that every cache is built anew, while the name can be used again
    return Purged(id=path, purged=not dry_run, files=(str(team.root / path),))


def erase_notes(workspace: Workspace, *member_ids: str) -> None:
    """Erase all that was private to members."""
    with workspace.database.exclusive():
        _commit(workspace, [LedgerEntry(id, "", "erased", "", None) for id in member_ids])
        revoked.note(workspace.database, "notes", member_ids)
    _scrub(workspace)


def revoke_again(workspace: Workspace) -> None:
    """Take away once more whatever a restore of the database has brought back."""
    ids = defaultdict(list)
    for kind, id in workspace.forgotten():
        ids[kind].append(id)
    for id in ids["member"]:
        workspace.members.remove_by_id(id)
    for id in ids["credential"]:
        workspace.members.credentials.revoke_again(id)
    revoked.note(workspace.database, "credential", ids["credential"])
    if ids["notes"]:
        erase_notes(workspace, *ids["notes"])
    if ids["memory"]:
        purge_again(workspace, ids["memory"])


def let_in(workspace: Workspace, member: Member, *, token: bool = False, invitation: bool = False) -> Issued:
    """Issue a token or an invitation. Private notes that an admin's reset had set aside are the member's again."""
    member = workspace.members.take_back(member)
    with workspace.database.exclusive():
        if set_aside := [entry for id in member.former_ids for entry in workspace.ledger.owned_by(id)]:
            since = (entry for entry in workspace.ledger.owned_by(member.id) if entry.kind in REPLACED)
            moved = _joined([*set_aside, *since])
            erased = (LedgerEntry(id, "", "erased", "", None) for id in member.former_ids)
            _commit(workspace, [*(entry._replace(owner=member.id) for entry in moved), *erased])
        member = workspace.members.forget_former_ids(member)
    return workspace.members.issue(member, token=token, invitation=invitation)


def _joined(entries: list[LedgerEntry]) -> list[LedgerEntry]:
    """One entry for each file or bucket item: the latest, except that line files are joined."""
    latest: dict[object, LedgerEntry] = {}
    for number, entry in enumerate(entries):
        key = (entry.kind, entry.key) if entry.kind in REPLACED else number
        if key in latest and entry.key.endswith(line_format.FILE):
            entry = entry._replace(value=(latest[key].value or b"") + (entry.value or b""))
        latest[key] = entry
    return list(latest.values())


def _commit(workspace: Workspace, entries: list[LedgerEntry]) -> None:
    workspace.ledger.append(workspace.ledger.head_after(Commit()) or Commit(), OPERATOR.name, entries)


def _scrub(workspace: Workspace) -> None:
    with workspace.cache.turn():
        workspace.cache.ledger.database.scrub()
        workspace.cache.delete_idle_siblings()
