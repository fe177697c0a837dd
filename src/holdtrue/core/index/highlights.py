"""What each memory is worth to a brief, as far as its own words say. The brief adds its use and the branch."""

import sqlite3
from collections.abc import Sequence

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store.projects import project_key
from holdtrue.english.orders import forbids
from holdtrue.english.search_words import FOR_EVERY_TASK, GIVES_A_REASON
from holdtrue.model import cues
from holdtrue.model.records import Record

SCHEMA = """-- highlights, version 2
CREATE TABLE highlights (row INTEGER PRIMARY KEY, project TEXT, worth REAL);
CREATE INDEX highlights_by_worth ON highlights (project, worth);
-- It has all that eligibility asks, so a project's memories are counted without reading them.
CREATE INDEX records_by_project ON records (project, type, updated, row, kind, tree, trust, until);
"""
# What an agent can least work out from the code is worth most.
_BY_TYPE = {"preference": 3.0, "decision": 2.5, "project": 2.0, "procedure": 1.5, "fact": 1.0}
_READ_CHARS = 400


def worth(record: Record) -> float:
    opening = record.text[:_READ_CHARS]
    words = opening.lower().split()
    signs = (
        (3.0, record.enforce),
        (1.0, forbids(opening)),
        (0.7, not FOR_EVERY_TASK.isdisjoint(words)),
        (0.3, not GIVES_A_REASON.isdisjoint(words)),
        (0.5, record.project),
        (-0.7, record.when or record.anchors),  # a reminder brings it at its own moment
        (-1.0, len(words) < 3),
        (-1.5, record.kind == "instruction"),  # a file has many, and they were not chosen one by one
        (-2.0, record.thread),  # a turn of a conversation
        (-5.0, record.unreviewed),
    )
    room_taken = len(opening) / _READ_CHARS / 2
    return _BY_TYPE.get(record.type, 0.5) + sum(value for value, applies in signs if applies) - room_taken


def add(db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
    rows = [
        (row, project_key(record.project) if record.project else "", worth(record))
        for row, record in records
        if record.kind in ("memory", "instruction") and not record.archived and not cues.is_muted(record.when)
    ]
    db.executemany("INSERT INTO highlights VALUES (?, ?, ?)", rows)


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    db.executemany("DELETE FROM highlights WHERE row = ?", [(row,) for row in rows])


def worthiest(catalog: Catalog, view: View, limit: int) -> list[tuple[Entry, float]]:
    """The memories that apply here and are worth most, each with its worth."""
    select = (
        "SELECT h.row, h.worth FROM highlights h CROSS JOIN records r ON r.row = h.row "
        f"WHERE h.project = ? AND NOT r.standing AND {view.condition()} ORDER BY h.worth DESC LIMIT ?"
    )
    keys = ("", *(view.project.visible_keys if view.project else ()))
    found = {row: value for key in keys for row, value in catalog.db.execute(select, (key, limit))}
    rows = sorted(found, key=found.__getitem__, reverse=True)
    return [(entry, found[entry.row]) for entry in catalog.first(view, rows, limit)]
