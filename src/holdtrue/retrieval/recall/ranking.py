"""From a question to ranked hits: gather candidates cheaply, score them, read the best, and judge how sure each is."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from holdtrue.core.index import places, search
from holdtrue.core.index.places import SLOT_MASK, Filter, Placed
from holdtrue.core.index.view import View
from holdtrue.english.time_phrases import Period
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.retrieval.recall import question, signals
from holdtrue.retrieval.recall.periods import Present
from holdtrue.retrieval.recall.question import Question
from holdtrue.retrieval.recall.signals import Hit, Matches, Scored, Tier, Wording

if TYPE_CHECKING:
    from holdtrue.retrieval.recall.meaning import Meaning, Nearness

_SEEDS = 20  # candidates from words, and as many from meaning
_SEEDS_WITH_NEIGHBOURS = 14
_READ = 9
_SIFTED = 1_000  # places looked through for those of a period
_RERANKED = 20
_FILTERED_ALLOWANCE = 30_000  # a filter may pass over most of what the rarest words find

_STRONG_LEXICAL, _STRONG_SEMANTIC, MODERATE = 0.76, 0.79, 0.3  # chances
_CLOSE_CALL = 1.6  # a gap in score, under which the second hit is a fifth as likely as the first or more
# A hit is worth giving when it explains this much of the question, or is this near in meaning.
_ENOUGH_WORDS, _ENOUGH_MEANING = 0.25, 0.3
_ENOUGH_FOR_MICRO = 0.22  # one line that is labelled weak costs little, so a guess by meaning may be fainter
_PLAINLY_NEAR, _CLEAR_LEAD = 0.38, 0.6  # a cosine, and a share of all the hits' likelihood
_WHOLE = 0.9  # one of many hits that each have the whole question is no likelier for it, yet is not weak
_FAR_BEHIND = 4.0
_TAIL_GAP = 2.5  # past this gap in score, a hit must answer a part of the question that no better one does


class Ranker(Frozen):
    time: Present
    wanted: Filter
    period: Period | None = None  # what was captured in it is favoured
    meaning: Meaning | None = None
    primed: Collection[str] = ()

    def rank(self, text: str, count: int) -> tuple[Question, list[Hit]]:
        """At least the best `count` hits, where there are so many, each judged."""
        asked = question.read(self.time.catalog.db, self.time.view.audience.member, text, self.time.earlier_words())
        near = self.meaning.near(asked.subject) if self.meaning else None
        reranks = bool(near and self.meaning and self.meaning.reranker)
        scale = signals.RERANKED if reranks else signals.SEMANTIC if near else signals.LEXICAL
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
        _judge(asked, hits, self.time.view, semantic=near is not None)
        return asked, hits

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

    def _score(self, asked: Question, gathered: list[Placed], near: Nearness | None, scale: Tier) -> list[Scored]:
        spots = [placed.place for placed in gathered]
        matches = Matches(asked, spots)
        meanings = near.signals(spots) if near else {}
        candidates = []
        for placed in gathered:
            candidate = Scored(placed.place, placed.row, matches.masks.get(placed.place, 0))
            values = matches.signals(placed) | meanings.get(placed.place, {})
            if self.period and not self.period.moment:
                values |= signals.of_a_period(self.period, placed.captured)
            candidate.add(values, scale.at(placed.place))
            if self._is_elsewhere(placed):
                candidate.add({"elsewhere": 1.0}, signals.NUDGES)
            candidates.append(candidate)
        _level(candidates, scale)
        return sorted(candidates, key=lambda candidate: -candidate.score)

    def _is_elsewhere(self, placed: Placed) -> bool:
        here = self.time.view.project
        return here is not None and placed.project not in here.keys and placed.project not in ("", here.name)

    def _read(self, asked: Question, candidates: list[Scored], count: int, scale: Tier) -> list[Hit]:
        wording = Wording(asked)
        hits: dict[str, Hit] = {}
        for start in range(0, len(candidates), count):
            batch = {candidate.row: candidate for candidate in candidates[start : start + count]}
            for entry in self.time.catalog.first(self.time.view.with_retired(), list(batch), count):
                resolved = self.time.resolve(entry)
                if not resolved or not self.wanted.admits(resolved[0].record):
                    continue
                hit = Hit(*resolved, candidate=batch[entry.row])
                record, inherited = hit.entry.record, hit.via != "direct"
                values = wording.signals(entry.record if inherited else record, hit.candidate.matched)
                hit.candidate.add(values, scale.at(hit.candidate.place))
                nudges = {
                    "document": _is_a_document(record),
                    "inherited": inherited,
                    "unreviewed": record.unreviewed,
                    "primed": hit.id in self.primed,
                }
                hit.candidate.add({name: 1.0 for name, applies in nudges.items() if applies}, signals.NUDGES)
                hits[hit.id] = _better(hits[hit.id], hit) if hit.id in hits else hit
            if len(hits) >= count:
                break
        return list(hits.values())


def _is_a_document(record: Record) -> bool:
    """It covers many things, so it is near many questions. A memory was saved because it settles one."""
    return record.kind in ("page", "source") or (record.type == "note" and bool(record.source) and not record.thread)


def _level(candidates: list[Scored], scale: Tier) -> None:
    """Threads are ranked among themselves with their neighbours' help, but compete with memories on their own words."""
    threaded = [candidate for candidate in candidates if candidate.place & SLOT_MASK]
    if 0 < len(threaded) < len(candidates):

        def gain(candidate: Scored) -> float:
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


def _judge(question: Question, hits: Sequence[Hit], view: View, *, semantic: bool) -> None:
    """Set each hit's chance and confidence, and whether it is kept when no `limit` was given. The best comes first."""
    scale = signals.SEMANTIC_CHANCE if semantic else signals.LEXICAL_CHANCE
    strong = _STRONG_SEMANTIC if semantic else _STRONG_LEXICAL
    gaps = [hits[0].candidate.score - hit.candidate.score for hit in hits]
    total = sum(math.exp(-gap) for gap in gaps)
    names = sum(word.name for word in question.unknown)
    unknown_names = names / (names + len(question.authors) + sum(word.name for word in question.words) or 1)
    bar = 1 + 1.5 * unknown_names  # a name that no record has suggests a question about something else
    answered = 0
    for hit, gap in zip(hits, gaps, strict=True):
        facts = {
            "bias": 1.0,
            "gap": gap - _favour(hits[0], hit),
            "share": math.exp(-gap) / total,
            "explained": hit.signal("coverage") + (hit.signal("before") + hit.signal("after")) / 2,
            "named": hit.signal("named"),
            "meaning": hit.signal("meaning"),
            "unknown_names": unknown_names,
        }
        hit.chance = 1 / (1 + math.exp(-sum([weight * facts[name] for name, weight in scale.items()])))
        fresh = question.share(hit.candidate.matched & ~answered)
        hit.kept = _is_worth_giving(facts, fresh, bar) and not (semantic and _is_outclassed(facts, hits[0]))
        hit.worth_a_line = facts["meaning"] >= _ENOUGH_FOR_MICRO * math.sqrt(bar)
        answered |= hit.candidate.matched if hit.kept else 0
        doubted = not hit.candidate.matched or hit.entry.record.unreviewed or not view.applies_here(hit.entry)
        if hit.kept and (hit.chance >= MODERATE or facts["explained"] >= _WHOLE):
            hit.confidence = "strong" if hit.chance >= strong and not doubted else "moderate"
    if any(hit.kept for hit in hits):  # then the packet isn't empty anyway, and should hold what a `micro` one does
        for hit in for_micro(hits):
            hit.kept = True


def for_micro(hits: Sequence[Hit]) -> list[Hit]:
    """The best of the judged hits, and the second too when the call is close."""
    best = [hit for hit in hits if hit.kept or hit.worth_a_line][:2]
    return best if len(best) > 1 and best[0].candidate.score - best[1].candidate.score < _CLOSE_CALL else best[:1]


def _favour(best: Hit, hit: Hit) -> float:
    """The part of the best hit's lead that orders the two, and says nothing against the other.

    A period favours what it captured, yet covers all that held in it. A memory comes first, yet a document may answer.
    """
    by_period = signals.LEXICAL.alone["in_period"] * (best.signal("in_period") > hit.signal("in_period"))
    return by_period - signals.NUDGES["document"] * (hit.signal("document") > best.signal("document"))


def _is_worth_giving(facts: dict[str, float], fresh: float, bar: float) -> bool:
    stands_out = facts["meaning"] >= _PLAINLY_NEAR and facts["share"] >= _CLEAR_LEAD  # even if SSL is TLS on record
    if stands_out or (facts["named"] and fresh):
        return True
    enough = facts["explained"] >= _ENOUGH_WORDS * bar or facts["meaning"] >= _ENOUGH_MEANING * bar
    return enough and (facts["gap"] <= _TAIL_GAP or fresh >= _ENOUGH_WORDS)


def _is_outclassed(facts: dict[str, float], best: Hit) -> bool:
    """With the model, a hit far behind shares its words by chance. Nor is a guess needed beside a word-for-word hit."""
    is_a_guess = facts["explained"] < _ENOUGH_WORDS
    best_is_exact = bool(best.signal("named")) or best.signal("coverage") >= _WHOLE
    return not facts["named"] and (facts["gap"] > _FAR_BEHIND or (is_a_guess and best_is_exact))
