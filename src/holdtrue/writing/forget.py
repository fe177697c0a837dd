"""Taking a memory out of recall, and bringing it back. Neither destroys anything."""

from holdtrue.lines import tombstones
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.session import Session, operation


@frozen
class Forgotten(Result):
    id: str
    forgotten: bool
    existed: bool
    replaced_by: str = ""
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return self.existed


@frozen
class Restored(Result):
    id: str
    restored: bool


@operation
def forget(session: Session, id: str, *, replaced_by: str | None = None, dry_run: bool = False) -> Forgotten:
    """Archive a memory, page or line. With `replaced_by`, queries and links that led to it lead there instead."""
    if session.find(id, session.refresh().of("line")):
        return Forgotten(
            id, tombstones.archive(session, id, confirm=True, dry_run=dry_run).ok, True, dry_run=dry_run or None
        )
    with session.writing(dry_run=dry_run) as plan:
        entry = session.find(id)
        if entry is None:
            return Forgotten(id[:80], forgotten=False, existed=False)
        session.require_changeable(plan, entry)
        record = entry.record
        successor = _successor(session, replaced_by, record.id) if replaced_by else record.superseded_by
        archived = record.archive(plan.now, successor)
        for twin in session.catalog.outdated_twins(session.view(), record.id):
            if twin.trust == "trusted" and not twin.record.archived:
                plan.save(twin.tree, twin.record.archive(plan.now, successor), "archived", twin.path)
        if archived != record:
            plan.save(entry.tree, archived, "archived", entry.path)
        plan.enforce(archived)
        return Forgotten(record.id, not record.archived, True, successor, dry_run or None)


def _successor(session: Session, name: str, replaced: str) -> str:
    entry = session.require(name)
    if entry.record.id == replaced or entry.record.archived or entry.trust == "quarantined":
        raise HoldtrueError("bad_successor", f"{entry.record.id} can't replace it.", "Name another, active memory.")
    return entry.record.id


@operation
def restore(session: Session, id: str) -> Restored:
    """Make an archived memory or page active again."""
    with session.writing() as plan:
        entry = session.require(id)
        session.require_changeable(plan, entry)
        if entry.record.archived:
            plan.save(entry.tree, entry.record.restore(), "restored", entry.path)
            plan.enforce(entry.record.restore())
        return Restored(entry.record.id, entry.record.archived)
