"""A person's search: what recall would give an agent, and then, page by page, everything else that matches."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from holdtrue.core import lookup
from holdtrue.core.index import browse
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.index.places import Filter
from holdtrue.core.index.terms import terms
from holdtrue.core.session import Session, operation
from holdtrue.model import dates, limits
from holdtrue.model.errors import one_of
from holdtrue.model.frozen import frozen
from holdtrue.model.records import TYPES
from holdtrue.model.text import fold
from holdtrue.retrieval.recall.budget import BUDGETS
from holdtrue.retrieval.recall.finder import Query
from holdtrue.retrieval.recall.packet import Item, Packet, Time
from holdtrue.retrieval.recall.past import Past, Present
from holdtrue.retrieval.recall.period import Period
from holdtrue.retrieval.recall.recall import find, recall
from holdtrue.retrieval.recall.wording import EVERYDAY

PAGE_SIZE = 25
_COMPLETIONS = 6  # tried against the other words


@frozen(kw_only=True)
class Results:
    query: str  # as it was searched: with its last word completed, and without any #tag
    answers: tuple[Item, ...] = ()  # what an agent would get, on the first page only
    is_answered: bool = False
    others: tuple[Entry, ...] = ()
    has_more: bool = False
    time: Time | None = None


@operation
def search(
    session: Session,
    query: str,
    *,
    type: str = "",
    tags: Sequence[str] = (),
    retired: bool = False,
    private: bool = False,
    as_of: str = "",
    page: int = 1,
) -> Results:
    """With no query, the newest come first. With `retired`, only what was archived or had expired by `as_of`."""
    type = one_of("type", type, (*TYPES, "page")) if type else ""
    view, day = session.refresh().of("memory", "page"), dates.argument("as_of", as_of)[:10]
    query, typed_tags = _without_tags(session, view, limits.check_text("query", query))
    wanted = Filter((*tags, *typed_tags), "" if type == "page" else type)
    view = view.only_in(session.home_tree) if private else view
    view = view.of("page") if type == "page" else view.of("memory") if type else view
    if named := _by_id(session, view.with_retired(), query):
        return Results(query=named.record.id, others=(named,))
    query = _completed(session, view.with_retired() if retired or day else view, query)
    if retired:
        found = _matching(session, view.with_retired(), wanted, terms(query), retired_by=day or view.today)
        return _paged(Results(query=query), found, page)
    if query and private and not day:  # no agent asks for these alone
        return _paged(Results(query=query), _matching(session, view, wanted, terms(query) or [query]), page)
    if query and not private:
        return _asked(session, view, wanted, query, day, page)
    if day:
        time = Past(session.catalog, view, session.journal, Period(day, day, moment=True))
        found = _held(session, time, view, replace(wanted, captured=("", day)), terms(query))
        return _paged(Results(query=query, time=Time(as_of=day)), found, page)
    listed = browse.newest(session.catalog, view, wanted, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1)
    return _paged(Results(query=""), iter(listed), 1)


def _by_id(session: Session, view: View, query: str) -> Entry | None:
    """The record whose id this is, also in the brackets of a brief, or whose id starts with what is no known word."""
    name = query.strip(" []`'\".,")
    if entry := session.catalog.get(view, name) or session.catalog.get(view, name.lower()):
        return entry
    if not name.isalnum() or browse.completions(session.catalog, session.audience.member, fold(name), 1):
        return None
    return session.catalog.get(view, lookup.spelt_out(session.catalog, view, name.lower()))


def _asked(session: Session, view: View, wanted: Filter, query: str, day: str, page: int) -> Results:
    packet = recall(session, query, memory_type=wanted.type, tags=wanted.tags, as_of=day)
    assert isinstance(packet, Packet)
    given = {item.id: item for item in (*packet.pages, *(() if view.kinds == ("page",) else packet.items))}
    answers = tuple(given[ranked.name] for ranked in packet.context_packet if ranked.name in given)
    found = find(session, session.view(), Query(query=query, budget=BUDGETS["small"], wanted=wanted, as_of=day))
    if len(view.kinds) > 1:
        view = found.time.view  # with lines and raw files, as recall reads them
    if found.period and not found.question:  # "what did we decide this week?"
        wanted = replace(wanted, captured=("" if found.period.moment else found.period.start, found.period.end))
    near_misses = (hit.entry for hit in found.ranked if hit.entry.record.kind in view.kinds)
    by_words = _held(session, found.time, view, wanted, (found.question.terms or [query]) if found.question else ())
    results = Results(query=query, answers=answers if page == 1 else (), is_answered=bool(answers), time=packet.time)
    return _paged(results, _once(chain(near_misses, by_words), set(given)), page)


def _held(session: Session, time: Present, view: View, wanted: Filter, words: Collection[str]) -> Iterator[Entry]:
    """The matches that held at the time, in the words they had then."""
    matches = _matching(session, view.with_retired() if time.is_past else view, wanted, words)
    return filter(None, map(time.version, matches))


def _matching(
    session: Session, view: View, wanted: Filter, words: Collection[str], retired_by: str = ""
) -> Iterator[Entry]:
    telling = [word for word in words if word not in EVERYDAY] or words
    for entry in browse.matching(session.catalog, view, wanted, telling, only_retired=bool(retired_by)):
        record = entry.record
        was_archived = record.archived and record.archived_at[:10] <= retired_by
        if not retired_by or was_archived or "" < record.expires_at[:10] < retired_by:
            yield entry


def _once(entries: Iterator[Entry], seen: set[str]) -> Iterator[Entry]:
    for entry in entries:
        if entry.record.id not in seen:
            seen.add(entry.record.id)
            yield entry


def _paged(results: Results, entries: Iterator[Entry], page: int) -> Results:
    listed = tuple(islice(entries, (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1))
    return replace(results, others=listed[:PAGE_SIZE], has_more=len(listed) > PAGE_SIZE)


def _without_tags(session: Session, view: View, query: str) -> tuple[str, list[str]]:
    """A word such as `#ops` is a filter where that tag exists. `#42` or `#include` may be just a word."""
    marked = re.findall(r"(?<!\S)#(\S+)", query)
    tags = [tag for tag in marked if session.catalog.newest(view.with_retired(), 1, tags=[tag])]
    return re.sub(r"(?<!\S)#(\S+)", lambda match: "" if match[1] in tags else match[0], query), tags


def _completed(session: Session, view: View, query: str) -> str:
    """The query with a half-typed last word finished, as the memory that best fits the other words has it."""
    before, _, last = query.rpartition(" ")
    if not last.isalnum() or next(browse.matching(session.catalog, view, Filter(), terms(last) or [last]), None):
        return query.strip()
    candidates = browse.completions(session.catalog, session.audience.member, fold(last), _COMPLETIONS)
    if best := browse.best_with(session.catalog, view, terms(before), candidates):
        term, entry = best
        words = re.findall(rf"(?i)(?<![^\W_]){re.escape(last)}[^\W_]*", f"{entry.record.title} {entry.record.text}")
        return f"{before} {next((word for word in words if term in terms(word)), term)}".strip()
    return query.strip()
