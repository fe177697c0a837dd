"""Each record's place: a number that puts the records of a thread side by side.

A place is a run and a slot in it. A record outside any thread has a run to itself, at slot 0. So
ranking finds a record's neighbours by adding one, and its thread by shifting, with no lookup.
"""

import json
import re
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.english.search_words import TIME_WORD
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.model.text import fold

SCHEMA = """
CREATE TABLE places (place INTEGER PRIMARY KEY, row INT UNIQUE, length INT, asks INT, dated INT, owner TEXT);
-- All that is asked of a candidate, in a tenth of the pages that the records take.
CREATE INDEX records_in_brief ON records (row, tree, kind, trust, until, project, type, captured);
CREATE TABLE runs (name TEXT, run INT, PRIMARY KEY (name, run)) WITHOUT ROWID;
CREATE UNIQUE INDEX runs_by_number ON runs (run);
CREATE TABLE term_lists (row INTEGER PRIMARY KEY, terms TEXT);
"""
SLOT_BITS = 8
SLOT_MASK = (1 << SLOT_BITS) - 1
_MARGIN = 3  # empty slots at both ends of a run, so that no neighbour is ever in another
_SLOTS = SLOT_MASK - 2 * _MARGIN
FIRST_SLOT = _MARGIN + 1
_CLOSING_CHARS = 120


class Placed(NamedTuple):
    """What ranking needs to know of a record before it is worth reading."""

    place: int
    row: int
    length: int
    asks: bool  # it ends in a question
    replies: bool  # the one before it does
    dated: bool  # it says when
    captured: str
    project: str  # its key


class Filter(Frozen):
    """What a caller asked for, on top of what is eligible."""

    tags: tuple[str, ...] = ()
    type: str = ""
    captured: tuple[str, str] | None = None  # first and last day

    def condition(self) -> tuple[str, list[Any]]:
        parts = ["EXISTS (SELECT 1 FROM tags t WHERE t.tag = ? AND t.row = r.row)"] * len(self.tags)
        values = [fold(tag) for tag in self.tags]
        if self.type:
            parts.append("r.type = ?")
            values.append(self.type)
        if self.captured:
            parts.append("r.captured BETWEEN ? AND ? || '~'")
            values += self.captured
        return " AND ".join(parts) or "1", values

    def admits(self, record: Record) -> bool:
        return self.type in ("", record.type) and set(map(fold, self.tags)) <= set(map(fold, record.tags))


def assign(db: sqlite3.Connection, row: int, record: Record, length: int, owner: str) -> int:
    place = _free_place(db, record, owner)
    dated = re.search(TIME_WORD, record.text[:2_000].lower()) is not None
    asks = any(mark in record.text[-_CLOSING_CHARS:] for mark in "?？")
    values = (place, row, length, asks, dated, owner)
    db.execute("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", values)
    return place


def _free_place(db: sqlite3.Connection, record: Record, owner: str) -> int:
    part, slot = divmod(record.position, _SLOTS)
    name = f"{owner}\n{record.project}\n{record.thread}\n{part}"
    slot = slot + _MARGIN if record.thread and record.position else 0
    if slot:  # two imports may use one thread name; the second then gets a run of its own
        vacant = "SELECT run FROM runs WHERE name = ? AND NOT EXISTS "
        vacant += f"(SELECT 1 FROM places WHERE place = (run << {SLOT_BITS}) + ?) ORDER BY run DESC LIMIT 1"
        if found := db.execute(vacant, (name, slot)).fetchone():
            return int(found[0] << SLOT_BITS) + slot
    last = f"ifnull((SELECT max(place) FROM places), 0) >> {SLOT_BITS}, ifnull((SELECT max(run) FROM runs), 0)"
    run = int(db.execute(f"SELECT max({last})").fetchone()[0]) + 1
    if slot:
        db.execute("INSERT INTO runs VALUES (?, ?)", (name, run))
    return (run << SLOT_BITS) + slot


def place_of(db: sqlite3.Connection, row: int) -> int | None:
    found = db.execute("SELECT place FROM places WHERE row = ?", (row,)).fetchone()
    return found[0] if found else None


def owners(db: sqlite3.Connection, after_row: int) -> dict[int, str]:
    """By place, the member whose private note it is, for the notes added after a row."""
    return dict(db.execute("SELECT place, owner FROM places WHERE row > ? AND owner != ''", (after_row,)))


def first(catalog: Catalog, view: View, wanted: Filter, places: Sequence[int], limit: int) -> list[Placed]:
    """The first `limit` of these places that hold an eligible record, in the order given."""
    where, values = wanted.condition()
    query = (
        f"SELECT p.place, p.row, p.length, p.asks, p.place & {SLOT_MASK} AND EXISTS "
        "(SELECT 1 FROM places WHERE place = p.place - 1 AND asks), p.dated, r.captured, r.project FROM json_each(?) j "
        "CROSS JOIN places p ON p.place = j.value CROSS JOIN records r INDEXED BY records_in_brief "
        "ON r.row = p.row "
        f"WHERE {where} AND {view.condition()} LIMIT ?"
    )
    found: list[Placed] = []
    start, size = 0, limit
    while start < len(places) and len(found) < limit:
        batch = json.dumps(places[start : start + size])
        found += map(Placed._make, catalog.db.execute(query, (batch, *values, limit - len(found))).fetchall())
        start, size = start + size, size * 4
    return found


def newest(catalog: Catalog, view: View, wanted: Filter, limit: int) -> list[Entry]:
    if not wanted.captured:
        return catalog.newest(view, limit, tags=wanted.tags, type=wanted.type)
    return list(catalog.select(view, *wanted.condition(), "r.captured DESC, r.row DESC", limit))
