"""The stored memories that are closest to a new one, by words and by meaning, and what it is to each of them."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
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
from holdtrue.model.result import Candidate, frozen
from holdtrue.model.text import fold, shorten
from holdtrue.writing.gates.meaning.weigher import Weigher
from holdtrue.writing.gates.parsing import kinds_of, tokenize
from holdtrue.writing.gates.word_rules import Comparison, judge
from holdtrue.writing.request import EXCERPT, same_project

if TYPE_CHECKING:
    from holdtrue.core.inference.space import Space

_FOUND = 6  # by words, and again by meaning
_SEARCHED_CHARACTERS = 1_000
_SHORT = 6  # words; a longer text has enough of its own to find a rival by
_READ_BY_SENTENCE = 4
# To be close, a record has this share of the text's words, the rare ones counting most; or this cosine.
_CLOSE_WORDS, _CLOSE_MEANING = 0.15, 0.3
_MOST_WORDS = 0.7  # a share that is enough, however commonplace the words
_AMONG_THE_CLOSEST = 0.6  # of the best record's share
_WORDS_WEIGHT = 0.3  # beside a cosine
_NO_SUBJECT = COMMONPLACE.union(terms("only should avoid prefer ask"))  # words that any rule may have

SIMILAR = 3  # in a reply
_LISTED = 5
# The word rules read the closest few, and any other that has this share of the new memory's words.
_READ, _SHARED_WORDS = 3, 0.3
_WEIGHED = 2  # by the fitted model
_REFUSALS = ("duplicate", "conflict")


@frozen
class Near:
    entry: Entry
    words: float  # the share of the text's words that it has
    meaning: float = 0.0

    @property
    def is_close(self) -> bool:
        return self.words >= _CLOSE_WORDS or self.meaning >= _CLOSE_MEANING


@frozen
class Models:
    """What is set up and works. A model's failure never fails a write."""

    space: Space | None = None
    reader: Weigher = Weigher()

    @classmethod
    def of(cls, session: Session) -> Models:
        space, inference = tiers.space(session), tiers.inference(session)
        if not space:
            return cls(None, Weigher(None, inference))
        from holdtrue.writing.gates.meaning.models import embedder_of  # late, since it loads the models' runtime

        try:
            return cls(space, Weigher(embedder_of(space), inference))
        except ModelError:
            return cls(None, Weigher(None, inference))


def nearest(session: Session, view: View, text: str, models: Models, apart_from: Collection[str] = ()) -> list[Near]:
    """The closest first."""
    found = {entry.row: Near(entry, 1.0) for entry in session.catalog.saying(view, text)}
    for match in search(session.catalog, view, search_terms(text), _FOUND):
        found.setdefault(match.entry.row, Near(match.entry, match.coverage))
    by_words = [near for near in found.values() if near.entry.record.id not in apart_from]
    try:
        return _with_meaning(session, view, text, models, by_words, apart_from)
    except ModelError:
        if os.environ.get("HOLDTRUE_DEBUG"):
            raise
        return by_words


def worth_naming(text: str, found: Sequence[Near]) -> list[Near]:
    """The close ones that are about the same thing, and don't only share a "never" or a "file" with the text."""
    subject = set(search_terms(text)) - _NO_SUBJECT
    most_words = max((near.words for near in found), default=0)

    def is_on_the_subject(near: Near) -> bool:
        shared = subject.intersection(terms(f"{near.entry.record.title} {near.entry.record.text}"))
        enough = 1 if near.words >= _AMONG_THE_CLOSEST * most_words else 2
        return near.meaning >= _CLOSE_MEANING or near.words >= _MOST_WORDS or len(shared) >= enough

    return [near for near in found if near.is_close and is_on_the_subject(near)]


def search_terms(text: str) -> list[str]:
    """With what a duplicate or a rival may have and this text lacks: usual spellings, and competing tools."""
    tokens = tokenize(text := text[:_SEARCHED_CHARACTERS])
    spellings = (vocabulary.SYNONYMS[token.word] for token in tokens if token.word in vocabulary.SYNONYMS)
    rivals = (kind.members for token in tokens for kind in kinds_of(token) if kind.exclusive and len(tokens) <= _SHORT)
    return terms(" ".join((text, *spellings, *rivals)))


def _with_meaning(
    session: Session, view: View, text: str, models: Models, by_words: list[Near], apart_from: Collection[str]
) -> list[Near]:
    """Add what the embeddings find. Whole texts choose a few, and their closest sentences put those in order."""
    space, embedder, catalog = models.space, models.reader.embedder, session.catalog
    if not (space and embedder and space.model.knows(text)):
        return by_words
    vector = embedder.of_a_text(text)
    nearest = space.nearest(vector, view.audience.member)
    rows = [placed.row for placed in places.first(catalog, view, places.Filter(), nearest, _FOUND)]
    found = {e.row: Near(e, 0.0) for e in catalog.first(view, rows, _FOUND) if e.record.id not in apart_from}
    found |= {near.entry.row: near for near in by_words}
    place_of = {row: places.place_of(catalog.db, row) or 0 for row in found}
    cosines = space.cosines(vector, list(place_of.values()))

    def as_a_whole(near: Near) -> Near:
        cosine = cosines.get(place_of[near.entry.row])  # None until it is embedded
        return Near(near.entry, near.words, near.words if cosine is None else embedder.on_scale(cosine))

    def by_sentence(near: Near) -> Near:
        closest = [closeness for closeness, _ in models.reader.matches(text, near.entry.record.text)[:1]]
        return Near(near.entry, near.words, (near.meaning + max([near.meaning, *closest])) / 2)

    ranked = sorted(map(as_a_whole, found.values()), key=_score, reverse=True)
    few = [by_sentence(near) if near.is_close else near for near in ranked[:_READ_BY_SENTENCE]]
    return sorted(few, key=_score, reverse=True) + ranked[_READ_BY_SENTENCE:]


def _score(near: Near) -> float:
    return near.meaning + _WORDS_WEIGHT * near.words


@frozen
class Neighbour:
    entry: Entry
    verdict: Comparison


def neighbours(
    session: Session,
    record: Record,
    apart_from: Collection[str] = (),
    before: Record | None = None,
    models: Models | None = None,
) -> list[Neighbour]:
    """The memories and lines most like this one, the closest first. `before` is its earlier revision."""
    models = models or Models.of(session)
    closest = nearest(session, _where_it_applies(session, record), record.text, models, apart_from)
    named, found = worth_naming(record.text, closest), []
    for rank, near in enumerate(closest):
        stored = near.entry.record
        verdict = _verdict(record, near, rank, models.reader)
        if verdict.kind == "duplicate" and not _stands_for(session, stored, record):
            verdict = Comparison("similar")
        if before and _came_with_the_old_text(verdict, before, stored):
            verdict = Comparison("similar")
        if verdict.kind not in ("unrelated", "apart") or near in named:
            found.append(Neighbour(near.entry, verdict))
    return found


def by_meaning(reader: Weigher, new: Record, old: Record) -> Comparison | None:
    """What the fitted model makes of two memories that the word rules let through."""
    if new.thread or old.thread:  # the turns of a conversation record what was said, not what holds
        return None
    try:
        verdict = reader.verdict(new.text, old.text)
    except ModelError:
        if os.environ.get("HOLDTRUE_DEBUG"):
            raise
        return by_meaning(replace(reader, inference=None) if reader.inference else Weigher(), new, old)
    titles_differ = new.title and old.title and fold(new.title) != fold(old.title)
    return None if verdict and verdict.kind == "duplicate" and titles_differ else verdict


def listed(found: Sequence[Neighbour], kind: str) -> tuple[Candidate, ...]:
    return tuple(candidate(n.entry.record, n.verdict.reason) for n in found if n.verdict.kind == kind)[:_LISTED]


def similar(found: Sequence[Neighbour]) -> tuple[Candidate, ...]:
    """The closest few, those that may be out of date first."""
    ordered = sorted(found, key=lambda n: n.verdict.kind not in (*_REFUSALS, "suspect"))
    return tuple(candidate(n.entry.record, n.verdict.reason) for n in ordered[:SIMILAR])


def candidate(record: Record, reason: str = "") -> Candidate:
    return Candidate(record.id, record.name, shorten(record.text, EXCERPT), reason)


def already_stored(session: Session, text: str) -> bool:
    """Whether the word rules find this claim in a memory that applies here. No model is loaded."""
    record = Record(id="", text=text, project=session.project.label if session.project else "")
    return bool(listed(neighbours(session, record, models=Models()), "duplicate"))


def _where_it_applies(session: Session, record: Record) -> View:
    view = session.view().of("memory", "line")
    if record.project and not (view.project and view.project.owns(record.project)):
        view = replace(view, project=session.projects.named(record.project))
    return view.only_here()


def _verdict(new: Record, near: Near, rank: int, reader: Weigher) -> Comparison:
    """The word rules decide what they can, and the fitted model weighs the closest of the rest."""
    stored = near.entry.record
    if stored.kind != "memory" or (rank >= _READ and near.words < _SHARED_WORDS):
        return Comparison("unrelated")
    is_weighed = rank < _WEIGHED and near.is_close and reader.weighs(new.text)
    verdict = judge(new, stored)
    if is_weighed and verdict.kind in ("similar", "unrelated"):
        return by_meaning(reader, new, stored) or verdict
    return verdict


def _stands_for(session: Session, old: Record, new: Record) -> bool:
    """The same words are no duplicate if they are to hold more widely, or to be enforced."""
    return (not old.project or same_project(session, old, new)) and set(new.enforce) <= set(old.enforce)


def _came_with_the_old_text(verdict: Comparison, before: Record, stored: Record) -> bool:
    """When revising, skip conflicts that the old text already had. Nor may a model's guess refuse a revision."""
    is_a_guess = verdict.kind == "duplicate" and verdict.probability < 1
    return is_a_guess or (verdict.kind != "unrelated" and judge(before, stored).kind in _REFUSALS)
