"""Which memories dispute each other. Only one of a pair has the note, so this table finds it from either side."""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from holdtrue.core.index.catalog import NEWEST_FIRST, Catalog
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.model.disputes import rivals_in
from holdtrue.model.records import Record

SCHEMA = """
CREATE TABLE disputes (id TEXT, rival TEXT, row INT, PRIMARY KEY (id, rival, row)) WITHOUT ROWID;
CREATE INDEX disputes_by_row ON disputes (row);
"""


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
