"""The stored memories that are closest to a new one, by words and by meaning, and what it is to each of them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from holdtrue.core import tiers
from holdtrue.core.index import places
from holdtrue.core.index.search import search
from holdtrue.core.index.terms import COMMONPLACE, terms
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.english import claim_words as vocabulary
from holdtrue.model.errors import ModelError
from holdtrue.model.records import Record
from holdtrue.model.result import Candidate, Frozen
from holdtrue.model.text import fold, shorten
from holdtrue.writing.gates.parsing import kinds_of, tokenize
from holdtrue.writing.gates.word_rules import Comparison, judge
from holdtrue.writing.request import EXCERPT, same_project

if TYPE_CHECKING:
    from holdtrue.core.inference.space import Space
    from holdtrue.writing.gates.weigher import Weigher

SIMILAR = 3  # in a reply
_FOUND = 6  # by words, and again by meaning
_SEARCHED_CHARACTERS = 1_000
_SHORT = 6  # words; a longer text has enough of its own to find a rival by
# To be close, a record has this share of the text's words, the rare ones counting most; or this cosine.
_CLOSE_WORDS, _CLOSE_MEANING = 0.15, 0.3
_MOST_WORDS = 0.7  # a share that is enough, however commonplace the words
_AMONG_THE_CLOSEST = 0.6  # of the best record's share
_WORDS_WEIGHT = 0.3  # beside a cosine
_NO_SUBJECT = COMMONPLACE.union(terms(vocabulary.IN_ANY_RULE))
# The word rules read the closest few, and any other that has this share of the new memory's words.
_READ, _SHARED_WORDS = 3, 0.3
_READ_BY_SENTENCE, _WEIGHED = 4, 2  # by the models
_REFUSALS = ("duplicate", "conflict")


class Neighbour(Frozen):
    entry: Entry
    words: float  # the share of the text's words that it has
    meaning: float = 0.0
    verdict: Comparison = Comparison("unrelated")

    @property
    def is_close(self) -> bool:
        return self.words >= _CLOSE_WORDS or self.meaning >= _CLOSE_MEANING

    @property
    def candidate(self) -> Candidate:
        record = self.entry.record
        return Candidate(record.id, record.name, shorten(record.text, EXCERPT), self.verdict.reason)


class Models(Frozen):
    """What is set up and works. A model's failure never fails a write."""

    space: Space | None = None
    weigher: Weigher | None = None

    @classmethod
    def of(cls, session: Session) -> Models:
        space, inference = tiers.space(session), tiers.inference(session)
        if not (space or inference):
            return cls()
        from holdtrue.writing.gates.weigher import Embedder, Weigher  # it needs the extra `semantic`

        with _despite_a_broken_model():
            return cls(space, Weigher(Embedder(space.kept) if space else None, inference))
        return cls()

    def compare(self, new: Record, old: Record) -> Comparison:
        """The word rules decide what they can, and the models weigh the rest."""
        verdict = judge(new, old)
        is_a_turn = new.thread or old.thread  # of a conversation, which records what was said and not what holds
        if not self.weigher or is_a_turn or verdict.kind not in ("similar", "unrelated"):
            return verdict
        titles_differ = new.title and old.title and fold(new.title) != fold(old.title)
        with _despite_a_broken_model():
            weighed = self.weigher.compare(new.text, old.text)
            return verdict if not weighed or (weighed.kind == "duplicate" and titles_differ) else weighed
        return verdict


def _despite_a_broken_model() -> AbstractContextManager[None]:
    return nullcontext() if os.environ.get("HOLDTRUE_DEBUG") else suppress(ModelError)


def neighbours(
    session: Session, record: Record, apart_from: Collection[str] = (), before: Record | None = None
) -> list[Neighbour]:
    """The memories and lines most like this one, the closest first. `before` is its earlier revision."""
    return list(_compared(session, record, Models.of(session), apart_from, before))


def already_stored(session: Session, text: str) -> bool:
    """Whether the word rules find this claim in a memory that applies here. No model is loaded."""
    record = Record(id="", text=text, project=session.project.label if session.project else "")
    return bool(listed(_compared(session, record, Models(), (), None), "duplicate"))


def listed(found: Iterable[Neighbour], kind: str) -> tuple[Candidate, ...]:
    return tuple(each.candidate for each in found if each.verdict.kind == kind)


def similar(found: Iterable[Neighbour]) -> tuple[Candidate, ...]:
    """The closest few, those that may be out of date first."""
    ordered = sorted(found, key=lambda each: each.verdict.kind not in (*_REFUSALS, "suspect"))
    return tuple(each.candidate for each in ordered[:SIMILAR])


def on_the_subject(session: Session, view: View, text: str, models: Models, own_id: str) -> list[Neighbour]:
    """The records that are worth naming beside a stored text, the closest first."""
    return _worth_naming(text, _nearest(session, view, text, models, {own_id}))


def _compared(
    session: Session, record: Record, models: Models, apart_from: Collection[str], before: Record | None
) -> Iterator[Neighbour]:
    view = session.view().of("memory", "line").only_here()
    if record.project and not (view.project and view.project.owns(record.project)):
        view = replace(view, project=session.projects.named(record.project))
    closest = _nearest(session, view, record.text, models, apart_from)
    named = _worth_naming(record.text, closest)
    for rank, near in enumerate(closest):
        stored, verdict = near.entry.record, near.verdict
        if stored.kind == "memory" and (rank < _READ or near.words >= _SHARED_WORDS):
            verdict = models.compare(record, stored) if rank < _WEIGHED and near.is_close else judge(record, stored)
        is_no_twin = verdict.kind == "duplicate" and not _stands_for(session, stored, record)
        if is_no_twin or (before and _came_with_the_old_text(verdict, before, stored)):
            verdict = Comparison("similar")
        if verdict.kind not in ("unrelated", "apart") or near in named:
            yield replace(near, verdict=verdict)


def _stands_for(session: Session, old: Record, new: Record) -> bool:
    """The same words are no duplicate if they are to hold more widely, or to be enforced."""
    return (not old.project or same_project(session, old, new)) and set(new.enforce) <= set(old.enforce)


def _came_with_the_old_text(verdict: Comparison, before: Record, stored: Record) -> bool:
    """When revising, skip conflicts that the old text already had. Nor may a model's guess refuse a revision."""
    is_a_guess = verdict.kind == "duplicate" and verdict.probability < 1
    return is_a_guess or (verdict.kind != "unrelated" and judge(before, stored).kind in _REFUSALS)


def _nearest(session: Session, view: View, text: str, models: Models, apart_from: Collection[str]) -> list[Neighbour]:
    """Whole texts choose a few. With an embedding model, their closest sentences then put those in order."""
    catalog, space, weigher = session.catalog, models.space, models.weigher
    found = {entry.row: Neighbour(entry, 1.0) for entry in catalog.saying(view, text)}
    for match in search(catalog, view, _search_terms(text), _FOUND):
        found.setdefault(match.entry.row, Neighbour(match.entry, match.coverage))
    by_words = [near for near in found.values() if near.entry.record.id not in apart_from]
    if not (space and weigher and (embedder := weigher.embedder) and space.model.knows(text)):
        return by_words

    def as_a_whole(near: Neighbour) -> Neighbour:
        place = places.place_of(catalog.db, near.entry.row) or 0
        cosine = space.cosines(vector, [place]).get(place)  # None until it is embedded
        return replace(near, meaning=near.words if cosine is None else embedder.on_scale(cosine))

    def by_sentence(near: Neighbour) -> Neighbour:
        closeness = (match.closeness for match in weigher.matches(text, near.entry.record.text))
        return replace(near, meaning=(near.meaning + max([near.meaning, *closeness])) / 2)

    with _despite_a_broken_model():
        vector = embedder.of_a_text(text)
        placed = places.first(catalog, view, places.Filter(), space.nearest(vector, view.audience.member), _FOUND)
        others = catalog.first(view, [each.row for each in placed if each.row not in found], _FOUND)
        by_meaning = [Neighbour(entry, 0.0) for entry in others if entry.record.id not in apart_from]
        ranked = _best_first(map(as_a_whole, by_meaning + by_words))
        few = (by_sentence(near) if near.is_close else near for near in ranked[:_READ_BY_SENTENCE])
        return _best_first(few) + ranked[_READ_BY_SENTENCE:]
    return by_words


def _best_first(found: Iterable[Neighbour]) -> list[Neighbour]:
    return sorted(found, key=lambda near: near.meaning + _WORDS_WEIGHT * near.words, reverse=True)


def _worth_naming(text: str, found: Sequence[Neighbour]) -> list[Neighbour]:
    """The close ones that are about the same thing, and don't only share a "never" or a "file" with the text."""
    subject = set(_search_terms(text)) - _NO_SUBJECT
    most_words = max((near.words for near in found), default=0)

    def is_on_the_subject(near: Neighbour) -> bool:
        shared = subject.intersection(terms(f"{near.entry.record.title} {near.entry.record.text}"))
        enough = 1 if near.words >= _AMONG_THE_CLOSEST * most_words else 2
        return near.meaning >= _CLOSE_MEANING or near.words >= _MOST_WORDS or len(shared) >= enough

    return [near for near in found if near.is_close and is_on_the_subject(near)]


def _search_terms(text: str) -> list[str]:
    """With what a duplicate or a rival may have and this text lacks: usual spellings, and competing tools."""
    tokens = tokenize(text := text[:_SEARCHED_CHARACTERS])
    spellings = (vocabulary.SYNONYMS[token.word] for token in tokens if token.word in vocabulary.SYNONYMS)
    rivals = (kind.members for token in tokens for kind in kinds_of(token) if kind.exclusive and len(tokens) <= _SHORT)
    return terms(" ".join((text, *spellings, *rivals)))
