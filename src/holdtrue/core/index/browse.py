"""Counting and paging through records without a query, and following which come and go.

A changed record gets a new row, so it shows as one that went and one that came.
"""

import json
import sqlite3
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from holdtrue.core.index import places, postings, search
from holdtrue.core.index.catalog import NEWEST_FIRST, Catalog
from holdtrue.core.index.places import Filter
from holdtrue.core.index.view import Entry, View

_BATCH = 64
_BRIEF = "records r INDEXED BY records_in_brief"  # holds all that eligibility asks, without the texts
_TYPE = "iif(r.kind = 'memory', r.type, r.kind)"  # a page is listed as one more type


def matching(
    catalog: Catalog, view: View, wanted: Filter, words: Collection[str], *, only_retired: bool = False
) -> Iterator[Entry]:
    """Every record that passes the filter and has one of the words, the best first; with no words, the newest."""
    if words:
        where, values = _condition(view, wanted, only_retired)
        source = f"json_each(?) j CROSS JOIN places p ON p.place = j.value CROSS JOIN {_BRIEF} ON r.row = p.row"
        ranked = _ranked_places(catalog, view, words)
        for start in range(0, len(ranked), _BATCH):
            batch = json.dumps(ranked[start : start + _BATCH])
            yield from _entries(catalog, view, f"SELECT r.row FROM {source} WHERE {where}", (batch, *values))
        return
    start, size = 0, _BATCH
    while entries := newest(catalog, view, wanted, start, size, only_retired=only_retired):
        yield from entries
        start, size = start + size, size * 2


def newest(
    catalog: Catalog, view: View, wanted: Filter, skip: int, limit: int, *, only_retired: bool = False
) -> list[Entry]:
    where, values = _condition(view, wanted, only_retired)
    query = f"SELECT r.row FROM records r WHERE {where} ORDER BY {NEWEST_FIRST} LIMIT ? OFFSET ?"
    return _entries(catalog, view, query, (*values, limit, skip))


def _condition(view: View, wanted: Filter, only_retired: bool) -> tuple[str, list[Any]]:
    where, values = wanted.condition()
    return f"{where} AND {view.condition()}" + (f" AND r.until <= '{view.today}'" if only_retired else ""), values


def _ranked_places(catalog: Catalog, view: View, words: Collection[str]) -> list[int]:
    records = postings.size(catalog.db, view.audience.member)
    lists = _postings(catalog, view, words)
    weighted = [(search.rarity(records, len(found.places)), found) for found in lists if found.places]
    return search.ranked(search.accumulate(weighted, sys.maxsize))


def _postings(catalog: Catalog, view: View, words: Collection[str]) -> list[postings.Postings]:
    return [postings.read(catalog.db, word, view.audience.member) for word in sorted(set(words))[: search.MAX_TERMS]]


def _entries(catalog: Catalog, view: View, query: str, values: Sequence[object]) -> list[Entry]:
    rows = [row for (row,) in catalog.db.execute(query, values)]
    return catalog.first(view, rows, len(rows))


def by_type(catalog: Catalog, view: View) -> dict[str, int]:
    """How many records there are of each type, the commonest first."""
    query = f"SELECT {_TYPE}, count(*) FROM {_BRIEF} WHERE {view.condition()} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(catalog.db.execute(query))


def by_project(catalog: Catalog, view: View) -> list[tuple[str, int]]:
    """A label of each key that records are filed under, and how many are."""
    query = f"SELECT max(r.row), count(*) FROM {_BRIEF} WHERE r.project != '' AND {view.condition()} GROUP BY r.project"
    counts = dict(catalog.db.execute(query))
    return [(entry.record.project, counts[entry.row]) for entry in catalog.first(view, list(counts), len(counts))]


def of_types(
    catalog: Catalog, view: View, types: Sequence[str], rows: Sequence[int], limit: int, *, then_any: bool = False
) -> list[int]:
    """The first `limit` of these rows that have one of the types. `then_any` fills up with the newest others."""
    where = f"{_TYPE} IN (SELECT value FROM json_each(?)) AND {view.condition()}"
    query = f"SELECT r.row FROM json_each(?) j CROSS JOIN {_BRIEF} ON r.row = j.value WHERE {where} LIMIT ?"
    found = catalog.db.execute(query, (json.dumps(rows), json.dumps(types), limit)).fetchall()
    if then_any and len(found) < limit:
        query = f"SELECT r.row FROM {_BRIEF} WHERE {where} ORDER BY r.row DESC LIMIT ?"
        found += catalog.db.execute(query, (json.dumps(types), limit))
    return list(dict.fromkeys(row for (row,) in found))[:limit]


def common_tags(catalog: Catalog, view: View, limit: int) -> list[str]:
    query = f"SELECT tag FROM tags CROSS JOIN {_BRIEF} USING (row) WHERE {view.condition()} GROUP BY 1"
    return [tag for (tag,) in catalog.db.execute(f"{query} ORDER BY count(*) DESC, 1 LIMIT ?", (limit,))]


def completions(catalog: Catalog, member: str, opening: str, limit: int) -> list[str]:
    """The commonest indexed terms that start this way."""
    query = "SELECT term FROM postings WHERE term BETWEEN ? AND ? AND +owner IN ('', ?) "
    query += "GROUP BY 1 ORDER BY sum(length(counts)) DESC, 1 LIMIT ?"
    values = (opening, opening + "\U0010ffff", member, limit)
    return [term for (term,) in catalog.db.execute(query, values)]


def best_with(
    catalog: Catalog, view: View, words: Collection[str], candidates: Sequence[str]
) -> tuple[str, Entry] | None:
    """The first of the candidate terms that shares a record with most of the words, and that record."""
    lists = [set(found.places) for found in _postings(catalog, view, words)]
    pairs = [(term, place) for term in candidates for place in _postings(catalog, view, [term])[0].places]
    pairs.sort(key=lambda pair: -sum(pair[1] in having for having in lists))
    for best in places.first(catalog, view, Filter(), [place for _, place in pairs], 1):
        return next(term for term, place in pairs if place == best.place), catalog.first(view, [best.row], 1)[0]
    return None


def generation(db: sqlite3.Connection) -> tuple[object, ...]:
    """Differs after any change to a database, whichever connection made it."""
    return db, db.total_changes, db.execute("PRAGMA data_version").fetchone()


def untouched_since(catalog: Catalog, view: View, day: str, after_row: int, limit: int) -> list[Entry]:
    """A page of the records last written before `day`, in the order of their rows."""
    return list(catalog.select(view, "r.row > ? AND +r.updated < ?", (after_row, day), "r.row", limit))


class Difference(NamedTuple):
    came: set[int]
    went: set[int]
    is_first: bool  # all that was worked out before is void, and `came` is every row


class Follower:
    def __init__(self) -> None:
        self._basis: object = None
        self.active: set[int] = set()
        self.retired: set[int] = set()

    def catch_up(self, catalog: Catalog, view: View) -> Difference:
        """A record that is retired or brought back in place has both gone and come."""
        is_first = self._basis != (catalog.db, view)
        was_active, was_retired = (set(), set()) if is_first else (self.active, self.retired)
        query = (
            f"SELECT json_group_array(iif(r.until > ?, r.row, -r.row)) FROM records r INDEXED BY records_in_brief "
            f"WHERE {view.condition()}"
        )
        rows = json.loads(catalog.db.execute(query, (view.today,)).fetchone()[0])
        self._basis = (catalog.db, view)
        self.active, self.retired = {row for row in rows if row > 0}, {-row for row in rows if row < 0}
        came = (self.active - was_active) | (self.retired - was_retired)
        return Difference(came, (was_active - self.active) | (was_retired - self.retired), is_first)

    def forget(self) -> None:
        """Start afresh next time, as after a failure halfway through acting on a difference."""
        self._basis = None
