"""BM25 over the inverted index, and the other terms that a query's term may stand for."""

import json
import math
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from holdtrue.core.index import places, postings
from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.postings import ONCE, Postings
from holdtrue.core.index.terms import is_unspaced
from holdtrue.core.index.view import Entry, View
from holdtrue.model.result import Frozen

_K1 = 0.9
GAIN = tuple(count * (_K1 + 1) / (count + _K1 * ONCE) for count in range(256))
"""What each count adds to a score: 1 for a single mention, and less for each further one."""
ALLOWANCE = 1_500  # postings read one by one: the rarest terms' are, and commoner terms rescore what those found
MAX_TERMS = 32
_RESCORED = 120  # places, at most
_RESCORED_FOR_EACH_MATCH = 6
_IMAGINED_RECORDS = 20  # in a store of three, a word in all three is not yet known to be common

_MOST = 6
_SHORTEST_PART = 5  # shorter parts match by chance: port, Portugal
_SHORTEST_SWAP = 8  # among shorter words, one other letter makes another word: mango, mongo
# How far each kind of relative stands in for the word itself.
_PART, _SLIP = 0.7, 0.8


class WordMatch(Frozen):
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


def relatives(db: sqlite3.Connection, member: str, term: str, *, known: bool) -> dict[str, float]:
    """A term that the index has needs only its compounds: Datenbank, Datenbankverbindung."""
    if is_unspaced(term):
        return (
            dict.fromkeys(_starting(db, member, term, 40) + _ending(db, member, term, 40), 1.0)
            if len(term) == 1
            else {}
        )
    if not term.isalpha() or len(term) < (_SHORTEST_SWAP if known else 4):
        return {}
    found = []
    if len(term) >= _SHORTEST_PART:
        found += _starting(db, member, term, _MOST) + [
            t for t in _ending(db, member, term, _MOST) if len(t) >= len(term) + 4
        ]
    if not term.isascii():  # no stemmer here knows its endings
        found += _starting(db, member, term[: max(4, len(term) - 2)], _MOST)
    if known:
        return {other: _PART for other in found if other != term}
    openings = json.dumps([term[:end] for end in range(_SHORTEST_PART, len(term))])
    found += _terms(db, member, "term IN (SELECT value FROM json_each(?))", openings, limit=_MOST)
    half = len(term) // 2  # one slip leaves one of the halves whole
    near = _starting(db, member, term[:half], 200) + _ending(
        db, member, term[half + 1 :] if half > 2 else term[half:], 200
    )
    return dict.fromkeys(found[:_MOST], _PART) | {other: _SLIP for other in near if is_slip(term, other)}


def is_slip(typed: str, meant: str) -> bool:
    """Whether one letter was doubled, dropped, added, mistyped, or swapped with the next."""
    if abs(len(typed) - len(meant)) > 1 or typed == meant or typed[0] != meant[0]:
        return False
    short, long = sorted((typed, meant), key=len)
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :] and (long[at] == long[at - 1] or len(short) > _SHORTEST_PART)
    if short[at + 1 :] == long[at + 1 :]:
        return len(short) >= _SHORTEST_SWAP
    return len(short) >= _SHORTEST_PART and short[at:] == long[at : at + 2][::-1] + long[at + 2 :]


def _starting(db: sqlite3.Connection, member: str, opening: str, limit: int, column: str = "term") -> list[str]:
    return _terms(db, member, f"{column} BETWEEN ? AND ?", opening, opening + "\U0010ffff", limit=limit)


def _ending(db: sqlite3.Connection, member: str, ending: str, limit: int) -> list[str]:
    return _starting(db, member, ending[::-1], limit, "backwards")


def _terms(db: sqlite3.Connection, member: str, condition: str, *values: str, limit: int) -> list[str]:
    query = f"SELECT DISTINCT term FROM vocabulary WHERE {condition} AND +owner IN ('', ?) LIMIT ?"
    return [term for (term,) in db.execute(query, (*values, member, limit))]
