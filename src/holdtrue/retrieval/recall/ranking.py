"""From a question to ranked hits: gather candidates cheaply, score them, and read only the best."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from holdtrue.core.index import places, search
from holdtrue.core.index.places import SLOT_MASK, Filter, Placed
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.retrieval.recall import confidence, lexical, question, weights
from holdtrue.retrieval.recall.past import Present
from holdtrue.retrieval.recall.period import Period
from holdtrue.retrieval.recall.question import Question
from holdtrue.retrieval.recall.signals import Candidate, Hit
from holdtrue.retrieval.recall.weights import Tier

if TYPE_CHECKING:
    from holdtrue.retrieval.recall.meaning import Meaning, Nearness

_SEEDS = 20  # candidates from words, and as many from meaning
_SEEDS_WITH_NEIGHBOURS = 14
_READ = 9
_SIFTED = 1_000  # places looked through for those of a period
_RERANKED = 20
_FILTERED_ALLOWANCE = 30_000  # a filter may pass over most of what the rarest words find


@frozen
class Ranking:
    question: Question
    hits: list[Hit]


@frozen
class Ranker:
    time: Present
    wanted: Filter
    period: Period | None = None  # what was captured in it is favoured
    meaning: Meaning | None = None
    primed: Collection[str] = ()

    def rank(self, text: str, count: int) -> Ranking:
        """At least the best `count` hits, where there are so many, each judged."""
        asked = question.read(self.time.catalog.db, self.time.view.audience.member, text, self.time.earlier_words())
        near = self.meaning.near(asked.subject) if self.meaning else None
        reranks = bool(near and self.meaning and self.meaning.reranker)
        scale = weights.RERANKED if reranks else weights.SEMANTIC if near else weights.LEXICAL
        count = max(count, _RERANKED if reranks else _READ)
        for breadth in (1, 8, 64):  # wider only when most of the best have been retired
            seeds = breadth * max(_SEEDS, 2 * count)
            candidates = self._score(asked, self._gather(asked, near, seeds), near, scale)
            hits = self._read(asked, candidates, count, scale)
            if len(hits) >= count or len(candidates) < seeds:
                break
        if reranks and self.meaning:
            self.meaning.rerank(text, hits, _RERANKED, scale)
        hits.sort(key=lambda hit: (hit.candidate.score, hit.entry.record.updated_at, hit.id), reverse=True)
        confidence.judge(asked, hits, self.time.view, semantic=near is not None)
        return Ranking(asked, hits)

    def _gather(self, asked: Question, near: Nearness | None, seeds: int) -> list[Placed]:
        catalog, view = self.time.catalog, self.time.view.with_retired()
        narrow = self.wanted != Filter() or seeds > 4 * _SEEDS
        allowance = _FILTERED_ALLOWANCE if narrow else search.ALLOWANCE
        scores = search.accumulate([(word.weight, word.found) for word in asked.words], allowance)
        past = self.period if self.time.is_past else None
        wanted = replace(self.wanted, captured=("", past.end)) if past else self.wanted
        found: dict[int, Placed] = {}
        beside: list[int] = []
        for order in (search.ranked(scores), near.ranked if near else []):
            best = places.first(catalog, view, wanted, order[:_SIFTED] if past and not narrow else order, seeds)
            # A match that came later may lead back to what it replaced.
            favoured = places.first(catalog, view, self.wanted, order, _READ) if past else []
            is_crowded = len(best) == seeds and sum(map(self._is_elsewhere, best)) > seeds - _READ
            if is_crowded:  # by other projects
                favoured += places.first(catalog, view.only_here(), wanted, order[: 20 * seeds], _READ)
            if len(best) == seeds and self.period:
                within = replace(self.wanted, captured=(self.period.start, self.period.end))
                favoured += places.first(catalog, view, within, order[:_SIFTED], _READ)
            found.update((placed.place, placed) for placed in best + favoured)
            threaded = [p.place for p in best[:_SEEDS_WITH_NEIGHBOURS] + favoured if p.place & SLOT_MASK]
            beside += [place + step for place in threaded for step in (1, -1, 2)]
        beside = [place for place in dict.fromkeys(beside) if place not in found]
        return [*found.values(), *places.first(catalog, view, wanted, beside, len(beside))]

    def _score(self, asked: Question, gathered: list[Placed], near: Nearness | None, scale: Tier) -> list[Candidate]:
        spots = [placed.place for placed in gathered]
        matches = lexical.Matches(asked, spots)
        meanings = near.signals(spots) if near else {}
        candidates = []
        for placed in gathered:
            candidate = Candidate(placed.place, placed.row, matches.masks.get(placed.place, 0))
            signals = matches.signals(placed) | meanings.get(placed.place, {})
            if self.period and not self.period.moment:
                signals |= self.period.signals(placed.captured)
            candidate.add(signals, scale.at(placed.place))
            if self._is_elsewhere(placed):
                candidate.add({"elsewhere": 1.0}, weights.NUDGES)
            candidates.append(candidate)
        _level(candidates, scale)
        return sorted(candidates, key=lambda candidate: -candidate.score)

    def _is_elsewhere(self, placed: Placed) -> bool:
        here = self.time.view.project
        return here is not None and placed.project not in here.keys and placed.project not in ("", here.name)

    def _read(self, asked: Question, candidates: list[Candidate], count: int, scale: Tier) -> list[Hit]:
        wording = lexical.Wording(asked)
        hits: dict[str, Hit] = {}
        for start in range(0, len(candidates), count):
            batch = {candidate.row: candidate for candidate in candidates[start : start + count]}
            for entry in self.time.catalog.first(self.time.view.with_retired(), list(batch), count):
                resolved = self.time.resolve(entry)
                if not resolved or not self.wanted.admits(resolved[0].record):
                    continue
                hit = Hit(resolved[0], batch[entry.row], resolved[1])
                record, inherited = hit.entry.record, hit.via != "direct"
                signals = wording.signals(entry.record if inherited else record, hit.candidate.matched)
                hit.candidate.add(signals, scale.at(hit.candidate.place))
                nudges = {
                    "document": _is_a_document(record),
                    "inherited": inherited,
                    "unreviewed": record.unreviewed,
                    "primed": hit.id in self.primed,
                }
                hit.candidate.add({name: 1.0 for name, applies in nudges.items() if applies}, weights.NUDGES)
                hits[hit.id] = _better(hits[hit.id], hit) if hit.id in hits else hit
            if len(hits) >= count:
                break
        return list(hits.values())


def _is_a_document(record: Record) -> bool:
    """It covers many things, so it is near many questions. A memory was saved because it settles one."""
    return record.kind in ("page", "source") or (record.type == "note" and bool(record.source) and not record.thread)


def _level(candidates: list[Candidate], scale: Tier) -> None:
    """Threads are ranked among themselves with their neighbours' help, but compete with memories on their own words."""
    threaded = [candidate for candidate in candidates if candidate.place & SLOT_MASK]
    if 0 < len(threaded) < len(candidates):

        def gain(candidate: Candidate) -> float:
            in_a_thread, alone = scale.in_a_thread, scale.alone
            return sum((in_a_thread.get(name, 0) - alone.get(name, 0)) * v for name, v in candidate.signals.items())

        lead = max(each.score for each in threaded) - max(each.score - gain(each) for each in threaded)
        for candidate in threaded:
            candidate.score -= lead


def _better(one: Hit, other: Hit) -> Hit:
    """Of two ways to one record, the better. It is a direct hit if its own words matched too."""
    best = max(one, other, key=lambda hit: hit.candidate.score)
    if any(hit.via == "direct" and hit.candidate.matched for hit in (one, other)):
        best.via = "direct"
    return best
