"""Answering a question, fetching a memory, or giving the brief."""

from holdtrue.guard import usage
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry
from holdtrue.index.search import search
from holdtrue.index.terms import terms
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.result import compact
from holdtrue.model.text import Strings, as_list, fold
from holdtrue.ops.session import Folder, Session, operation
from holdtrue.recall import brief as briefs
from holdtrue.recall.brief import Brief
from holdtrue.recall.packet import BUDGETS, Item, Packet, fit
from holdtrue.store import proposals


@operation
def recall(
    session: Session,
    /,
    query: str = "",
    *,
    budget: str = "small",
    mode: str | None = None,
    memory_type: str | None = None,
    tags: Strings = None,
    id: str | None = None,
    full: bool = False,
    limit: int | None = None,
    project: Folder | None = None,
) -> Packet | Brief:
    """The memories that answer a question, within a budget. With no query, tags or id: the brief."""
    limits.check_text("query", query)
    cap = BUDGETS[one_of("budget", budget, tuple(BUDGETS))]
    if limit is not None and limit < 1:
        raise HoldtrueError("bad_limit", f"The limit is {limit}.", "Make it 1 or more, or leave it out.")
    session = session.at(project)
    if (mode and one_of("mode", mode, ("brief",))) or not (query.strip() or id or tags or memory_type):
        result: Packet | Brief = brief(session)
        return result
    view = session.refresh()
    if id:
        return _given(session, Packet(recall_capsule="One memory.", items=(_item(view, session.require(id)),)))
    if query.strip():
        wanted = set(map(fold, as_list(tags)))
        matches = search(session.catalog, view, terms(query), 200 if wanted or memory_type else limit or 10)
        entries = [
            m.entry
            for m in matches
            if wanted <= set(map(fold, m.entry.record.tags)) and memory_type in (None, m.entry.record.type)
        ][: limit or 10]
    else:
        entries = session.catalog.newest(view, limit or 20, tags=as_list(tags), type=memory_type or "")

    def assemble(items: list[Item]) -> Packet:
        capsule = f"{len(items)} found." if items else "Nothing on record answers this."
        return Packet(recall_capsule=capsule, items=tuple(items), has_more=len(items) < len(entries))

    return _given(session, fit([_item(view, entry) for entry in entries], query, cap, assemble, full=full))


@operation
def brief(session: Session, *, record: bool = True) -> Brief:
    """The brief. A hook passes `record=False`, and notes the delivery itself with what the client told it."""
    view = session.refresh()
    waiting = [f"[{proposal.id}] {proposal.text}" for proposal in proposals.waiting(session.journal)]
    result = briefs.brief(session.catalog, view, waiting, 0)
    if record:
        _note(session, "brief", result.ids, len(result.brief), cut=result.left_out > 0)
    return result


def _item(view: View, entry: Entry) -> Item:
    record, state = entry.record, view.state(entry)
    if state == "quarantined":
        return Item(id=record.id, title="", text="", recall={"state": state})
    return Item(
        id=record.id,
        type=record.type,
        title=record.name,
        text=record.text,
        tags=record.tags,
        source=record.source,
        updated_at=record.updated_at[:10],
        via="direct",
        recall={"state": state},
    )


def _given(session: Session, packet: Packet) -> Packet:
    _note(session, "recall", [item.id for item in packet.items], len(compact(packet)))
    return packet


def _note(session: Session, event: str, ids: object, chars: int, **details: object) -> None:
    project = session.project.name if session.project else ""
    usage.record(
        str(session.home),
        event,
        surface=session.surface,
        project=project,
        ids=ids,
        tokens=chars // 4,
        **details,
    )
