"""Twins: one id in two trees, as when a branch still has the file of a memory that was since made private.

Only the newer of the two counts, if the user moved the record here. Otherwise the id may be borrowed, and no date in
a teammate's file can put it in place of the user's own. Two projects are never twins: each may have its own
copy of a template's memory.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from holdtrue.core.store.journal import Journal, Revision

_PAIRS = """
SELECT a.id, a.row, a.tree, a.updated, ta.key, b.row, b.tree, b.updated, tb.key
FROM json_each(?) added CROSS JOIN records a ON a.row = added.value CROSS JOIN records b ON b.id = a.id
    CROSS JOIN trees ta ON ta.number = a.tree CROSS JOIN trees tb ON tb.number = b.tree
WHERE +b.tree != a.tree AND +a.kind IN ('memory', 'page') AND +b.kind IN ('memory', 'page')
    AND b.trust != 'quarantined' AND ta.key != tb.key AND NOT (ta.key LIKE 'project:%' AND tb.key LIKE 'project:%')
"""


class _Copy(NamedTuple):
    row: int
    tree: int
    updated: str
    tree_key: str


def add(db: sqlite3.Connection, journal: Journal, rows: Sequence[int]) -> None:
    if not (pairs := db.execute(_PAIRS, (json.dumps(rows),)).fetchall()):
        return
    changes = journal.log(ids={id for id, *_ in pairs})
    moved_here = {change.id for change in changes if change.action.startswith("made ")}
    for id, *pair in pairs:
        order = partial(_by_age if id in moved_here else _by_first_claim, journal.revisions(id))
        older, newer = sorted((_Copy(*pair[:4]), _Copy(*pair[4:])), key=order)
        db.execute("INSERT OR IGNORE INTO twins VALUES (?, ?, ?)", (older.row, newer.row, newer.tree))


def _by_age(revisions: list[Revision], copy: _Copy) -> tuple[str | int, ...]:
    """Within one second, the order of this machine's own writes tells which is newer."""
    own = (n for n, revision in enumerate(revisions, 1) if revision.tree == copy.tree_key and revision.actor != "hand")
    return copy.updated, max(own, default=0), copy.tree_key == "private"


def _by_first_claim(revisions: list[Revision], copy: _Copy) -> tuple[str | int, ...]:
    """The private copy wins, else the one that was here first."""
    return copy.tree_key == "private", bool(revisions) and revisions[0].tree == copy.tree_key


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    listed = "IN (SELECT value FROM json_each(?1))"
    db.execute(f"DELETE FROM twins WHERE older {listed} OR newer {listed}", (json.dumps(rows),))


def is_newest(trees: Iterable[int]) -> str:
    """SQL that is true of the rows of `records r` that have no newer twin in these trees."""
    return f"r.row NOT IN (SELECT older FROM twins WHERE newer_tree IN ({','.join(map(str, trees))}))"
