"""Merging the findings of many conversations that say the same thing, and ranking them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from holdtrue.learning.mining.findings import CORRECTION, FIX, IS_TERSE, LASTS, MAY_LAST, WORTH_PROPOSING, Trace
from holdtrue.learning.mining.likeness import Likeness
from holdtrue.learning.past import Transcript
from holdtrue.model.frozen import frozen

_COMPARED = 30  # earlier findings for each word, the worthiest first
_FEW = 100  # remarks. Among more, many pairs have a word in common by chance
_FIRM = 2.6  # the likeness of two remarks that share two telling words, and most of all their words
_FOR_ITS_FORM = 0.05  # the most that a lasting form adds to the worth, so that plainer evidence comes first
_MOST_COUNTED = 3  # of a finding's repeats: a remark made every day is as likely a chore as a rule


@frozen
class Sighting:
    trace: Trace
    transcript: Transcript


@frozen
class Repeated:
    """Sightings of one thing, the best worded first."""

    sightings: tuple[Sighting, ...]
    seen: int  # in how many conversations
    worth: float

    @property
    def kind(self) -> str:
        kinds = {sighting.trace.kind for sighting in self.sightings}
        return CORRECTION if CORRECTION in kinds and self.seen > 1 else self.sightings[0].trace.kind

    @property
    def keys(self) -> set[str]:
        return {sighting.trace.key for sighting in self.sightings}


def merged(sightings: Iterable[Sighting], asked_for: Iterable[frozenset[int]]) -> list[Repeated]:
    """What is worth proposing, best first. `asked_for` has the subject of each conversation's requests."""
    by_key: dict[str, list[Sighting]] = {}
    for sighting in sorted(sightings, key=lambda each: -each.trace.worth):
        by_key.setdefault(sighting.trace.key, []).append(sighting)
    fixes = [same for same in by_key.values() if same[0].trace.kind == FIX]
    remarks = [same for same in by_key.values() if same[0].trace.kind != FIX]
    are_few = len(remarks) <= _FEW
    groups = _grouped(remarks, Likeness(_everyday_words(remarks, asked_for), are_few))
    found = (_repeated(group, are_few) for group in (*fixes, *groups))
    worthy = [each for each in found if each.worth >= WORTH_PROPOSING]
    return sorted(worthy, key=lambda each: (each.worth, each.seen), reverse=True)


def _everyday_words(remarks: Sequence[list[Sighting]], asked_for: Iterable[frozenset[int]]) -> set[int]:
    """Words that come up in requests as often as in remarks. They name the product, not a way of working."""
    in_requests = Counter(word for words in asked_for for word in words)
    in_remarks = Counter(word for same in remarks for each in same for word in each.trace.subject)
    return {word for word, times in in_remarks.items() if in_requests[word] >= times}


def _grouped(remarks: Sequence[list[Sighting]], alike: Likeness) -> list[list[Sighting]]:
    """Each group starts from one of the closest pairs, its founders. Only they draw others in, and two groups join
    only on firm ground, or one chance word after another would chain unrelated remarks together.
    """
    groups = {at: [at] for at in range(len(remarks))}  # each remark's group
    founders: set[int] = set()
    for likeness, *pair in sorted(_links([same[0].trace for same in remarks], alike), key=lambda link: -link[0]):
        larger, smaller = sorted((groups[at] for at in pair), key=len, reverse=True)
        may_draw = all(at in founders or len(groups[at]) == 1 for at in pair)
        if larger is smaller or not may_draw or (len(smaller) > 1 and likeness < _FIRM):
            continue
        founders.update(pair if len(larger) == 1 else ())
        larger += smaller
        groups.update(dict.fromkeys(smaller, larger))
    return [[each for member in group for each in remarks[member]] for at, group in groups.items() if group[0] == at]


def _links(traces: Sequence[Trace], alike: Likeness) -> Iterator[tuple[float, int, int]]:
    having: dict[int, list[int]] = {}
    for at, trace in enumerate(traces):
        words = trace.subject | trace.conceded | trace.answered
        for other in sorted({other for word in words for other in having.get(word, ())[:_COMPARED]}):
            if likeness := alike(trace, traces[other]):
                yield likeness, other, at
        for word in words:
            having.setdefault(word, []).append(at)


def _without_copies(sightings: list[Sighting]) -> Iterable[Sighting]:
    """A conversation that was forked has its first part in two transcripts, with the same ids and times."""
    return {
        (each.trace.record or each.transcript.path, each.trace.at, each.trace.key): each for each in sightings
    }.values()


def _repeated(sightings: list[Sighting], are_few: bool) -> Repeated:
    best: dict[str, float] = {}
    for each in _without_copies(sightings):
        best[each.transcript.conversation] = max(best.get(each.transcript.conversation, 0), each.trace.worth)
    doubt = math.prod(1 - worth for worth in sorted(best.values(), reverse=True)[:_MOST_COUNTED])
    having = Counter(word for each in sightings for word in each.trace.subject)

    def merit(each: Sighting) -> tuple[float, str]:
        """Clear, and typical of its repeats. Of equals, the latest, since people change their minds."""
        typical = sum(having[word] - 1 for word in each.trace.subject) / len(sightings)
        return each.trace.clarity + each.trace.worth + 2 * typical, each.trace.at

    worth, alone = 1 - doubt, max(best.values())
    exchanged = Counter(word for each in sightings for word in each.trace.subject | each.trace.answered)
    joining = sum(exchanged[word] > max(1, len(sightings) / 2) for word in having)  # words that most of them have
    if joining <= 1 < len(having):  # perhaps they have met by chance
        worth = min(worth, max(alone, WORTH_PROPOSING) + 0.05 * worth)
    if are_few and len(best) > 1 and (alone if joining > 1 else min(best.values())) >= IS_TERSE:
        worth = max(worth, WORTH_PROPOSING)
    lasting = max(each.trace.lasting for each in sightings)
    if lasting >= (MAY_LAST if len(best) > 1 else LASTS):
        worth = max(worth, WORTH_PROPOSING + _FOR_ITS_FORM * lasting**4)
    elif alone < WORTH_PROPOSING:  # nothing speaks for it but that it came back
        worth = min(worth, WORTH_PROPOSING + 0.03 * worth)
    return Repeated(tuple(sorted(sightings, key=merit, reverse=True)), len(best), round(worth, 3))
