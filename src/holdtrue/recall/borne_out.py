"""Marking a recall's hits by the code, and putting a hit that the code bears out ahead of a stale one."""

import time
from collections.abc import Mapping
from dataclasses import replace

from holdtrue.checks import memory_checks
from holdtrue.checks.marks import Marks
from holdtrue.recall.finder import Found
from holdtrue.recall.signals import Hit
from holdtrue.session import Session

_RUNNERS_UP = 3  # hits that there was no place for, and that may take a stale one's
# A hit answers as well as another if it has this share of that one's words, or is about as near in meaning.
_SHARE_OF_WORDS, _SHARE_OF_MEANING = 0.6, 0.85
_UNMARKED = Marks()


def checked(session: Session, found: Found) -> tuple[Found, dict[str, Marks]]:
    """The hits in their final order, and their marks. Today's code can't judge the past."""
    if found.time.is_past:
        return found, {}
    started = time.monotonic()
    marks = memory_checks.marks(session, (hit.entry for hit in found.hits))
    if not found.question or not any(mark.is_doubted for mark in marks.values()):
        return found, marks
    given = {hit.id for hit in found.hits}
    runners_up = [hit for hit in found.ranked if hit.kept and hit.id not in given][:_RUNNERS_UP]
    marks |= memory_checks.marks(session, (hit.entry for hit in runners_up), since=started)
    return replace(found, hits=_reordered([*found.hits, *runners_up], marks)[: len(found.hits)]), marks


def _reordered(hits: list[Hit], marks: Mapping[str, Marks]) -> list[Hit]:
    """Each verified hit moves up to just before the first doubted one whose question it answers too."""
    ordered: list[Hit] = []
    for hit in hits:
        is_verified = marks.get(hit.id, _UNMARKED).verified
        doubted = (at for at, other in enumerate(ordered) if marks.get(other.id, _UNMARKED).is_doubted)
        rivals = (at for at in doubted if is_verified and _answers_as_well(hit, ordered[at]))
        ordered.insert(next(rivals, len(ordered)), hit)
    return ordered


def _answers_as_well(hit: Hit, other: Hit) -> bool:
    by_words = hit.signal("coverage") >= _SHARE_OF_WORDS * other.signal("coverage") > 0
    by_meaning = hit.signal("meaning") >= _SHARE_OF_MEANING * other.signal("meaning") > 0
    return hit.kept and hit.via == "direct" and (by_words or by_meaning)
