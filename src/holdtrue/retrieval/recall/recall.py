"""Answering a question, fetching a memory, or giving the brief."""

from functools import partial
from typing import TYPE_CHECKING

from holdtrue.core.index.places import Filter
from holdtrue.core.session import Folder, Session, operation
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.records import TYPE_ALIASES, TYPES
from holdtrue.model.text import Strings, as_list
from holdtrue.retrieval.recall import finder, habits, reordering, wording
from holdtrue.retrieval.recall.brief import brief
from holdtrue.retrieval.recall.brief_text import Brief
from holdtrue.retrieval.recall.budget import BUDGETS, fit
from holdtrue.retrieval.recall.finder import Query
from holdtrue.retrieval.recall.packet import Packet
from holdtrue.retrieval.recall.report import note_delivery, total_chars

if TYPE_CHECKING:
    from holdtrue.retrieval.recall.conversations import Conversations


@operation
def recall(
    store: Session,
    /,
    query: str = "",
    *,
    budget: str = "small",
    mode: str | None = None,
    as_of: str | None = None,
    memory_type: str | None = None,
    tags: Strings = None,
    id: str | None = None,
    full: bool = False,
    limit: int | None = None,
    spread: int | None = None,
    session: str | None = None,
    project: Folder | None = None,
) -> "Packet | Brief | Conversations":
    """The memories that answer a question, within a budget. With no query, filter or id: the brief.

    Without `limit` the weak tail is cut. `spread` is how many steps association may take from the
    direct hits, and recalls with the same `session` prime each other. `mode="conversations"` searches
    the past conversations that `learn` kept, instead of the memories.
    """
    type = one_of("memory_type", memory_type, (*TYPES, *TYPE_ALIASES, "line")) if memory_type else ""
    tags = tuple(tag.removeprefix("#") for tag in limits.check_list("tags", as_list(tags)))
    request = Query(
        query=limits.check_text("query", query or ""),
        budget=BUDGETS[one_of("budget", budget or "small", tuple(BUDGETS))],
        wanted=Filter(tags, TYPE_ALIASES[type][0] if type in TYPE_ALIASES else type),
        as_of=dates.argument("as_of", as_of)[:10],
        limit=_at_least("limit", limit, 1),
        spread=1 if spread is None else _at_least("spread", spread, 0) or 0,
        session=session or "",
    )
    store, is_narrowed = store.at(project), id or request.as_of or request.wanted != Filter()
    if mode and one_of("mode", mode, ("brief", "conversations")) == "conversations":
        from holdtrue.retrieval.recall.conversations import search_conversations

        if is_narrowed:
            raise HoldtrueError("bad_mode", "Conversations are found by their words alone.", "Give only a `query`.")
        return search_conversations(store, request.query, request.budget, request.limit)
    if mode and request.as_of:
        raise HoldtrueError("bad_mode", "The brief is always today's.", "Leave out `mode` to list what held then.")
    if mode or not (request.query.strip() or is_narrowed):
        return brief(store)
    return _by_id(store, request, limits.check_text("id", id)) if id else _answer(store, request, full=full)


def _answer(session: Session, request: Query, *, full: bool) -> Packet:
    view = session.refresh()
    found, marks = reordering.checked(session, request, finder.find(session, view, request))
    notices = []
    if found.question and not (found.hits and next(session.journal.bucket("proposals"), None) is None):
        from holdtrue.retrieval.recall import absent

        notices = absent.notices(session, view, request.query, is_empty=not found.hits)
    selected = wording.select(session, found, marks, "" if found.question else "newest first")
    wanted = found.question.terms if found.question else ()
    packet, size = fit(
        selected, wanted, request.budget, partial(wording.assemble, request.budget, found, notices), full=full
    )
    given = found.hits[: len(packet.context_packet)]
    good = [hit.id for hit in given if found.question and hit.via == "direct" and hit.kept][:4]
    primes = habits.session_key(request.session) if request.session else None
    note_delivery(session, "recall", [hit.id for hit in given], size, good=good or None, primes=primes)
    return packet


def _by_id(session: Session, request: Query, id: str) -> Packet:
    view = session.refresh()
    found = finder.fetch(session, view, request, finder.any_record(session, view, id))
    found, marks = reordering.checked(session, request, found)
    packet = wording.assemble(request.budget, found, (), wording.select(session, found, marks, "asked for by id"))
    given = [hit.id for hit in found.hits if hit.entry.trust != "quarantined"]
    note_delivery(session, "recall", given, total_chars(packet))
    return packet


def _at_least(name: str, value: int | None, least: int) -> int | None:
    if value is not None and value < least:
        raise HoldtrueError(f"bad_{name}", f"The {name} is {value}.", f"Make it {least} or more, or leave it out.")
    return value
