"""Comparing a whole store with itself, without comparing every memory with every other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.model.text import fold
from holdtrue.writing.gates.parsing import read
from holdtrue.writing.gates.word_rules import Comparison, judge

_COMPARED = 8  # earlier memories, for each memory
_COMMON = 40  # a word that more memories have than this says little about a pair
_AKIN = 0.2  # the share of their words and tags that memories on one theme have in common
_CLUSTER = range(3, 13)


class Pair(Frozen):
    """Places in the list of records, which runs from oldest to newest."""

    newer: int
    older: int
    verdict: Comparison
    akin: bool


def pairs(records: Sequence[Record], progress: Callable[[int, int], None] | None = None) -> Iterator[Pair]:
    """Each memory with the earlier ones that share most of its rarer words."""
    having: dict[str, list[int]] = defaultdict(list)
    words: list[frozenset[str]] = []
    read_once = cache(read)
    for place, record in enumerate(records):
        own = read_once(record.text).keys | {f"#{fold(tag)}" for tag in record.tags}
        lists = sorted((having[word] for word in sorted(own) if having[word]), key=len)
        telling = [places for places in lists if len(places) <= _COMMON] or lists[:2]
        counts = Counter(earlier for places in telling for earlier in places[-_COMMON:])
        for earlier in sorted(counts, key=lambda at: -len(own & words[at]) / len(own | words[at]))[:_COMPARED]:
            shared = len(own & words[earlier])
            akin = shared >= 2 and shared >= _AKIN * len(own | words[earlier])
            yield Pair(place, earlier, judge(record, records[earlier], read_once), akin)
        words.append(own)
        for word in own:
            having[word].append(place)
        if progress:
            progress(place + 1, len(records))


def clusters(ties: Sequence[tuple[int, int]]) -> Iterator[list[int]]:
    """Groups in which each member is tied to most of the others. None is in two."""
    tied: dict[int, set[int]] = defaultdict(set)
    for one, other in ties:
        tied[one].add(other)
        tied[other].add(one)
    free = set(tied)
    for centre in sorted(tied, key=lambda place: (-len(tied[place]), place)):
        if centre not in free:
            continue
        group = [centre]
        for place in sorted(tied[centre] & free, key=lambda place: (-len(tied[place] & tied[centre]), place)):
            if len(group) < _CLUSTER[-1] and 2 * len(tied[place].intersection(group)) > len(group):
                group.append(place)
        if len(group) in _CLUSTER:
            free -= set(group)
            yield sorted(group)
