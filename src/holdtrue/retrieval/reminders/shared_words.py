"""The words that a request or an error has in common with a memory, the rare ones counting most."""

from __future__ import annotations

import math
import re

from holdtrue.core.index import hints
from holdtrue.core.index.terms import is_commonplace, terms
from holdtrue.guard.output import plain_words
from holdtrue.retrieval.reminders.moment import FAILURE, Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence
    from sqlite3 import Connection

_MOST_POSTINGS = 3_000  # added up to find candidates; commoner terms still count for those that are found
_COMMONPLACE = 0.25
_IMAGINED_RECORDS = 30  # in a store of three, a word in all three is not yet known to be common
_PLENTY = 3  # rare words in common; more say no more

# ERR_PNPM_X, EADDRINUSE, ORA-01400, OOMKilled, StaleDataError; but not a TypeError, which any program has.
_ERROR_NAME = (
    r"\b(?:ERR_[A-Z_]+|E(?!RROR)[A-Z]{5,}|[A-Z]{1,5}-?\d{4,5}|OOM\w+"
    r"|(?:[A-Z][A-Za-z]+?){2}(?:Error|Exception|Failed|Failure|Exceeded|NotFound|Denied|Violation))\b"
)
_IN_QUOTES = r"""[`"“]([^`"”\n]+ [^`"”\n]+)[`"”]"""
_RUNS = {3: 2, 4: 1}  # outside quotation marks: so many words in a row, of which so many are more than commonplace
_CANDIDATES, _SIFTED = 6, 1_500


class Words:
    """A text's terms, each weighted from 0 to 1 by how few memories have it."""

    def __init__(self, db: Connection, text: str) -> None:
        self.text = text
        self._having = {term: hints.having(db, term) for term in terms(text.lower())}  # PostgreSQL is one word
        records = hints.size(db) + _IMAGINED_RECORDS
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


def quoting(db: Connection, lines: Sequence[str], projects: Collection[str]) -> Iterator[Match]:
    """Memories without cues that quote these lines of an error: a run of words, or a name that only errors have."""
    error = "\n".join(lines)
    marks = [*re.findall(_ERROR_NAME, error), *(run for line in lines for run in _runs(line))]
    for memory in hints.candidates(db, Words(db, error).places()[:_SIFTED], projects, _CANDIDATES):
        if not memory.is_cued:
            in_quotes = (each for each in re.findall(_IN_QUOTES, memory.text) if _telling(each.split()))
            for quoted in (*_found(in_quotes, error), *_found(marks, memory.text))[:1]:
                yield Match(memory.id, FAILURE, f"it quotes `{quoted}`")


def _found(phrases: Iterable[str], text: str) -> list[str]:
    words = plain_words(text)
    return [phrase for phrase in phrases if plain_words(phrase) in words]


def _runs(line: str) -> Iterator[str]:
    words = line.split()
    for length, enough in _RUNS.items():
        runs = (words[at : at + length] for at in range(len(words) - length + 1))
        yield from (" ".join(run) for run in runs if _telling(run) >= enough)


def _telling(words: Sequence[str]) -> int:
    return sum(not all(map(is_commonplace, terms(word))) for word in words)
