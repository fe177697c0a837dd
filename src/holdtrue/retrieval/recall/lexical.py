"""Signals from words: in a record, in its neighbours, and in its thread."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from holdtrue.core.index.places import FIRST_SLOT, SLOT_BITS, SLOT_MASK, Placed
from holdtrue.core.index.search import GAIN
from holdtrue.core.index.terms import forms, terms, tokens
from holdtrue.model.records import Record
from holdtrue.retrieval.recall.question import Question

_LONG = 60  # terms; up to here a longer text is likelier to hold an answer
_PHRASE_CHARS = 600


class Matches:
    """Where a question's words are, in the runs of some places. All figures are shares of its weight."""

    def __init__(self, question: Question, places: Sequence[int]) -> None:
        self._question = question
        self._gain: dict[int, float] = defaultdict(float)
        self._thread: dict[int, float] = defaultdict(float)
        self._shares = {0: 0.0}
        self.masks: dict[int, int] = defaultdict(int)
        alone = [place for place in places if not place & SLOT_MASK]
        runs = {place >> SLOT_BITS for place in places if place & SLOT_MASK}
        for bit, word in enumerate(question.words):
            share, (found, counts) = word.weight / question.weight, word.found
            last = len(found) - 1
            slots = [at for place in alone if found[at := bisect_left(found, place, 0, last)] == place]
            for run in runs:
                start, end = bisect_left(found, run << SLOT_BITS), bisect_left(found, run + 1 << SLOT_BITS)
                slots += range(start, end)
                self._thread[run] += share * (end - start) / (end - start + 1)
            for at in slots:
                self._gain[found[at]] += share * GAIN[counts[at]]
                self.masks[found[at]] |= 1 << bit

    def signals(self, placed: Placed) -> dict[str, float]:
        place, mask, question = placed.place, self.masks.get, self._question
        own = mask(place, 0)
        signals = {
            "words": self._gain.get(place, 0.0),
            "coverage": self.share(own),
            "says_when": float(question.asks_when and placed.dated),
        }
        if question.authors:
            signals["author"] = float(any(by.count_at(place) for by in question.authors.values()))
        if place & SLOT_MASK:  # a neighbour counts for the words that nothing nearer has
            before, after = mask(place - 1, 0), mask(place + 1, 0)
            signals["thread"] = self._thread.get(place >> SLOT_BITS, 0.0)
            signals["before"] = self.share(before & ~own)
            signals["after"] = self.share(after & ~own & ~before)
            signals["nearby"] = self.share((mask(place - 2, 0) | mask(place + 2, 0)) & ~(own | before | after))
            signals["length"] = math.log(min(placed.length + 1, _LONG) / _LONG)
            signals["asks"] = float(placed.asks)
            signals["answers"] = signals["before"] * placed.replies
            signals["opens"] = float(place & SLOT_MASK == FIRST_SLOT)
            own |= before | after
        signals["together"] = self.share(own) ** 2
        return signals

    def share(self, mask: int) -> float:
        if mask not in self._shares:
            self._shares[mask] = share(self._question, mask)
        return self._shares[mask]


def share(question: Question, mask: int) -> float:
    return sum([word.weight for bit, word in enumerate(question.words) if mask >> bit & 1]) / question.weight


class Wording:
    """Signals that need a record's own text, and so are taken only from the best few."""

    def __init__(self, question: Question) -> None:
        self._terms = question.terms
        self._pairs = set(pairwise(terms(question.text[:_PHRASE_CHARS])))

    def signals(self, record: Record, matched: int) -> dict[str, float]:
        if not matched:
            return {}
        named = any(self._is_named(name) for name in (record.title, record.heading, *record.aliases[:50]) if name)
        pairs = pairwise(terms(f"{record.title} {record.text[:_PHRASE_CHARS]}")) if matched.bit_count() > 1 else ()
        return {"named": float(named), "phrase": len(self._pairs.intersection(pairs)) / (len(self._pairs) or 1)}

    def _is_named(self, name: str) -> bool:
        """Whether the question has every word of a title or an alias."""
        named = False
        for whole, *parts in filter(None, map(forms, tokens(name))):
            if not (named := whole in self._terms or bool(parts and self._terms.issuperset(parts))):
                break
        return named
