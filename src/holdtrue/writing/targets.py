"""Which stored memories a request revises, supersedes or sums up."""

from dataclasses import replace

from holdtrue.core import lookup
from holdtrue.core.index.entry import Entry
from holdtrue.core.lookup import spelt_out
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.writing.placement import place
from holdtrue.writing.request import Request, revise, same_project


@frozen
class Write:
    """A memory as it will be saved, and the stored ones that this touches."""

    tree: Tree
    record: Record
    revised: Entry | None
    retired: tuple[Entry, ...]
    sources: tuple[Entry, ...]  # what it crystallizes
    sets_rules: bool
    consolidates: bool = False

    @property
    def touched(self) -> tuple[Entry, ...]:
        return (self.revised, *self.retired) if self.revised else self.retired

    @property
    def changes_text(self) -> bool:
        return not self.revised or self.revised.record.text != self.record.text


def resolve(session: Session, plan: Plan, request: Request, new_id: str = "") -> Write:
    """Find the memories that a request names, and refuse to touch those that this actor may not."""
    revised = lookup.require(session, request.id) if request.id else _with_same_title(session, plan, request)
    retired = _named(session, request.supersedes, but=revised)
    if request.links:
        linkable = session.view().notes()
        request = replace(request, links=tuple(spelt_out(session.catalog, linkable, name) for name in request.links))
    for entry in filter(None, (revised, *retired)):
        lookup.require_changeable(session, plan, entry)
    if revised:
        tree, record = revised.tree, revise(session, revised.record, request, plan.now)
    else:
        tree, record = place(session, request, plan.now)
        record = replace(record, id=new_id or record.id)
    # Rules typed into the file by hand still wait; approved ones follow their memory's title and scope.
    in_force = plan.rules_in_force().get(record.id, {}).get("rules")
    sets_rules = request.enforce is not None or (not record.archived and in_force == list(record.enforce))
    return Write(tree, record, revised, retired, _named(session, request.crystallizes, but=revised), sets_rules)


def _named(session: Session, names: tuple[str, ...], but: Entry | None) -> tuple[Entry, ...]:
    entries = {entry.record.id: entry for name in names if (entry := lookup.require(session, name)) != but}
    for id, entry in entries.items():
        if entry.trust == "quarantined":
            raise HoldtrueError("not_approved", f"{id} is not approved.", "The user can approve it in the inbox.")
    return tuple(entries.values())


def _with_same_title(session: Session, plan: Plan, request: Request) -> Entry | None:
    """The memory that has this title already, in the type, project and tree that the new one would have."""
    if not request.title:
        return None
    view, spellings = session.view(), dict.fromkeys((request.title, Redactor(shared=True)(request.title)))
    types = [entry.record.type for title in spellings for entry in session.catalog.titled(view, title)]
    if not types:
        return None
    # A type that was only guessed from the wording does not make another memory of a title.
    for type in [request.type] if request.type else dict.fromkeys(("", *types)):
        tree, record = place(session, replace(request, type=type), plan.now)
        if entry := _titled_in(session, tree, record):
            return entry
        saved_unasked = _titled_in(session, plan.home, record) if request.learned else None  # by `writes = "auto"`
        if saved_unasked and saved_unasked.record.unreviewed:
            return saved_unasked
    return None


def _titled_in(session: Session, tree: Tree, record: Record) -> Entry | None:
    as_stored = Redactor(shared=tree.shared)(record.title)
    for entry in session.catalog.titled(session.view(), as_stored):
        is_there = entry.tree.key == tree.key  # or in another worktree of it
        if is_there and entry.record.type == record.type and same_project(session, entry.record, record):
            return lookup.find(session, entry.record.id)
    return None
