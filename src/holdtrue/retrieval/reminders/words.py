"""The words that a request or an error has in common with a memory, the rare ones counting most."""

from __future__ import annotations

import math

from holdtrue.core.index import reminders
from holdtrue.core.index.commonplace import is_commonplace
from holdtrue.core.index.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_MOST_POSTINGS = 3_000  # added up to find candidates; commoner terms still count for those that are found
_COMMONPLACE = 0.25
_IMAGINED_RECORDS = 30  # in a store of three, a word in all three is not yet known to be common
_PLENTY = 3  # rare words in common; more say no more


class Words:
    """A text's terms, each weighted from 0 to 1 by how few memories have it."""

    def __init__(self, db: Connection, text: str) -> None:
        self.text = text
        self._having = {term: reminders.having(db, term) for term in terms(text.lower())}  # PostgreSQL is one word
        records = reminders.size(db) + _IMAGINED_RECORDS
        self._weights = {
            term: (1 - math.log(len(places) or 1, records)) * _worth(term) for term, places in self._having.items()
        }

    def places(self) -> list[int]:
        """The places of records that have some of the terms, the likeliest first."""
        scores: dict[int, float] = {}
        allowance = _MOST_POSTINGS
        for term, places in sorted(self._having.items(), key=lambda pair: len(pair[1])):
            for place in places[-allowance:] if allowance > 0 else ():
                scores[place] = scores.get(place, 0) + self._weights[term]
            allowance -= len(places)
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def overlap(self, other: str) -> float:
        """The weight of the terms in common. A long text shares some by chance, so there they count for less."""
        shared = sum(self._weights.get(term, 0) for term in set(terms(other)))
        return min(shared, _PLENTY) / math.sqrt(sum(self._weights.values()) + 1)

    def share_of(self, subject: str) -> float:
        """How much of a subject the text has, from 0 to 1. One word counts only if it is all there is."""
        wanted = set(terms(subject))
        shared = wanted & self._weights.keys()
        return sum(map(_worth, shared)) / max(1, sum(map(_worth, wanted))) if len(shared) >= min(2, len(wanted)) else 0


def _worth(term: str) -> float:
    return _COMMONPLACE if is_commonplace(term) else 1
