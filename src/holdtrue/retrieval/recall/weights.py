"""The fitted numbers, which `python -m benchmarks.fit_ranking` prints. A score is the weighted sum of these signals:

words, coverage    BM25, and the share of the query that the record has; a title or alias counts double
phrase, named      word pairs in the query's order; the query has all of a title or an alias
author, says_when  the query names the author; it asks when, and the text says when
in_period, after_period                    captured in the period asked about, or up to ten days later
before, after, nearby, together, thread    the query's other words, in neighbouring records and the whole thread
answers, asks, opens, length               in a thread: it replies to a matching question, is one, is first, is long
meaning, meaning_before, _after, _thread   the cosine of the record, of its neighbours, and the best in its thread
reranker           the cross-encoder's logit

Word signals are shares of the whole query's weight, so words count for little when they explain little of it.
"""

from holdtrue.core.index.places import SLOT_MASK
from holdtrue.model.frozen import frozen

# Each signal's weight in a score: with words alone, with the embedding model, and with the reranker too.
# A memory is written to stand alone, and is mostly asked for in other words than its own.
_ALONE = {
    "words": (4.9, 0.6, 0.6),
    "coverage": (2.7, 0.2, 0.2),
    "together": (0.0, 2.0, 2.0),
    "phrase": (0.8, 0.0, 0.0),
    "named": (2.3, 1.5, 1.5),
    "author": (3.1, 2.8, 2.8),
    "says_when": (2.2, 1.5, 1.5),
    "in_period": (4.2, 4.5, 4.5),
    "after_period": (2.2, 2.0, 2.0),
    "meaning": (0.0, 16.0, 16.0),
    "reranker": (0.0, 0.0, 0.07),
}
# A turn of a conversation or a section of a document leans on those around it.
_IN_A_THREAD = {
    "words": (4.9, 2.1, 0.0),
    "coverage": (2.7, 2.1, 1.3),
    "together": (0.0, 1.7, 1.9),
    "phrase": (0.8, 1.0, 0.0),
    "named": (2.3, 1.5, 1.5),
    "author": (3.1, 2.8, 2.0),
    "says_when": (2.2, 2.2, 2.0),
    "in_period": (4.2, 4.5, 4.4),
    "after_period": (2.2, 2.0, 1.6),
    "before": (5.0, 2.8, 2.5),
    "answers": (3.4, 2.3, 2.2),
    "after": (3.5, 1.1, 0.3),
    "nearby": (4.6, 4.2, 4.0),
    "thread": (3.8, 1.3, 0.0),
    "length": (0.26, 0.36, 0.29),
    "asks": (-0.54, -0.58, -0.43),
    "opens": (0.74, 0.55, 0.33),
    "meaning": (0.0, 5.6, 2.8),
    "meaning_before": (0.0, 2.0, 1.4),
    "meaning_after": (0.0, 1.5, 2.1),
    "meaning_thread": (0.0, 4.8, 6.0),
    "reranker": (0.0, 0.0, 0.28),
}


@frozen
class Tier:
    alone: dict[str, float]
    in_a_thread: dict[str, float]

    def at(self, place: int) -> dict[str, float]:
        return self.in_a_thread if place & SLOT_MASK else self.alone


LEXICAL, SEMANTIC, RERANKED = (
    Tier(*({name: row[tier] for name, row in table.items()} for table in (_ALONE, _IN_A_THREAD))) for tier in range(3)
)

# Added to a score. Each settles a close call and no more.
NUDGES = {"document": -1.6, "elsewhere": -0.8, "unreviewed": -0.2, "inherited": -0.5, "primed": 0.5}

# The log odds that a hit is right.
LEXICAL_CHANCE = {"bias": -3.1, "share": 3.8, "explained": 0.9, "named": 1.7, "unknown_names": -1.5}
SEMANTIC_CHANCE = {"bias": -3.9, "share": 3.8, "explained": 0.4, "named": 1.2, "unknown_names": -0.9, "meaning": 3.0}
