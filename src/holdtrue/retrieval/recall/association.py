"""What the direct hits lead to: links, semantic neighbours, and memories often recalled with them."""

from collections.abc import Iterator, Sequence

from holdtrue.core.index import graph, places
from holdtrue.core.index.entry import Entry
from holdtrue.retrieval.recall.confidence import MODERATE
from holdtrue.retrieval.recall.habits import Habits
from holdtrue.retrieval.recall.past import Present
from holdtrue.retrieval.recall.ranking import Ranker
from holdtrue.retrieval.recall.signals import Candidate, Hit

MAX_SPREAD = 3
_SEEDS = 3  # the best hits, from which association starts
_EACH = 3  # associates for each step of `spread`
_FADING = 0.5  # of a chance, with each step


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
                    hit = Hit(then, Candidate(0, entry.row), via, origin.id, chance)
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
