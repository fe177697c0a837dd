"""A request's hits: reading its time, ranking or listing, then following associations."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from holdtrue.core.index import graph, places
from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.places import Filter
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store.journal import Journal
from holdtrue.model.result import frozen
from holdtrue.retrieval.recall import periods
from holdtrue.retrieval.recall.budget import SMALLEST_ITEM, Budget
from holdtrue.retrieval.recall.habits import Habits
from holdtrue.retrieval.recall.periods import Past, Period, Present
from holdtrue.retrieval.recall.question import EVERYDAY, TYPE_WORDS, Question
from holdtrue.retrieval.recall.ranking import MODERATE, Ranker, for_micro
from holdtrue.retrieval.recall.signals import Hit, Scored

if TYPE_CHECKING:
    from holdtrue.retrieval.recall.meaning import Meaning

_LISTED = 20
_LISTING_LOOKS_AT = 5_000  # records, to find those that held at a past time

MAX_SPREAD = 3
_SEEDS = 3  # the best hits, from which association starts
_EACH = 3  # associates for each step of `spread`
_FADING = 0.5  # of a chance, with each step


@frozen(kw_only=True)
class Query:
    query: str
    budget: Budget
    wanted: Filter
    as_of: str = ""
    limit: int | None = None
    spread: int = 1
    session: str = ""

    @property
    def most(self) -> int:
        """No more than this many could fit."""
        return self.budget.cap // SMALLEST_ITEM


@frozen
class Found:
    hits: list[Hit]  # those to give, the best first
    total: int  # with the good ones that there was no place for
    time: Present
    period: Period | None
    question: Question | None = None  # None for a listing
    ranked: tuple[Hit, ...] = ()  # every direct hit that was judged
    close_call: bool = False
    fell_back: bool = False


@frozen
class Finder:
    catalog: Catalog
    journal: Journal
    view: View
    habits: Habits
    meaning: Meaning | None

    def find(self, request: Query) -> Found:
        period, text = periods.read(request.query, self.view.today)
        if request.as_of:
            period = Period(request.as_of, request.as_of, moment=True)
        time = self._time(request, period)
        if wanted := _listing(text, request.wanted, period):
            found = self._list(request, time, wanted, period)
        else:
            found = self._rank(request, time, text, period)
        if not period or not period.phrase or any(hit.confidence != "weak" for hit in found.hits):
            return found
        if not found.question:  # an empty listing is an answer
            return found
        # "The trip in March" may have been written down in April.
        present = self._rank(request, self._time(request, None), text, period)
        better = any(hit.confidence != "weak" for hit in present.hits) or _lead(present) >= _lead(found)
        return replace(present, fell_back=True) if better else found

    def fetch(self, request: Query, entry: Entry) -> Found:
        """One record in whatever state, or with `as_of` as it stood then."""
        period = Period(request.as_of, request.as_of, moment=True) if request.as_of else None
        time = self._time(request, period)
        then = time.version(entry) if time.is_past and entry.trust != "quarantined" else entry
        hits = [self._unranked(then)] if then else []
        return Found(hits, len(hits), time, period)

    def _unranked(self, entry: Entry) -> Hit:
        sure = self.view.applies_here(entry) and not entry.record.unreviewed
        return Hit(entry, Scored(0, entry.row), confidence="strong" if sure else "moderate")

    def _time(self, request: Query, period: Period | None) -> Present:
        everything = self.view.of("memory", "line", "page", "source", "instruction")
        view = self.view if period or request.wanted.type else everything
        if request.wanted.type == "line":
            view = view.of("line")
        if period and (period.end < view.today or (period.end > view.today and not period.phrase)):
            return Past(self.catalog, view, self.journal, period)
        return Present(self.catalog, view)

    def _list(self, request: Query, time: Present, wanted: Filter, period: Period | None) -> Found:
        count = min(request.limit or _LISTED, request.most)
        if period:
            wanted = replace(wanted, captured=("" if period.moment else period.start, period.end))
        view = time.view.with_retired() if time.is_past else time.view
        for looked_at in (count + 1, _LISTING_LOOKS_AT):
            entries = places.newest(self.catalog, view, wanted, looked_at)
            held = list(islice(filter(None, map(time.version, entries)), count + 1))
            if len(held) > count or len(entries) < looked_at:
                break
        return Found([self._unranked(entry) for entry in held[:count]], len(held), time, period)

    def _rank(self, request: Query, time: Present, text: str, period: Period | None) -> Found:
        in_mind = primed(time, self.habits, request.session) if request.session else ()
        ranker = Ranker(time, request.wanted, period, self.meaning, in_mind)
        count = min(request.limit or request.budget.items, request.most)
        ranking = ranker.rank(text, count + 1)
        good = [hit for hit in ranking.hits if hit.kept]
        found = Found(good, len(good), time, period, ranking.question, tuple(ranking.hits))
        if request.budget.name == "micro" and not request.limit:
            best = for_micro(ranking.hits)
            return replace(found, hits=best, total=max(len(good), len(best)), close_call=len(best) > 1)
        direct = ranking.hits[:count] if request.limit else good[:count]
        hits = list(direct)
        if good and len(good) < count:
            hits = _merged(direct, associates(ranker, self.habits, good, request.spread), count)
        return replace(found, hits=hits, total=max(len(good), len(hits)))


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
    given = {hit.id for hit in direct}
    fresh = [hit for hit in associates if hit.id not in given]
    linked = sum(hit.via not in ("similar", "recalled-together") for hit in fresh)
    while linked and len(direct) + linked > count and not direct[-1].kept and direct[-1].id not in _ids(associates):
        direct = direct[:-1]
    return (direct + fresh)[:count]


def _ids(hits: list[Hit]) -> set[str]:
    return {hit.id for hit in hits}


def _lead(found: Found) -> float:
    return found.ranked[0].candidate.score if found.ranked else float("-inf")


def associates(ranker: Ranker, habits: Habits, direct: Sequence[Hit], spread: int) -> list[Hit]:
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
                    hit = Hit(then, Scored(0, entry.row), via, origin.id, chance)
                    hit.confidence = "moderate" if chance >= MODERATE else "weak"
                    reached.append(hit)
        found += reached
        frontier = reached
    return found


def primed(time: Present, habits: Habits, session: str) -> set[str]:
    """What a session recalled lately, and what that links to. Priming lifts a match; it never makes one."""
    ids = habits.primed(session)[:8]
    entries = filter(None, (time.catalog.get(time.view, id) for id in ids))
    return {*ids, *(link.entry.record.id for e in entries for link in graph.neighbours(time.catalog, time.view, e))}


def _leads(ranker: Ranker, habits: Habits, origin: Hit, *, best: bool) -> Iterator[tuple[Entry, str]]:
    catalog = ranker.time.catalog
    view = ranker.time.view.with_retired() if ranker.time.is_past else ranker.time.view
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
