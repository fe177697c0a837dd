"""Taking a memory out of recall, and bringing it back. Neither destroys anything."""

from holdtrue.content.lines import tombstones
from holdtrue.core import lookup
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store.plan import Plan
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result


@frozen
class Forgotten(Result):
    id: str
    forgotten: bool
    existed: bool
    replaced_by: str = ""
    dry_run: bool | None = None
    warnings: tuple[str, ...] = ()  # what a merge takes out of recall or away from the team

    @property
    def ok(self) -> bool:
        return self.existed


@frozen
class Restored(Result):
    id: str
    restored: bool
    next_step: str = ""  # only if it is still out of recall


@operation
def forget(session: Session, id: str, *, replaced_by: str | None = None, dry_run: bool = False) -> Forgotten:
    """Archive a memory, page or line. With `replaced_by`, it is merged into that memory."""
    if lookup.find(session, id, session.refresh().of("line")):
        return Forgotten(
            id, tombstones.archive(session, id, confirm=True, dry_run=dry_run).ok, True, dry_run=dry_run or None
        )
    with session.writing(dry_run=dry_run) as plan:
        entry = lookup.find(session, id)
        if entry is None:
            lookup.refuse_instruction(session, id)
            return Forgotten(id[:80], forgotten=False, existed=False)
        lookup.require_changeable(session, plan, entry)
        record = entry.record
        keeper = _successor(session, replaced_by, record.id) if replaced_by else None
        successor = keeper.record.id if keeper else record.superseded_by
        warnings = _merge(session, plan, keeper, entry) if keeper else ()
        archived = record.archive(plan.now, successor)
        for twin in session.catalog.outdated_twins(session.view(), record.id):
            if twin.trust == "trusted" and not twin.record.archived:
                plan.save(twin.tree, twin.record.archive(plan.now, successor), "archived", twin.path)
        if archived != record:
            plan.save(entry.tree, archived, "archived", entry.path)
        plan.enforce(archived)
        return Forgotten(record.id, not record.archived, True, successor, dry_run or None, warnings)


def _successor(session: Session, name: str, replaced: str) -> Entry:
    entry = lookup.require(session, name)
    if entry.record.id == replaced or entry.record.archived or entry.trust == "quarantined":
        raise HoldtrueError("bad_successor", f"{entry.record.id} can't replace it.", "Name another, active memory.")
    return entry


def _merge(session: Session, plan: Plan, keeper: Entry, other: Entry) -> tuple[str, ...]:
    """Hand the other's tags, links and edges to the keeper, where this actor may change it. Gives the warnings."""
    from holdtrue.writing import merge  # plain forgetting needs none of the gates

    try:
        lookup.require_changeable(session, plan, keeper)
    except HoldtrueError:
        return (*merge.losses(session, keeper, other), f"Tags and edges were not copied to {keeper.record.id}.")
    if (record := merge.taking_over(session, plan, keeper, other, keeper.record)) != keeper.record:
        plan.save(keeper.tree, record, "updated" if merge.publishes(keeper, other) else "merged", keeper.path)
    return tuple(merge.losses(session, keeper, other))


@operation
def restore(session: Session, id: str) -> Restored:
    """Make an archived memory or page active again."""
    with session.writing() as plan:
        entry = lookup.require(session, id)
        lookup.require_changeable(session, plan, entry)
        if entry.record.archived:
            plan.save(entry.tree, entry.record.restore(), "restored", entry.path)
            plan.enforce(entry.record.restore())
        expiry = entry.record.expires_at[:10]
        has_expired = expiry and expiry < session.view().today
        next_step = (
            f"It expired on {expiry}, so recall leaves it out until you change that date." if has_expired else ""
        )
        return Restored(entry.record.id, entry.record.archived, next_step)
