"""A request's hits: reading its time, ranking or listing, then following associations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from holdtrue.core import lookup, tiers
from holdtrue.core.index import graph, places
from holdtrue.core.index.places import Filter
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import database
from holdtrue.english import time_phrases
from holdtrue.english.time_phrases import Period
from holdtrue.model.records import Kind
from holdtrue.model.result import Frozen
from holdtrue.retrieval.recall.budget import SMALLEST_ITEM, Budget
from holdtrue.retrieval.recall.habits import Habits
from holdtrue.retrieval.recall.periods import Past, Present
from holdtrue.retrieval.recall.question import EVERYDAY, TYPE_WORDS, Question
from holdtrue.retrieval.recall.ranking import MODERATE, Ranker, for_micro
from holdtrue.retrieval.recall.report import RETRIES
from holdtrue.retrieval.recall.signals import Confidence, Hit

if TYPE_CHECKING:
    from holdtrue.retrieval.recall.meaning import Meaning

_LISTED = 20
_KINDS: tuple[Kind, ...] = ("memory", "line", "page", "source", "instruction")
_LISTING_LOOKS_AT = 5_000  # records, to find those that held at a past time

MAX_SPREAD = 3
_SEEDS = 3  # the best hits, from which association starts
_EACH = 3  # associates for each step of `spread`
_FADING = 0.5  # of a chance, with each step


class Query(Frozen, kw_only=True):
    query: str
    budget: Budget
    wanted: Filter = Filter()
    as_of: str = ""
    limit: int | None = None
    spread: int = 1
    session: str = ""

    @property
    def most(self) -> int:
        """No more than this many could fit."""
        return self.budget.cap // SMALLEST_ITEM

    @property
    def moment(self) -> Period | None:
        return Period(self.as_of, self.as_of, moment=True) if self.as_of else None


class Found(Frozen):
    hits: list[Hit]  # those to give, the best first
    total: int  # with the good ones that there was no place for
    time: Present
    period: Period | None
    question: Question | None = None  # None for a listing
    ranked: tuple[Hit, ...] = ()  # every direct hit that was judged
    close_call: bool = False
    fell_back: bool = False

    @property
    def has_a_good_hit(self) -> bool:
        return any(hit.confidence != "weak" for hit in self.hits)

    @property
    def lead(self) -> float:
        return self.ranked[0].candidate.score if self.ranked else float("-inf")


def find(session: Session, view: View, request: Query) -> Found:
    """The hits for a request, from files as they are now: a large store is not swept whole before each recall."""
    for _ in range(RETRIES):
        meaning = _meaning(session) if request.query.strip() else None
        with database.reading(session.catalog.db):
            found = _find(session, view, request, meaning)
        if not session.library.recheck(hit.entry for hit in found.hits):
            break
    return found


def fetch(session: Session, view: View, request: Query, entry: Entry) -> Found:
    """One record in whatever state, or with `as_of` as it stood then."""
    time = _time(session, view, request, request.moment)
    then = time.version(entry) if time.is_past and entry.trust != "quarantined" else entry
    hits = [_unranked(view, then)] if then else []
    return Found(hits, len(hits), time, request.moment)


def any_record(session: Session, view: View, id: str) -> Entry:
    """Of any kind that recall gives, and in any state."""
    return lookup.find(session, id, view.of(*_KINDS).with_retired().with_quarantined()) or lookup.require(session, id)


def _meaning(session: Session) -> Meaning | None:
    if not (space := tiers.space(session)):
        return None
    from holdtrue.retrieval.recall.meaning import Meaning  # it needs the extra `semantic`

    return Meaning(space, tiers.reranker(session), session.audience.member)


def _find(session: Session, view: View, request: Query, meaning: Meaning | None) -> Found:
    period, text = time_phrases.read(request.query, view.today)
    period = request.moment or period
    time, habits = _time(session, view, request, period), Habits(str(session.home))
    if wanted := _listing(text, request.wanted, period):
        return _list(request, time, wanted, period)
    found = _rank(request, Ranker(time, request.wanted, period, meaning), habits, text)
    if not (period and period.phrase) or found.has_a_good_hit:
        return found
    # "The trip in March" may have been written down in April.
    present = _rank(request, Ranker(_time(session, view, request, None), request.wanted, period, meaning), habits, text)
    return replace(present, fell_back=True) if present.has_a_good_hit or present.lead >= found.lead else found


def _time(session: Session, view: View, request: Query, period: Period | None) -> Present:
    if request.wanted.type == "line":
        view = view.of("line")
    elif not (period or request.wanted.type):
        view = view.of(*_KINDS)
    if period and (period.end < view.today or (period.end > view.today and not period.phrase)):
        return Past(session.catalog, view, session.journal, period)
    return Present(session.catalog, view)


def _unranked(view: View, entry: Entry) -> Hit:
    return Hit(entry, confidence="strong" if view.applies_here(entry) and not entry.record.unreviewed else "moderate")


def _list(request: Query, time: Present, wanted: Filter, period: Period | None) -> Found:
    count = min(request.limit or _LISTED, request.most)
    if period:
        wanted = replace(wanted, captured=("" if period.moment else period.start, period.end))
    for looked_at in (count + 1, _LISTING_LOOKS_AT):
        entries = places.newest(time.catalog, time.searched, wanted, looked_at)
        held = list(islice(filter(None, map(time.version, entries)), count + 1))
        if len(held) > count or len(entries) < looked_at:
            break
    return Found([_unranked(time.view, entry) for entry in held[:count]], len(held), time, period)


def _rank(request: Query, ranker: Ranker, habits: Habits, text: str) -> Found:
    time, count = ranker.time, min(request.limit or request.budget.items, request.most)
    if request.session:  # what it recalled lately, and what that links to. Priming lifts a match; it never makes one
        ids = habits.primed(request.session)[:8]
        entries = time.catalog.with_ids(time.view, ids)
        linked = (link.entry.record.id for e in entries for link in graph.neighbours(time.catalog, time.view, e))
        ranker = replace(ranker, primed={*ids, *linked})
    question, ranked = ranker.rank(text, count + 1)
    good = [hit for hit in ranked if hit.kept]
    is_micro = request.budget.name == "micro" and not request.limit
    hits = for_micro(ranked) if is_micro else (ranked if request.limit else good)[:count]
    if not is_micro and 0 < len(good) < count:
        hits = _merged(hits, _associates(ranker, habits, good, request.spread), count)
    close_call = is_micro and len(hits) > 1
    return Found(hits, max(len(good), len(hits)), time, ranker.period, question, tuple(ranked), close_call)


def _listing(text: str, wanted: Filter, period: Period | None) -> Filter | None:
    """The filter to list by, when the text names no subject: "what did we decide this week?"."""
    if not text.strip():
        return wanted
    words = [term for term in terms(text[:2_000]) if term not in EVERYDAY]
    if not all(word in TYPE_WORDS for word in words):
        return None
    type = next(filter(None, map(TYPE_WORDS.get, words)), "")
    return replace(wanted, type=wanted.type or type) if period and period.phrase else None


def _merged(direct: list[Hit], associates: list[Hit], count: int) -> list[Hit]:
    """Associates come after the direct hits. Only what is linked may take the place of a hit in the weak tail."""
    given, reached = {hit.id for hit in direct}, {hit.id for hit in associates}
    fresh = [hit for hit in associates if hit.id not in given]
    linked = sum(hit.via not in ("similar", "recalled-together") for hit in fresh)
    while linked and len(direct) + linked > count and not direct[-1].kept and direct[-1].id not in reached:
        direct = direct[:-1]
    return (direct + fresh)[:count]


def _associates(ranker: Ranker, habits: Habits, direct: Sequence[Hit], spread: int) -> list[Hit]:
    """Records within `spread` steps of the good direct hits, the nearest first."""
    seen = {hit.id for hit in direct}
    found: list[Hit] = []
    frontier = [hit for hit in direct[:_SEEDS] if hit.confidence != "weak"] or list(direct[:1])
    for _ in range(min(spread, MAX_SPREAD)):
        reached: list[Hit] = []
        for origin in frontier:
            for entry, via in _leads(ranker, habits, origin, best=origin is direct[0]):
                if len(reached) == _EACH:
                    break
                then = ranker.time.version(entry)
                if then and entry.record.id not in seen and ranker.wanted.admits(then.record):
                    seen.add(entry.record.id)
                    chance = origin.chance * _FADING
                    confidence: Confidence = "moderate" if chance >= MODERATE else "weak"
                    reached.append(Hit(then, via, origin.id, chance=chance, confidence=confidence))
        found += reached
        frontier = reached
    return found


def _leads(ranker: Ranker, habits: Habits, origin: Hit, *, best: bool) -> Iterator[tuple[Entry, str]]:
    catalog, view = ranker.time.catalog, ranker.time.searched
    for link in graph.neighbours(catalog, view, origin.entry, 2 * _EACH):
        yield link.entry, link.rel
    if not best or origin.confidence == "weak":  # guesses start only from the best hit, and only if it is good
        return
    if ranker.meaning and (place := places.place_of(catalog.db, origin.entry.row)):
        alike = places.first(catalog, view.only_here(), ranker.wanted, ranker.meaning.alike(place, 4), 2)
        for entry in catalog.first(view, [placed.row for placed in alike], 2):
            yield entry, "similar"
    for id in habits.companions(origin.id):
        if companion := catalog.get(view, id):
            yield companion, "recalled-together"
