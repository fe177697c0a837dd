"""The stored memories that a new one has to be compared with, and what the comparison found."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.model.errors import ModelError
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import Candidate
from holdtrue.model.text import fold, shorten
from holdtrue.writing.gates.judge import Verdict, judge
from holdtrue.writing.gates.meaning.weigher import Weigher
from holdtrue.writing.gates.nearest import Models, Near, nearest, worth_naming
from holdtrue.writing.replies import EXCERPT
from holdtrue.writing.request import same_project

SIMILAR = 3  # in a reply
_LISTED = 5
# The word rules read the closest few, and any other that has this share of the new memory's words.
_READ, _SHARED_WORDS = 3, 0.3
_WEIGHED = 2  # by the fitted model
_REFUSALS = ("duplicate", "conflict")


@frozen
class Neighbour:
    entry: Entry
    verdict: Verdict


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
            verdict = Verdict("similar")
        if before and _came_with_the_old_text(verdict, before, stored):
            verdict = Verdict("similar")
        if verdict.kind not in ("unrelated", "apart") or near in named:
            found.append(Neighbour(near.entry, verdict))
    return found


def by_meaning(reader: Weigher, new: Record, old: Record) -> Verdict | None:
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


def _verdict(new: Record, near: Near, rank: int, reader: Weigher) -> Verdict:
    """The word rules decide what they can, and the fitted model weighs the closest of the rest."""
    stored = near.entry.record
    if stored.kind != "memory" or (rank >= _READ and near.words < _SHARED_WORDS):
        return Verdict("unrelated")
    is_weighed = rank < _WEIGHED and near.is_close and reader.weighs(new.text)
    verdict = judge(new, stored)
    if is_weighed and verdict.kind in ("similar", "unrelated"):
        return by_meaning(reader, new, stored) or verdict
    return verdict


def _stands_for(session: Session, old: Record, new: Record) -> bool:
    """The same words are no duplicate if they are to hold more widely, or to be enforced."""
    return (not old.project or same_project(session, old, new)) and set(new.enforce) <= set(old.enforce)


def _came_with_the_old_text(verdict: Verdict, before: Record, stored: Record) -> bool:
    """When revising, skip conflicts that the old text already had. Nor may a model's guess refuse a revision."""
    is_a_guess = verdict.kind == "duplicate" and verdict.probability < 1
    return is_a_guess or (verdict.kind != "unrelated" and judge(before, stored).kind in _REFUSALS)
