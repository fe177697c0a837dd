"""BM25 over the inverted index, at a cost that does not grow with the store."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from holdtrue.index.catalog import Catalog
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry

K1, B = 1.2, 0.4
_MAX_TERMS = 32
_POSTINGS_READ = 4_000  # the rarest terms are read whole; the rest only rescore what those found
_RESCORED = 200


@dataclass(frozen=True, slots=True)
class Match:
    entry: Entry
    score: float
    coverage: float  # the share of the terms' weight that the record has


def search(catalog: Catalog, view: View, terms: Iterable[str], limit: int) -> list[Match]:
    """The eligible records that best match some of the terms."""
    db = catalog.db
    wanted = set(terms)
    records, length = db.execute("SELECT records, length FROM totals").fetchone()
    query = "SELECT term, records FROM vocabulary WHERE term IN (SELECT value FROM json_each(?)) ORDER BY 2, 1"
    counts = db.execute(query, (json.dumps(list(wanted)),)).fetchall()
    average = length / records if length else 1
    scores: dict[int, float] = defaultdict(float)
    covered: dict[int, float] = defaultdict(float)
    whole = (len(wanted) - len(counts)) * _rarity(records, 1)
    allowance = _POSTINGS_READ
    for term, count in counts[:_MAX_TERMS]:
        select = "SELECT row, weight, length FROM postings WHERE term = ?"
        if count <= allowance or not scores:
            postings = db.execute(f"{select} ORDER BY row DESC LIMIT ?", (term, allowance))
            allowance -= count
        else:
            best = json.dumps(sorted(scores, key=scores.__getitem__, reverse=True)[:_RESCORED])
            postings = db.execute(f"{select} AND row IN (SELECT value FROM json_each(?))", (term, best))
        rarity = _rarity(records, count)
        whole += rarity
        for row, weight, size in postings:
            scores[row] += rarity * weight * (K1 + 1) / (weight + K1 * (1 - B + B * size / average))
            covered[row] += rarity
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return [Match(e, scores[e.row], covered[e.row] / whole) for e in catalog.first(view, ranked, limit)]


def _rarity(records: int, count: int) -> float:
    return math.log(1 + (records - count + 0.5) / (count + 0.5))
