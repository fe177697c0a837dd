"""The hits' final order: one that the code bears out passes a stale one, and a disputed one brings the other side."""

import time
from collections.abc import Collection, Mapping
from dataclasses import replace

from holdtrue.checks import marking
from holdtrue.checks.marks import Marks
from holdtrue.core.index import disputes
from holdtrue.core.session import Session
from holdtrue.core.store import imported
from holdtrue.retrieval.recall.finder import Found, Query
from holdtrue.retrieval.recall.signals import Hit

_RUNNERS_UP = 3  # hits that there was no place for, and that may come before a stale one
# How well a hit answers beside another: by its share of that one's words, or of its nearness in meaning.
_ALSO_ANSWERS, _ANSWERS_AS_WELL = 0.6, 0.9
_MEANING_POWER = 3  # cosines lie close together, so their ratio counts for more
_LEAST_WORDS, _LEAST_MEANING = 0.4, 0.35  # of the question, for a hit that was cut with the weak tail
_UNMARKED = Marks()


def checked(session: Session, request: Query, found: Found) -> tuple[Found, dict[str, Marks]]:
    """The hits in their final order, with the other side of any dispute, and what the code says of each."""
    found, marks = _by_the_code(session, request, _with_both_sides(found))
    return _with_both_sides(found) if any(hit.disputed for hit in found.hits) else found, marks


def _by_the_code(session: Session, request: Query, found: Found) -> tuple[Found, dict[str, Marks]]:
    """Today's code can't judge the past."""
    if found.time.is_past:
        return found, {}
    started, project = time.monotonic(), found.time.view.project
    marks = marking.marks(session, (hit.entry for hit in found.hits))
    copies = {hit.id for hit in found.hits if imported.changed_source(session.journal, hit.entry.record, project)}
    if not found.question or not (copies or any(mark.is_doubted for mark in marks.values())):
        return found, marks
    given = {hit.id for hit in found.hits}
    runners_up = [hit for hit in found.ranked if hit.id not in given and _answers(hit)][:_RUNNERS_UP]
    marks |= marking.marks(session, (hit.entry for hit in runners_up), since=started)
    hits = _reordered(found.hits, runners_up, marks, copies)[: request.limit or request.budget.items]
    if request.budget.name == "micro" and not request.limit and hits[0].id != found.hits[0].id:
        is_close = len(hits) > 1 and _beside(hits[0], hits[1]) < _ANSWERS_AS_WELL
        hits, found = hits[: 1 + is_close], replace(found, close_call=is_close)
    return replace(found, hits=hits, total=max(found.total, len(hits))), marks


def _reordered(
    hits: list[Hit], runners_up: list[Hit], marks: Mapping[str, Marks], copies: Collection[str]
) -> list[Hit]:
    """Each verified hit moves up to just before the first doubted one whose question it answers too.

    So does a part of an instruction file, past those `copies` of that file which it has since outdated.
    """

    def may_pass(hit: Hit, other: Hit) -> bool:
        if other.id in copies and imported.is_todays(hit.entry.record, other.entry.record):
            return True
        return bool(marks.get(hit.id, _UNMARKED).verified) and marks.get(other.id, _UNMARKED).is_doubted

    ordered: list[Hit] = []
    for number, hit in enumerate((*hits, *runners_up)):
        doubted = (at for at, other in enumerate(ordered) if may_pass(hit, other) and _answers(hit))
        passed = next((at for at in doubted if _beside(hit, ordered[at]) >= _ALSO_ANSWERS), None)
        if passed is not None:  # it may have seemed weak only next to the one that it passes
            confidence = "moderate" if hit.confidence == "weak" != ordered[passed].confidence else hit.confidence
            ordered.insert(passed, replace(hit, kept=True, confidence=confidence))
        elif number < len(hits):
            ordered.append(hit)
    return ordered


def _answers(hit: Hit) -> bool:
    is_near = hit.signal("coverage") >= _LEAST_WORDS or hit.signal("meaning") >= _LEAST_MEANING
    return hit.via == "direct" and (hit.kept or is_near)


def _beside(hit: Hit, other: Hit) -> float:
    def ratio(signal: str) -> float:
        return hit.signal(signal) / other.signal(signal) if other.signal(signal) > 0 else 0

    return max(ratio("coverage"), ratio("meaning") ** _MEANING_POWER)


def _with_both_sides(found: Found) -> Found:
    """The hits, with each disputed one marked and followed at once by what disputes it."""
    time = found.time
    rivals = {} if time.is_past else disputes.rivals(time.catalog, time.view.of("memory"), (h.id for h in found.hits))
    if not rivals:
        return found
    own = {hit.id: hit for hit in found.hits}
    ordered: dict[str, Hit] = {}
    for hit in found.hits:
        ordered.setdefault(hit.id, hit)
        for entry in rivals.get(hit.id, ()):
            brought = Hit(entry, "disputes", hit.id, confidence=hit.confidence)
            ordered.setdefault(entry.record.id, own.get(entry.record.id, brought))
    rivals = disputes.rivals(time.catalog, time.view.of("memory"), ordered)
    hits = [replace(hit, disputed=tuple(e.record.id for e in rivals.get(id, ()))) for id, hit in ordered.items()]
    return replace(found, hits=hits, total=max(found.total, len(hits)))
