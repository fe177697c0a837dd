"""Memories without cues that quote an error: a run of its words, or a name that only errors have."""

from __future__ import annotations

import re

from holdtrue.core.index import reminders
from holdtrue.core.index.commonplace import is_commonplace
from holdtrue.core.index.terms import terms
from holdtrue.guard.output import plain_words
from holdtrue.retrieval.reminders.moment import FAILURE, Match
from holdtrue.retrieval.reminders.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence
    from sqlite3 import Connection

# ERR_PNPM_X, EADDRINUSE, ORA-01400, OOMKilled, StaleDataError; but not a TypeError, which any program has.
_ERROR_NAME = (
    r"\b(?:ERR_[A-Z_]+|E(?!RROR)[A-Z]{5,}|[A-Z]{1,5}-?\d{4,5}|OOM\w+"
    r"|(?:[A-Z][A-Za-z]+?){2}(?:Error|Exception|Failed|Failure|Exceeded|NotFound|Denied|Violation))\b"
)
_IN_QUOTES = r"""[`"“]([^`"”\n]+ [^`"”\n]+)[`"”]"""
_RUNS = {3: 2, 4: 1}  # outside quotation marks: so many words in a row, of which so many are more than commonplace
_CANDIDATES, _SIFTED = 6, 1_500


def matches(db: Connection, lines: Sequence[str], projects: Collection[str]) -> Iterator[Match]:
    """`lines` are those of an output that tell what went wrong."""
    error = "\n".join(lines)
    marks = [*re.findall(_ERROR_NAME, error), *(run for line in lines for run in _runs(line))]
    for memory in reminders.candidates(db, Words(db, error).places()[:_SIFTED], projects, _CANDIDATES):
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
