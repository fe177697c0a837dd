"""Disputes: review notes that name the memories which one may contradict. The table finds them from either side."""

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from holdtrue.core.index.catalog import NEWEST_FIRST, Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.model.records import Record

_OPENING = "It may contradict "

SCHEMA = """
CREATE TABLE disputes (id TEXT, rival TEXT, row INT, PRIMARY KEY (id, rival, row)) WITHOUT ROWID;
CREATE INDEX disputes_by_row ON disputes (row);
"""


def rivals_in(review_note: str) -> dict[str, float]:
    """The id of each memory that the note names, with the probability that the two disagree."""
    if not review_note.startswith(_OPENING):
        return {}
    return {id: float(chance) for id, chance in re.findall(r"(\w[\w.-]*) \(([01]\.\d+)\)", review_note)}


def note_of(rivals: Mapping[str, float]) -> str:
    listed = ", ".join(f"{id} ({chance:.2f})" for id, chance in rivals.items())
    return f"{_OPENING}{listed}." if rivals else ""


def add(db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
    noted = [(record.id, rival, row) for row, record in records for rival in rivals_in(record.review_note)]
    both_ways = [*noted, *((rival, id, row) for id, rival, row in noted)]
    db.executemany("INSERT OR IGNORE INTO disputes VALUES (?, ?, ?)", [p for p in both_ways if p[0] != p[1]])


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    db.executemany("DELETE FROM disputes WHERE row = ?", [(row,) for row in rows])


def rivals(catalog: Catalog, view: View, ids: Iterable[str]) -> dict[str, list[Entry]]:
    """For each of these memories that is disputed, the other side, newest first. Both sides must be in the view."""
    query = (
        "SELECT DISTINCT d.id, d.rival FROM disputes d JOIN records r ON r.row = d.row "
        f"WHERE d.id IN (SELECT value FROM json_each(?)) AND {view.condition()}"
    )
    named: dict[str, list[str]] = {}
    for id, rival in catalog.db.execute(query, (json.dumps(list(ids)),)).fetchall():
        named.setdefault(id, []).append(rival)
    among = "r.id IN (SELECT value FROM json_each(?))"
    return {
        id: others
        for id, names in named.items()
        if catalog.get(view, id) and (others := list(catalog.select(view, among, (json.dumps(names),), NEWEST_FIRST)))
    }
