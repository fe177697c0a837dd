"""Looking through the store by eye: lists, and a search that goes on past what recall would give."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import field, replace
from itertools import chain, islice

from holdtrue.core import lookup
from holdtrue.core.index import browse
from holdtrue.core.index.names import Resolver
from holdtrue.core.index.places import Filter
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Folder, Session, operation
from holdtrue.english.time_phrases import Period
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.records import TYPES
from holdtrue.model.result import ALWAYS, Frozen, Result
from holdtrue.model.text import Strings, as_list, fold
from holdtrue.retrieval.recall.budget import BUDGETS
from holdtrue.retrieval.recall.finder import Query, find
from holdtrue.retrieval.recall.packet import Item, Packet, Time
from holdtrue.retrieval.recall.periods import Past, Present
from holdtrue.retrieval.recall.question import EVERYDAY
from holdtrue.retrieval.recall.recall import recall

_TAGS = 40

PAGE_SIZE = 25
_COMPLETIONS = 6  # tried against the other words


class ListedMemory(Result, kw_only=True):
    id: str
    title: str
    type: str
    project: str  # its name, or "" for what applies everywhere
    visibility: str
    tags: tuple[str, ...]
    state: str
    updated_at: str


class Listing(Result):
    items: tuple[ListedMemory, ...] = field(metadata=ALWAYS)
    has_more: bool = False


@operation
def list_memories(
    session: Session,
    *,
    type: str | None = None,
    tags: Strings = None,
    archived: bool = False,
    all_projects: bool = False,
    limit: int = 50,
    offset: int = 0,
    project: Folder | None = None,
) -> Listing:
    """The memories that apply here, newest first; outside a project, all. `archived` lists what has left recall."""
    if limit < 1 or offset < 0:
        raise HoldtrueError("bad_limit", "The limit is under 1, or the offset under 0.", "Correct it, or leave it out.")
    type = one_of("type", type, (*TYPES, "page")) if type else ""
    view = session.at(project).refresh().of("page" if type == "page" else "memory")
    view = view.only_here() if view.project and not all_projects else view
    wanted = Filter(tuple(tag.removeprefix("#") for tag in as_list(tags)), "" if type == "page" else type)
    shown = view.with_retired() if archived else view
    found = browse.newest(session.catalog, shown, wanted, offset, limit + 1, only_retired=archived)
    return Listing(tuple(_listed(view, entry) for entry in found[:limit]), len(found) > limit)


def _listed(view: View, entry: Entry) -> ListedMemory:
    record = entry.record
    return ListedMemory(
        id=record.id,
        title=record.name,
        type=record.type or record.kind,
        project=record.project.partition("@")[0],
        visibility=record.visibility,
        tags=record.tags,
        state=view.state(entry),
        updated_at=record.updated_at,
    )


@operation
def common_tags(session: Session) -> list[str]:
    return browse.common_tags(session.catalog, session.view().of("memory", "page"), _TAGS)


@operation
def passage(session: Session, id: str) -> Entry | None:
    """A line, or a part of a raw or instruction file: recall finds them, but they have no file of their own."""
    return session.catalog.get(session.refresh().of("source", "line", "instruction"), id)


@operation
def destinations(session: Session, entry: Entry) -> Callable[[str], str]:
    """Gives the id that a link in a record's text leads to, or "" if it leads nowhere."""
    resolver = Resolver(session.catalog, session.view())
    origin = resolver.node(entry.row)

    def destination(target: str) -> str:
        node = origin and resolver.named(target, origin)
        return resolver.current(node).id if node else ""

    return destination


def version(session: Session) -> object:
    """Differs whenever anything that a reader sees may have: by a write here or in any other process."""
    view = session.view()
    return view, browse.generation(session.catalog.db), browse.generation(session.journal.db)


class Results(Frozen, kw_only=True):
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
