"""Answering a question, fetching a memory, or giving the brief."""

from dataclasses import replace
from typing import TYPE_CHECKING

from holdtrue.checks.marks import Marks
from holdtrue.core import lookup, tiers
from holdtrue.core.index.places import Filter
from holdtrue.core.index.view import View
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import database
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.records import TYPE_ALIASES, TYPES
from holdtrue.model.text import Strings, as_list, one_line, shorten
from holdtrue.retrieval.recall import answer, cautions, habits, reordering
from holdtrue.retrieval.recall.answer import Framing
from holdtrue.retrieval.recall.brief import RETRIES, brief, note_delivery
from holdtrue.retrieval.recall.brief_text import Brief
from holdtrue.retrieval.recall.budget import BUDGETS, Selected, fit
from holdtrue.retrieval.recall.finder import Finder, Found, Query
from holdtrue.retrieval.recall.packet import Packet, Time
from holdtrue.retrieval.recall.report import total_chars
from holdtrue.retrieval.recall.signals import Hit

if TYPE_CHECKING:
    from holdtrue.retrieval.recall.conversations import Conversations
    from holdtrue.retrieval.recall.meaning import Meaning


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
    request = Query(
        query=limits.check_text("query", query or ""),
        budget=BUDGETS[one_of("budget", budget or "small", tuple(BUDGETS))],
        wanted=Filter(
            tuple(tag.removeprefix("#") for tag in limits.check_list("tags", as_list(tags))), _type(memory_type)
        ),
        as_of=dates.argument("as_of", as_of)[:10],
        limit=_at_least("limit", limit, 1),
        spread=1 if spread is None else _at_least("spread", spread, 0) or 0,
        session=session or "",
    )
    store = store.at(project)
    asks = request.query.strip() or id or request.as_of or request.wanted != Filter()
    if mode and one_of("mode", mode, ("brief", "conversations")) == "conversations":
        return _in_conversations(store, request, id)
    if mode or not asks:
        if request.as_of:
            raise HoldtrueError("bad_mode", "The brief is always today's.", "Leave out `mode` to list what held then.")
        result: Packet | Brief = brief(store)
        return result
    view = store.refresh()
    if id:
        return _by_id(store, view, request, id)
    found, marks = _checked(store, request, find(store, view, request))
    reason = "" if found.question else "newest first"
    selected = _selected(store, found, marks, reason)
    wanted = found.question.terms if found.question else ()
    said = Framing(request.budget, found.total, _time(found), found.close_call, _notices(store, view, request, found))
    packet, size = fit(selected, wanted, request.budget, said.assemble, full=full)
    given = found.hits[: len(packet.context_packet)]
    good = [hit.id for hit in given if found.question and hit.via == "direct" and hit.kept][:4]
    primes = habits.session_key(session) if session else None
    note_delivery(store, "recall", [hit.id for hit in given], size, good=good or None, primes=primes)
    return packet


def _notices(session: Session, view: View, request: Query, found: Found) -> tuple[str, ...]:
    """Why an answer may exist although it is not among the hits."""
    if not found.question or (found.hits and next(session.journal.bucket("proposals"), None) is None):
        return ()
    from holdtrue.retrieval.recall import absent

    proposed = absent.waiting_proposals(session, view, request.query)
    return tuple(filter(None, (proposed, *(() if found.hits else absent.reasons(session, view)))))


def find(session: Session, view: View, request: Query) -> Found:
    """The hits for a request, from files as they are now: a large store is not swept whole before each recall."""
    for _ in range(RETRIES):
        meaning = _meaning(session) if request.query.strip() else None
        finder = Finder(session.catalog, session.journal, view, habits.Habits(str(session.home)), meaning)
        with database.reading(session.catalog.db):
            found = finder.find(request)
        if not session.library.recheck(hit.entry for hit in found.hits):
            break
    return found


def _meaning(session: Session) -> "Meaning | None":
    if not (space := tiers.space(session)):
        return None
    from holdtrue.retrieval.recall.meaning import Meaning  # late, since it loads the models' runtime

    return Meaning(space, tiers.reranker(session), session.audience.member)


def _in_conversations(session: Session, request: Query, id: str | None) -> "Conversations":
    from holdtrue.retrieval.recall.conversations import search_conversations

    if id or request.as_of or request.wanted != Filter():
        raise HoldtrueError("bad_mode", "Conversations are found by their words alone.", "Give only a `query`.")
    return search_conversations(session, request.query, request.budget, request.limit)


def _by_id(session: Session, view: View, request: Query, id: str) -> Packet:
    everything = view.of("memory", "page", "line", "source", "instruction").with_retired().with_quarantined()
    entry = lookup.find(session, limits.check_text("id", id), everything) or lookup.require(session, id)
    finder = Finder(session.catalog, session.journal, view, habits.Habits(str(session.home)), None)
    found, marks = _checked(session, request, finder.fetch(request, entry))
    selected = _selected(session, found, marks, "asked for by id")
    packet = Framing(request.budget, found.total, _time(found)).assemble(selected)
    note_delivery(
        session, "recall", [hit.id for hit in found.hits if hit.entry.trust != "quarantined"], total_chars(packet)
    )
    return packet


def _checked(session: Session, request: Query, found: Found) -> tuple[Found, dict[str, Marks]]:
    """The hits in their final order, with the other side of any dispute, and what the code says of each."""
    found, marks = reordering.checked(session, request, reordering.with_both_sides(found))
    return reordering.with_both_sides(found) if any(hit.disputed for hit in found.hits) else found, marks


def _selected(session: Session, found: Found, marks: dict[str, Marks], reason: str) -> list[Selected]:
    """Each hit as an item and a reference, marked by what the code says of it."""
    time = found.time
    waiting = {} if time.is_past else cautions.waiting(session, time.view, [hit.entry for hit in found.hits])
    return [
        answer.select(
            time, _screened(hit), found.question, reason, marks.get(hit.id), waiting.get(hit.id), session.journal
        )
        for hit in found.hits
    ]


def _screened(hit: Hit) -> Hit:
    """A raw file is kept as it was dropped, so its text meets the secret gate on the way out."""
    if hit.entry.record.kind != "source":
        return hit
    from holdtrue.core.store.secrets import Redactor

    return replace(hit, entry=replace(hit.entry, record=Redactor().record(hit.entry.record)))


def _time(found: Found) -> Time | None:
    if not (period := found.period):
        return None
    no_history = any(hit.id in found.time.guessed for hit in found.hits)
    note = "This machine has no history of then: the files' dates and present words were used." if no_history else ""
    return Time(
        phrase=shorten(one_line(period.phrase), 60),
        as_of=period.end if period.moment else "",
        start="" if period.moment else period.start,
        end="" if period.moment else period.end,
        fell_back=found.fell_back or None,
        no_history=no_history or None,
        note="Nothing good is on record for that time, so this answers for the present." if found.fell_back else note,
    )


def _type(given: str | None) -> str:
    type = one_of("memory_type", given, (*TYPES, *TYPE_ALIASES, "line")) if given else ""
    return TYPE_ALIASES[type][0] if type in TYPE_ALIASES else type


def _at_least(name: str, value: int | None, least: int) -> int | None:
    if value is not None and value < least:
        raise HoldtrueError(f"bad_{name}", f"The {name} is {value}.", f"Make it {least} or more, or leave it out.")
    return value
