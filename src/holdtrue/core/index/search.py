"""BM25 over the inverted index, at a cost that hardly grows with the store."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from holdtrue.core.index import places, postings
from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.index.postings import ONCE, Postings
from holdtrue.model.frozen import frozen

_K1 = 0.9
GAIN = tuple(count * (_K1 + 1) / (count + _K1 * ONCE) for count in range(256))
"""What each count adds to a score: 1 for a single mention, and less for each further one."""
ALLOWANCE = 1_500  # postings read one by one: the rarest terms' are, and commoner terms rescore what those found
MAX_TERMS = 32
_RESCORED = 120  # places, at most
_RESCORED_FOR_EACH_MATCH = 6
_IMAGINED_RECORDS = 20  # in a store of three, a word in all three is not yet known to be common


@frozen
class WordMatch:
    entry: Entry
    score: float
    coverage: float  # the share of the terms' weight that the record has


def search(catalog: Catalog, view: View, terms: Iterable[str], limit: int) -> list[WordMatch]:
    """The eligible records that best match some of the terms."""
    db, member = catalog.db, view.audience.member
    records = postings.size(db, member)
    lists = sorted((postings.read(db, term, member) for term in sorted(set(terms))), key=lambda p: len(p.places))
    weighted = [(rarity(records, len(found.places)), found) for found in lists]
    whole = sum(weight for weight, _ in weighted)
    weighted = [pair for pair in weighted if pair[1].places][:MAX_TERMS]
    scores = accumulate(weighted, max(ALLOWANCE // 2, limit), min(_RESCORED_FOR_EACH_MATCH * limit, _RESCORED))
    best = {p.row: p.place for p in places.first(catalog, view, places.Filter(), ranked(scores), limit)}
    return [
        WordMatch(entry, scores[place], sum(weight for weight, found in weighted if found.count_at(place)) / whole)
        for entry in catalog.first(view, list(best), limit)
        for place in (best[entry.row],)
    ]


def rarity(records: int, count: int) -> float:
    return math.log(1 + (records + _IMAGINED_RECORDS - count) / (max(count, 1) + 0.5))


def ranked(scores: dict[int, float]) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)


def accumulate(weighted: Sequence[tuple[float, Postings]], allowance: int, most: int = _RESCORED) -> dict[int, float]:
    """Scores by place, for enough places that the best are among them."""
    scores: dict[int, float] = {}
    common = []
    for weight, found in sorted(weighted, key=lambda pair: len(pair[1].places)):
        if len(found.places) > allowance:
            common.append((weight, found))
            continue
        allowance -= len(found.places)
        gains = dict(zip(found.places, map(weight.__mul__, map(GAIN.__getitem__, found.counts)), strict=True))
        for place in gains.keys() & scores.keys():
            gains[place] += scores[place]
        scores |= gains
    if common:
        # Ties are many among the rare terms' places, so those that also have a common term are asked for.
        lists = [found for _, found in common]
        rescored = {*ranked(scores)[:most], *_shared(lists, most // 2), *_shared(lists, most // 2, set(scores))}
        scores |= dict.fromkeys(rescored - scores.keys(), 0.0)
        for weight, (having, counts) in common:
            last = len(having) - 1
            for place in rescored:
                if having[at := bisect_left(having, place, 0, last)] == place:
                    scores[place] += weight * GAIN[counts[at]]
    return scores


def _shared(lists: Sequence[Postings], most: int, among: set[int] | None = None) -> list[int]:
    """The newest of the places that have as many of these terms as any has, taking the rarest first."""
    if among is None:
        among, lists = set(lists[0].places), lists[1:]
    for found in lists:
        if len(among) <= most:
            break
        among = among.intersection(found.places) or among
    return sorted(among)[-most:]
