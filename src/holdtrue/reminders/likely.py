"""The memories that probably bear on a moment, by words and meaning, with the chance that each does.

The candidates compete with each other and with saying nothing: a memory has to stand out, and not only come first.
"""

from __future__ import annotations

import math

from holdtrue.guard import routine
from holdtrue.index import reminders
from holdtrue.reminders import evidence, weights, wording
from holdtrue.reminders.moment import COMMAND, FAILURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from sqlite3 import Connection
    from typing import Any

    from holdtrue.inference.space import Space
    from holdtrue.reminders.subject import Subject

_BY_WORDS, _BY_MEANING = 6, 8  # candidates
_SIFTED = 1_500  # places looked through for them, since the best may be other projects'
_BACKGROUND = slice(3, 8)  # the ranks whose cosines show how near the moment is to the store at large
_USUAL_COSINE = 0.1  # stands in for those, in a small store
_WORTH_EMBEDDING = 0.01  # commands come by the hundred, so one must have this chance by its words first


class Candidate:
    def __init__(self, memory: dict[str, Any], signs: dict[str, float]) -> None:
        self.memory = memory
        self.signs = signs
        self.score = 0.0
        self.chance = 0.0
        self.shown = False

    @property
    def id(self) -> str:
        return str(self.memory["id"])


def candidates(
    db: Connection, kind: str, subject: Subject, projects: Collection[str], space: Space | None = None
) -> list[Candidate]:
    """The likeliest first."""
    words = evidence.Words(db, subject)

    def read(memories: dict[int, dict[str, Any]]) -> dict[int, Candidate]:
        return {place: Candidate(memory, _signs(kind, subject, words, memory)) for place, memory in memories.items()}

    found = read(reminders.memories_at(db, words.places()[:_SIFTED], projects, _BY_WORDS))
    judged = _judged(list(found.values()), weights.BY_WORDS[kind], weights.ENOUGH_BY_WORDS[kind])
    is_routine = kind == COMMAND and all(map(routine.only_checks, subject.calls))
    if not space or (is_routine and not any(each.chance >= _WORTH_EMBEDDING for each in judged)):
        return judged
    vector = space.query(subject.gist)
    nearest = reminders.memories_at(db, space.nearest(vector)[:_SIFTED], projects, _BY_MEANING)
    found |= read({place: memory for place, memory in nearest.items() if place not in found})
    cosines = space.cosines(vector, list(found))
    if len(cosines) < len(found):  # a memory that is not yet embedded would lose to any that is
        return judged
    ranked = sorted(cosines.values(), reverse=True) + [_USUAL_COSINE] * _BY_MEANING
    background = sum(ranked[_BACKGROUND]) / len(ranked[_BACKGROUND])
    trivial = max(float(space.query(text) @ vector) for text in wording.TRIVIAL[kind])
    for place, candidate in found.items():
        candidate.signs |= {"meaning": cosines[place], "background": background, "trivial": trivial}
    return _judged(list(found.values()), weights.BY_MEANING[kind], weights.ENOUGH_BY_MEANING[kind])


def warm_up(space: Space) -> bool:
    """Embed one of the texts that every moment is compared with, and say whether any is left."""
    missing = [text for texts in wording.TRIVIAL.values() for text in texts if not space.has_query(text)]
    for text in missing[:1]:
        space.query(text)
    return len(missing) > 1


def _signs(kind: str, subject: Subject, words: evidence.Words, memory: dict[str, Any]) -> dict[str, float]:
    signs = {"bias": 1.0, **words.signs(memory)}
    if kind == COMMAND:
        from holdtrue.reminders import commands

        signs |= commands.signs(subject.calls, memory.get("text", ""), words.weights)
    elif kind == FAILURE:
        from holdtrue.reminders.failures import Failure

        signs |= Failure(subject).signs(memory.get("text", "")[:2000])
    else:
        from holdtrue.reminders import constraints

        signs["constraint"] = constraints.touched(memory, subject.words)
    return signs


def _judged(found: list[Candidate], scale: dict[str, float], enough: float) -> list[Candidate]:
    for candidate in found:
        candidate.score = sum(weight * candidate.signs.get(name, 0) for name, weight in scale.items())
        if candidate.signs.get("other_command"):
            candidate.score = -math.inf
    found.sort(key=lambda candidate: -candidate.score)
    total = 1 + sum(math.exp(candidate.score) for candidate in found)  # saying nothing has a score of 0
    for candidate in found:
        candidate.chance = math.exp(candidate.score) / total
        is_among_equals = candidate.score >= max(weights.BEYOND_DOUBT, found[0].score - 1)
        is_likely = candidate.chance >= (enough if candidate is found[0] else weights.ENOUGH_FOR_ANOTHER)
        candidate.shown = is_likely or is_among_equals or _is_named_outright(candidate.signs)
    return found


def _is_named_outright(signs: dict[str, float]) -> bool:
    """The memory quotes the very command, or the prompt has the whole subject of its constraint."""
    return bool(signs.get("quoted")) or signs.get("constraint") == 1
