"""The signs that a memory bears on a moment. weights.py says what each one counts for."""

from __future__ import annotations

import math
import re
from itertools import pairwise

from holdtrue.index import reminders
from holdtrue.index.commonplace import COMMONPLACE
from holdtrue.index.terms import forms, terms, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from holdtrue.reminders.subject import Subject

_MOST_TERMS = 60
_MOST_POSTINGS = 3_000  # added up to find candidates; commoner terms still count for those that are found
_COMMONPLACE = 0.25
_LONG = 8  # words; a moment with fewer is less often real work
_READ_CHARS = 2_000
_IMAGINED_RECORDS = 30  # in a store of three, a word in all three is not yet known to be common
_IDENTIFIER = r"[a-z][A-Z]|[A-Za-z]_[A-Za-z]|^[A-Z]{4,}$|[A-Za-z]-?\d{3}"


class Words:
    """A subject's terms, each weighted from 0 to 1 by how few memories have it."""

    def __init__(self, db: Connection, subject: Subject) -> None:
        self._pairs = set(pairwise(_whole_words(subject.words)))
        distinct = list(dict.fromkeys(terms(subject.words)))
        if len(distinct) > _MOST_TERMS:
            distinct = distinct[: _MOST_TERMS // 2] + distinct[-_MOST_TERMS // 2 :]
        self._having = {term: reminders.having(db, term) for term in distinct}
        records = reminders.size(db) + _IMAGINED_RECORDS
        self.weights = {
            term: (1 - math.log(len(places) or 1, records)) * (_COMMONPLACE if term in COMMONPLACE else 1)
            for term, places in self._having.items()
        }
        self._words = [
            (spellings, bool(re.search(_IDENTIFIER, token)))
            for token in dict.fromkeys(tokens(subject.words))
            if (spellings := [term for term in forms(token) if term in self.weights]) and token not in subject.programs
        ]
        self._whole = sum(self.weights[spellings[0]] for spellings, _ in self._words)

    def places(self) -> list[int]:
        """The places of records that have some of the terms, the likeliest first."""
        scores: dict[int, float] = {}
        allowance = _MOST_POSTINGS
        for term, places in sorted(self._having.items(), key=lambda pair: len(pair[1])):
            weight = self.weights[term]
            for place in places[-allowance:] if allowance > 0 else ():
                scores[place] = scores.get(place, 0) + weight
            allowance -= len(places)
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def signs(self, memory: dict[str, Any]) -> dict[str, float]:
        text = text_of(memory)
        unused = {term: self.weights[term] for term in self.weights.keys() & terms(text)}
        pairs = self._pairs.intersection(pairwise(_whole_words(text)))
        phrase = sum(unused.get(one, 0) + unused.get(other, 0) for one, other in pairs) / 2
        shared = identifier = 0.0
        for (whole, *parts), is_identifier in self._words:  # a word counts once, however many parts it has
            worth = unused.pop(whole, 0)
            identifier = max(identifier, worth * is_identifier)
            shared += max(worth, min(1, sum(unused.pop(part, 0) for part in parts) / math.sqrt(len(parts) or 1)))
        return {
            "words": math.log1p(shared),
            "coverage": shared / (self._whole + 1),
            "phrase": math.log1p(phrase),
            "identifier": identifier,
            "length": math.log1p(min(len(self._words), _LONG)),
        }


def text_of(memory: dict[str, Any]) -> str:
    names = [memory.get("title", ""), *memory.get("aliases", ()), *memory.get("when", ())]
    return "\n".join(filter(None, [memory.get("text", "")[:_READ_CHARS], *names]))


def _whole_words(text: str) -> list[str]:
    return [spellings[0] for token in tokens(text) if (spellings := forms(token))]
