"""What is known of each candidate, and the score that it adds up to, which is the weighted sum of these signals:

words, coverage    BM25, and the share of the query that the record has; a title or alias counts double
phrase, named      word pairs in the query's order; the query has all of a title or an alias
author, says_when  the query names the author; it asks when, and the text says when
in_period, after_period                    captured in the period asked about, or up to ten days later
before, after, nearby, together, thread    the query's other words, in neighbouring records and the whole thread
answers, asks, opens, length               in a thread: it replies to a matching question, is one, is first, is long
meaning, meaning_before, _after, _thread   the cosine of the record, of its neighbours, and the best in its thread
reranker           the cross-encoder's logit

Word signals are shares of the whole query's weight, so words count for little when they explain little of it.
`python -m benchmarks.recall_quality` judges a change to the weights.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import pairwise
from typing import Literal

from holdtrue.core.index.places import FIRST_SLOT, SLOT_BITS, SLOT_MASK, Placed
from holdtrue.core.index.search import GAIN
from holdtrue.core.index.terms import forms, terms, tokens
from holdtrue.core.index.view import Entry
from holdtrue.english.time_phrases import Period
from holdtrue.model.records import Record
from holdtrue.retrieval.recall.question import Question

# Each signal's weight with words alone, with the embedding model, and with the reranker too. The first three are for
# a memory, which is mostly asked for in other words than its own. The others are for a turn of a conversation or a
# section of a document, which leans on those around it.
_WEIGHTS = {
    "words": ((4.9, 0.6, 0.6), (4.9, 2.1, 0.0)),
    "coverage": ((2.7, 0.2, 0.2), (2.7, 2.1, 1.3)),
    "together": ((0.0, 2.0, 2.0), (0.0, 1.7, 1.9)),
    "phrase": ((0.8, 0.0, 0.0), (0.8, 1.0, 0.0)),
    "named": ((2.3, 1.5, 1.5), (2.3, 1.5, 1.5)),
    "author": ((3.1, 2.8, 2.8), (3.1, 2.8, 2.0)),
    "says_when": ((2.2, 1.5, 1.5), (2.2, 2.2, 2.0)),
    "in_period": ((4.2, 4.5, 4.5), (4.2, 4.5, 4.4)),
    "after_period": ((2.2, 2.0, 2.0), (2.2, 2.0, 1.6)),
    "meaning": ((0.0, 16.0, 16.0), (0.0, 5.6, 2.8)),
    "reranker": ((0.0, 0.0, 0.07), (0.0, 0.0, 0.28)),
}
_ONLY_IN_A_THREAD = {
    "before": (5.0, 2.8, 2.5),
    "answers": (3.4, 2.3, 2.2),
    "after": (3.5, 1.1, 0.3),
    "nearby": (4.6, 4.2, 4.0),
    "thread": (3.8, 1.3, 0.0),
    "length": (0.26, 0.36, 0.29),
    "asks": (-0.54, -0.58, -0.43),
    "opens": (0.74, 0.55, 0.33),
    "meaning_before": (0.0, 2.0, 1.4),
    "meaning_after": (0.0, 1.5, 2.1),
    "meaning_thread": (0.0, 4.8, 6.0),
}

Confidence = Literal["strong", "moderate", "weak"]

_LONG = 60  # terms; up to here a longer text is likelier to hold an answer
_PHRASE_CHARS = 600
_WRITTEN_UP_WITHIN = timedelta(days=10)
# Added to a score. Each settles a close call and no more.
NUDGES = {"document": -1.6, "elsewhere": -0.8, "unreviewed": -0.2, "inherited": -0.5, "primed": 0.5}
# The log odds that a hit is right.
LEXICAL_CHANCE = {"bias": -3.1, "share": 3.8, "explained": 0.9, "named": 1.7, "unknown_names": -1.5}
SEMANTIC_CHANCE = {"bias": -3.9, "share": 3.8, "explained": 0.4, "named": 1.2, "unknown_names": -0.9, "meaning": 3.0}


class Tier:
    def __init__(self, column: int) -> None:
        self.alone = {name: alone[column] for name, (alone, _) in _WEIGHTS.items()}
        self.in_a_thread = {name: threaded[column] for name, (_, threaded) in _WEIGHTS.items()}
        self.in_a_thread |= {name: weights[column] for name, weights in _ONLY_IN_A_THREAD.items()}

    def at(self, place: int) -> dict[str, float]:
        return self.in_a_thread if place & SLOT_MASK else self.alone


LEXICAL, SEMANTIC, RERANKED = map(Tier, range(3))


@dataclass(slots=True, eq=False, repr=False)
class Scored:
    """`signals` are named above. `matched` has a bit for each of the question's words that it has."""

    place: int = 0
    row: int = 0
    matched: int = 0
    signals: dict[str, float] = field(default_factory=dict)
    score: float = 0.0

    def add(self, signals: dict[str, float], weights: dict[str, float]) -> None:
        self.signals.update(signals)
        self.score += sum([weights[name] * value for name, value in signals.items() if value])


@dataclass(slots=True, eq=False, repr=False)
class Hit:
    """A candidate that was read, or a record that one led to."""

    entry: Entry
    via: str = "direct"
    origin: str = ""  # the id of the hit that led here
    candidate: Scored = field(default_factory=Scored)
    chance: float = 0.0  # that it answers the question
    confidence: Confidence = "weak"
    kept: bool = True  # false in the weak tail
    worth_a_line: bool = False  # in a `micro` packet, even if it is not kept
    disputed: tuple[str, ...] = ()  # the ids of the memories that may contradict it

    @property
    def id(self) -> str:
        return self.entry.record.id

    def signal(self, name: str) -> float:
        return self.candidate.signals.get(name, 0.0)


class Matches:
    """Where a question's words are, in the runs of some places. All figures are shares of its weight."""

    def __init__(self, question: Question, places: Sequence[int]) -> None:
        self._question = question
        self._gain: dict[int, float] = defaultdict(float)
        self._thread: dict[int, float] = defaultdict(float)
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
            "coverage": question.share(own),
            "says_when": float(question.asks_when and placed.dated),
        }
        if question.authors:
            signals["author"] = float(any(by.count_at(place) for by in question.authors.values()))
        if place & SLOT_MASK:  # a neighbour counts for the words that nothing nearer has
            before, after = mask(place - 1, 0), mask(place + 1, 0)
            signals["thread"] = self._thread.get(place >> SLOT_BITS, 0.0)
            signals["before"] = question.share(before & ~own)
            signals["after"] = question.share(after & ~own & ~before)
            signals["nearby"] = question.share((mask(place - 2, 0) | mask(place + 2, 0)) & ~(own | before | after))
            signals["length"] = math.log(min(placed.length + 1, _LONG) / _LONG)
            signals["asks"] = float(placed.asks)
            signals["answers"] = signals["before"] * placed.replies
            signals["opens"] = float(place & SLOT_MASK == FIRST_SLOT)
            own |= before | after
        signals["together"] = question.share(own) ** 2
        return signals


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


def of_a_period(period: Period, captured: str) -> dict[str, float]:
    """Whether something was captured in the period, or so soon after that it may tell of it."""
    day = captured[:10]
    if period.start <= day <= period.end:
        return {"in_period": 1.0}
    late = day > period.end and date.fromisoformat(day) - date.fromisoformat(period.end) <= _WRITTEN_UP_WITHIN
    return {"after_period": 1.0} if late else {}
