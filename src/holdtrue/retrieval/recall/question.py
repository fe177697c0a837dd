"""A query as weighted words, each with the places that have it."""

import re
import sqlite3
from array import array
from collections.abc import Iterator, Mapping
from dataclasses import field

from holdtrue.core.index import postings, search
from holdtrue.core.index.postings import AUTHOR, Postings
from holdtrue.core.index.terms import forms, is_unspaced, terms, tokens
from holdtrue.english import common_words
from holdtrue.english.time_phrases import ASKS_WHEN
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen

EVERYDAY = frozenset(terms(common_words.IN_QUESTIONS))
TYPE_WORDS = {term: type for type, words in common_words.FOR_TYPES.items() for term in terms(words)}

# What a word's rarity is multiplied by.
_EVERYDAY = 0.3
_PART = 0.4  # of an identifier that the index has whole
_AUTHOR = 0.25  # it mostly asks who wrote a memory, which is a signal of its own
_STRADDLING = 0.25  # an unknown pair of characters most likely spans two words
_LOOKED_UP = 200  # distinct tokens; a pasted page is judged by its start and its end
_GUESSED = 12  # unknown words whose relatives are looked for


class Word(Frozen):
    written: str
    terms: Mapping[str, float]  # its own term and its relatives, with how far each stands in for it
    weight: float
    found: Postings
    name: bool  # written with a capital in mid-sentence, or as an identifier


class Question(Frozen):
    text: str
    words: tuple[Word, ...]  # those that the index has
    unknown: tuple[Word, ...]
    authors: dict[str, Postings]  # by the name as written
    weight: float  # of all its words, known or not
    asks_when: bool
    _shares: dict[int, float] = field(default_factory=dict)

    def share(self, mask: int) -> float:
        """Of its weight, that of the words whose bits are set."""
        if mask not in self._shares:
            self._shares[mask] = (
                sum(word.weight for bit, word in enumerate(self.words) if mask >> bit & 1) / self.weight
            )
        return self._shares[mask]

    @property
    def terms(self) -> set[str]:
        return {term for word in self.words for term in word.terms}

    @property
    def subject(self) -> str:
        """The text without its authors, whose names say little about its meaning."""
        if not self.authors or len(self.words) + len(self.unknown) <= len(self.authors):
            return self.text
        names = "|".join(map(re.escape, self.authors))
        return " ".join(re.sub(rf"\b(?:{names})\b(?:['’]s)?", "", self.text).split())


def read(db: sqlite3.Connection, member: str, text: str, earlier: Mapping[int, Record] | None = None) -> Question:
    """`earlier` holds, by place, past versions whose words count instead of the present ones."""
    weighing = _Weighing(db, member, earlier or {})
    distinct = list(dict.fromkeys(tokens(text)))
    if len(distinct) > _LOOKED_UP:
        distinct = distinct[: _LOOKED_UP // 2] + distinct[-_LOOKED_UP // 2 :]
    words: dict[str, Word] = {}
    for token in distinct:
        for term, word in weighing.words(token, _is_name(token, text)):
            if term not in words or words[term].weight < word.weight:
                words[term] = word
    known = sorted((word for word in words.values() if word.found.places), key=lambda word: -word.weight)
    unknown = [word for word in words.values() if not word.found.places]
    known = known[: search.MAX_TERMS]
    weight = sum(word.weight for word in (*known, *unknown))
    return Question(text, tuple(known), tuple(unknown), weighing.authors, weight or 1.0, bool(ASKS_WHEN.search(text)))


def _is_name(token: str, text: str) -> bool:
    if token == token.lower():
        return "_" in token
    return token.isascii() and not re.search(r"(?:^|[.!?:])\W*$", text[: text.find(token)][-9:])


class _Weighing:
    def __init__(self, db: sqlite3.Connection, member: str, earlier: Mapping[int, Record]) -> None:
        self._db, self._member = db, member
        self._records = postings.size(db, member)
        self._earlier = {place: postings.weigh(record)[0] for place, record in earlier.items()}
        self._guesses = _GUESSED
        self._has_authors = bool(earlier) or postings.has_authors(db)
        self.authors: dict[str, Postings] = {}

    def words(self, token: str, name: bool) -> Iterator[tuple[str, Word]]:
        if is_unspaced(token):
            for pair in forms(token)[:_LOOKED_UP]:
                word = self._word(pair, pair, 1.0, False)
                yield pair, word if word.found.places else self._word(pair, pair, _STRADDLING, False)
        elif spellings := forms(token):
            whole, *parts = spellings
            if self._has_authors and whole not in EVERYDAY and (by := self._postings(AUTHOR + whole)).places:
                self.authors[token] = by
            word = self._word(token, whole, _AUTHOR if token in self.authors else 1.0, name, guess=not parts)
            if word.found.places or not parts:
                yield whole, word
            for part in parts:
                inner = self._word(token, part, _PART if word.found.places else len(parts) ** -0.5, name)
                if inner.found.places or not word.found.places:
                    yield part, inner

    def _word(self, written: str, term: str, factor: float, name: bool, *, guess: bool = True) -> Word:
        found, related = self._postings(term), {}
        if term in EVERYDAY and not name:
            factor *= _EVERYDAY
        elif guess and self._guesses and written not in self.authors:
            self._guesses -= not found.places
            related = search.relatives(self._db, self._member, term, known=bool(found.places))
        if related:
            counts = dict(zip(found.places, found.counts, strict=True))
            for other, share in related.items():
                for place, count in zip(*self._postings(other), strict=True):
                    counts.setdefault(place, max(1, round(count * share**2)))  # squared, since gain saturates
            found = Postings(array("I", order := sorted(counts)), bytearray(map(counts.__getitem__, order)))
        if not found.places:
            found = self.authors.get(written, found)
        weight = factor * search.rarity(self._records, len(found.places))
        return Word(written, {**related, term: 1.0}, weight, found, name)

    def _postings(self, term: str) -> Postings:
        found = postings.read(self._db, term, self._member)
        for place, counts in self._earlier.items():
            found.put(place, counts.get(term, 0))
        return found
