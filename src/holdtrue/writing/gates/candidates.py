"""The stored memories that a new one has to be compared with, and what the comparison found."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from holdtrue.index.entry import Entry
from holdtrue.index.search import search
from holdtrue.index.terms import terms
from holdtrue.model.frozen import frozen
from holdtrue.model.home import switched_off
from holdtrue.model.records import Record
from holdtrue.model.text import shorten
from holdtrue.session import Session
from holdtrue.writing.gates.judge import Verdict, about_different_things, judge, search_words
from holdtrue.writing.replies import EXCERPT, Candidate, Contradiction
from holdtrue.writing.request import same_project

_COMPARED = 8
_SEARCHED_CHARACTERS = 1_000
_LISTED = 5
_SHARED_WORDS = 0.3  # the share of a new memory's words that one must have to be shown to the model
_CONTRADICTS = 0.9


@frozen
class Neighbour:
    entry: Entry
    verdict: Verdict


def neighbours(
    session: Session, record: Record, apart_from: Collection[str] = (), before: Record | None = None
) -> list[Neighbour]:
    """The memories most like this one, among those that apply where it does. The index finds them."""
    view = session.view()
    if record.project and not (view.project and view.project.owns(record.project)):
        view = replace(view, project=session.projects.named(record.project))
    view = view.only_here()
    words = terms(f"{record.text[:_SEARCHED_CHARACTERS]} {search_words(record.text)}")
    matches = search(session.catalog, view, words, _COMPARED)
    matches = matches[:_LISTED] + [match for match in matches[_LISTED:] if match.coverage >= _SHARED_WORDS]
    entries = {e.row: e for e in (*session.catalog.saying(view, record.text), *(m.entry for m in matches))}
    found = []
    for entry in entries.values():
        if entry.record.id not in apart_from:
            verdict = judge(record, entry.record)
            if verdict.kind == "duplicate" and not _covers(session, entry.record, record):
                verdict = Verdict("similar")
            found.append(Neighbour(entry, verdict))
    # When revising, skip conflicts that the old text already had.
    found = [n for n in found if not before or judge(before, n.entry.record).kind not in ("duplicate", "conflict")]
    doubts = {doubt.name: doubt.probability for doubt in possible_contradictions(session, record, found)}
    return [
        replace(n, verdict=Verdict("suspect", probability=doubts[n.entry.record.id]))
        if n.entry.record.id in doubts and n.verdict.kind not in ("duplicate", "conflict")
        else n
        for n in found
    ]


def similar(found: Sequence[Neighbour]) -> tuple[Candidate, ...]:
    return listed(found, "conflict", "duplicate", "suspect", "extends", "similar")[:3]


def _covers(session: Session, old: Record, new: Record) -> bool:
    """The same words are no duplicate if they are to hold more widely, or to be enforced."""
    return (not old.project or same_project(session, old, new)) and set(new.enforce) <= set(old.enforce)


def listed(found: Sequence[Neighbour], *kinds: str) -> tuple[Candidate, ...]:
    chosen = [(n.entry.record, n.verdict.reason) for n in found if n.verdict.kind in kinds][:_LISTED]
    return tuple(Candidate(r.id, r.name, shorten(r.text, EXCERPT), reason) for r, reason in chosen)


def already_stored(session: Session, text: str) -> bool:
    """Whether a memory that applies here makes this claim, in whatever words."""
    record = Record(id="", text=text, project=session.project.label if session.project else "")
    return bool(listed(neighbours(session, record), "duplicate"))


def possible_contradictions(session: Session, record: Record, found: Sequence[Neighbour]) -> tuple[Contradiction, ...]:
    """What the inference model thinks, if one is set up. Its failure never fails a write."""
    model = session.settings["semantic.nli"] if found and not switched_off("NLI") else ""
    words = set(terms(record.text)) if model else set()
    stored = [neighbour.entry.record for neighbour in found if words]
    stored = [other for other in stored if not about_different_things(record, other)]
    near = [r for r in stored if len(words.intersection(terms(r.text))) >= _SHARED_WORDS * len(words)][:_LISTED]
    if not near:
        return ()
    try:
        from holdtrue.inference.nli import contradiction

        probabilities = contradiction(session.models_home, model, record.text, [other.text for other in near])
        scored = sorted(zip(near, probabilities, strict=True), key=lambda pair: -pair[1])
    except Exception:
        if os.environ.get("HOLDTRUE_DEBUG"):
            raise
        return ()
    return tuple(Contradiction(r.id, r.name, round(p, 3)) for r, p in scored if p >= _CONTRADICTS)
