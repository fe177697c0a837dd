"""Twins: one id in two trees, as when a branch still has the file of a memory that was since made private.

Only the newer of the two counts. Two projects are never twins: each may have its own copy of a template's memory.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence

from holdtrue.store.journal import Journal

_PAIRS = """
SELECT a.id, a.row, a.tree, a.updated, ta.key, b.row, b.tree, b.updated, tb.key
FROM json_each(?) added CROSS JOIN records a ON a.row = added.value CROSS JOIN records b ON b.id = a.id
    CROSS JOIN trees ta ON ta.number = a.tree CROSS JOIN trees tb ON tb.number = b.tree
WHERE +b.tree != a.tree AND +a.kind IN ('memory', 'page') AND +b.kind IN ('memory', 'page')
    AND b.trust != 'quarantined' AND ta.key != tb.key AND NOT (ta.key LIKE 'project:%' AND tb.key LIKE 'project:%')
"""


def add(db: sqlite3.Connection, journal: Journal, rows: Sequence[int]) -> None:
    for id, *pair in db.execute(_PAIRS, (json.dumps(rows),)).fetchall():
        # Within one second, the order of this machine's own writes tells which is newer.
        written = {revision.tree: n for n, revision in enumerate(journal.revisions(id), 1) if revision.actor != "hand"}
        (*_, older, _), (*_, newer, newer_tree) = sorted(
            (updated, written.get(key, 0), key == "private", row, tree)
            for row, tree, updated, key in (pair[:4], pair[4:])
        )
        db.execute("INSERT OR IGNORE INTO twins VALUES (?, ?, ?)", (older, newer, newer_tree))


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    listed = "IN (SELECT value FROM json_each(?1))"
    db.execute(f"DELETE FROM twins WHERE older {listed} OR newer {listed}", (json.dumps(rows),))


def is_newest(trees: Iterable[int]) -> str:
    """SQL that is true of the rows of `records r` that have no newer twin in these trees."""
    return f"r.row NOT IN (SELECT older FROM twins WHERE newer_tree IN ({','.join(map(str, trees))}))"
