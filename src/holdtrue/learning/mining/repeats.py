"""Merging the findings of many conversations that say the same thing, and ranking them."""

import math
from collections.abc import Iterable

from holdtrue.learning.mining.findings import Trace
from holdtrue.learning.past import Transcript
from holdtrue.model.frozen import frozen

_WORTH_PROPOSING = 0.4  # so that a fix which proves little is proposed once it is seen twice
_MOST_COUNTED = 3  # of a finding's repeats: what happens every day is as likely a chore as a rule


@frozen
class Sighting:
    trace: Trace
    transcript: Transcript


@frozen
class Repeated:
    """Sightings of one thing, the best first."""

    sightings: tuple[Sighting, ...]
    seen: int  # in how many conversations
    worth: float

    @property
    def kind(self) -> str:
        return self.sightings[0].trace.kind

    @property
    def key(self) -> str:
        return self.sightings[0].trace.key


def merged(sightings: Iterable[Sighting]) -> list[Repeated]:
    """What is worth proposing, best first."""
    by_key: dict[str, list[Sighting]] = {}
    for sighting in sorted(sightings, key=lambda each: (each.trace.worth, each.trace.at), reverse=True):
        by_key.setdefault(sighting.trace.key, []).append(sighting)
    worthy = [each for each in map(_repeated, by_key.values()) if each.worth >= _WORTH_PROPOSING]
    return sorted(worthy, key=lambda each: (each.worth, each.seen), reverse=True)


def _repeated(sightings: list[Sighting]) -> Repeated:
    # A conversation that was forked has its first part in two transcripts, with the same ids and times.
    once = {(each.trace.record or each.transcript.path, each.trace.at): each for each in sightings}.values()
    best: dict[str, float] = {}
    for each in once:
        best.setdefault(each.transcript.conversation, each.trace.worth)
    doubt = math.prod(1 - worth for worth in sorted(best.values(), reverse=True)[:_MOST_COUNTED])
    return Repeated(tuple(sightings), len(best), round(1 - doubt, 3))
