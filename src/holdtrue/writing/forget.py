"""Taking a memory out of recall, alone or by merging it into another, and bringing it back. Nothing is destroyed."""

from dataclasses import replace

from holdtrue.content import lines
from holdtrue.content.linking import plan_edge
from holdtrue.core import lookup
from holdtrue.core.index.graph import INHERITED, Graph
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store import wikilinks
from holdtrue.core.store.plan import Plan
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError, OutdatedError
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import as_list
from holdtrue.writing import forms
from holdtrue.writing.disputes import supersede, with_labels_of
from holdtrue.writing.history import Edited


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


class Restored(Result):
    id: str
    restored: bool
    next_step: str = ""  # only if it is still out of recall


@operation
def forget(session: Session, id: str, *, replaced_by: str | None = None, dry_run: bool = False) -> Forgotten:
    """Archive a memory, page or line. With `replaced_by`, it is merged into that memory."""
    if lookup.find(session, id, session.refresh().of("line")):
        was_active = lines.archive(session, id, confirm=True, dry_run=dry_run).ok
        return Forgotten(id, was_active, True, dry_run=dry_run or None)
    with session.writing(dry_run=dry_run) as plan:
        entry = lookup.find(session, id)
        if entry is None:
            lookup.refuse_instruction(session, id)
            return Forgotten(id[:80], forgotten=False, existed=False)
        lookup.require_changeable(session, plan, entry)
        record = entry.record
        keeper = lookup.require(session, replaced_by) if replaced_by else None
        if keeper and (keeper.record.id == record.id or keeper.record.archived or keeper.trust == "quarantined"):
            cause = f"{keeper.record.id} can't replace it."
            raise HoldtrueError("bad_successor", cause, "Name another, active memory.")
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


def _merge(session: Session, plan: Plan, keeper: Entry, other: Entry) -> tuple[str, ...]:
    """Hand the other's tags, links and edges to the keeper, where this actor may change it. Gives the warnings."""
    try:
        lookup.require_changeable(session, plan, keeper)
    except HoldtrueError:
        return (*losses(session, keeper, other), f"Tags and edges were not copied to {keeper.record.id}.")
    if (record := _taking_over(session, plan, keeper, other, keeper.record)) != keeper.record:
        plan.save(keeper.tree, record, "updated" if publishes(keeper, other) else "merged", keeper.path)
    return tuple(losses(session, keeper, other))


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
        next_step = f"It expired on {expiry}, so recall leaves it out until you change that date."
        return Restored(entry.record.id, entry.record.archived, next_step if "" < expiry < dates.today() else "")


@operation
def merge(session: Session, kept: tuple[str, str], dropped: tuple[str, str], text: str) -> Edited:
    """Give one memory this text, and archive another with a pointer to it. Each is an id and a version."""
    session.require_user("merge memories")
    with session.writing() as plan:
        keeper, other = forms.as_seen(session, *kept), forms.as_seen(session, *dropped)
        if keeper.record.id == other.record.id or keeper.record.archived:
            cause = "A memory can be merged only into another, active one."
            raise HoldtrueError("bad_successor", cause, "Choose again.")
        if other.record.archived and other.record.superseded_by:
            raise OutdatedError("outdated", "The other memory has been merged or replaced already.", "Nothing changed.")
        lookup.require_changeable(session, plan, other)
        reworded = replace(keeper.record, text=forms.checked_text(keeper.record, text))
        action = "updated" if publishes(keeper, other) else "merged"  # its readers must not learn of the other
        result = forms.plan_revision(
            session, plan, keeper, _taking_over(session, plan, keeper, other, reworded), action
        )
        supersede(plan, other, keeper.record.id, "merged")
        return result


def _taking_over(session: Session, plan: Plan, keeper: Entry, other: Entry, record: Record) -> Record:
    """The keeper's `record`, with all that the other has. The other's logged edges are added to the plan.

    Backlinks need nothing: they follow the other's pointer.
    """
    still_written = set(wikilinks.targets(record.text))
    linked = []
    for arc in Graph(session.catalog, session.view().with_retired()).around(other.row):
        starts_there = arc.tail and arc.tail.row == other.row
        target = arc.head.id if arc.head else arc.target
        if not starts_there or target == record.id or (not arc.head and publishes(keeper, other)):
            continue
        if arc.subject and arc.rel not in INHERITED:
            edges = session.catalog.first(session.view().of("edge"), [arc.row], 1)
            is_shared = keeper.tree.shared and edges and edges[0].tree.shared  # a private edge stays private
            plan_edge(session, plan, record.id, target, arc.rel, None if is_shared else "private")
        elif not arc.subject and arc.target not in still_written:
            linked.append(target)
    record = replace(
        record, supersedes=as_list((*record.supersedes, other.record.id)), links=as_list((*record.links, *linked))
    )
    return record if publishes(keeper, other) else with_labels_of(record, other.record)


def publishes(keeper: Entry, other: Entry) -> bool:
    """Whether people who can't read the other can read the keeper, so that none of its words may be copied."""
    return keeper.tree.shared and other.tree != keeper.tree


def losses(session: Session, keeper: Entry, other: Entry) -> list[str]:
    """What would leave recall or the team if `other` were merged into `keeper`, each as a sentence."""
    kept, dropped, view = keeper.record, other.record, session.view()
    ends_sooner = kept.expires_at and kept.expires_at[:10] < (dropped.expires_at[:10] or "9999")
    narrows = kept.project and kept.project != dropped.project
    standing = {entry.row for entry in session.catalog.standing(view)}
    project = kept.project.partition("@")[0]
    warnings = {
        "The memory that stays has expired, so recall will give neither.": view.state(keeper) == "expired",
        f"The memory that stays expires on {kept.expires_at[:10]}, and the other's content leaves recall with it.": (
            ends_sooner and view.state(keeper) != "expired"
        ),
        f"The memory that stays applies only in {project}, so the other stops applying where it does now.": narrows,
        "The other is a standing preference, which every brief gives. The memory that stays is not.": (
            other.row in standing and keeper.row not in standing
        ),
        f"The other is shared, and the memory that stays is {keeper.tree.visibility}: the team will lose it.": (
            other.tree.shared and other.tree != keeper.tree
        ),
        "The other's rules are released.": dropped.enforce,
    }
    return [warning for warning, applies in warnings.items() if applies]
