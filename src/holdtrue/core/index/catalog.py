"""The table of records, and the ways to look one up."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from holdtrue.core.index import twins
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store.trees import Tree
from holdtrue.model.records import Record
from holdtrue.model.text import digest, fold

SCHEMA = """
CREATE TABLE trees (number INTEGER PRIMARY KEY, root TEXT, key TEXT, edition INT, project TEXT,
    UNIQUE (root, key, edition));
CREATE TABLE records (
    row INTEGER PRIMARY KEY AUTOINCREMENT, tree INT, kind TEXT, trust TEXT, until TEXT, project TEXT, type TEXT,
    id TEXT, path TEXT, title TEXT, claim TEXT, captured TEXT, updated TEXT, thread TEXT, position INT,
    standing INT, attention INT, digest TEXT, data TEXT);
CREATE INDEX records_by_id ON records (id);
CREATE INDEX records_by_path ON records (tree, path);
CREATE INDEX records_by_title ON records (title) WHERE title != '';
CREATE INDEX records_by_claim ON records (claim);
CREATE INDEX records_by_time ON records (updated);
CREATE INDEX records_by_capture ON records (captured);
CREATE INDEX records_of_other_kinds ON records (row) WHERE kind != 'memory';
CREATE INDEX records_standing ON records (updated) WHERE standing;
CREATE INDEX records_needing_attention ON records (updated) WHERE attention;
CREATE TABLE tags (tag TEXT, row INT, PRIMARY KEY (tag, row)) WITHOUT ROWID;
CREATE INDEX tags_by_row ON tags (row);
CREATE TABLE twins (older INT, newer INT, newer_tree INT, PRIMARY KEY (older, newer)) WITHOUT ROWID;
"""
NEWEST_FIRST = "r.updated DESC, r.row DESC"


def claim_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing or a final full stop."""
    return digest(fold(text).removesuffix("."))[:16]


class Catalog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def tree_number(self, tree: Tree) -> int:
        place = (str(tree.root), tree.key, tree.edition)
        select = "SELECT number FROM trees WHERE root = ? AND key = ? AND edition = ?"
        if not (found := self.db.execute(select, place).fetchone()):
            self.db.execute("INSERT OR IGNORE INTO trees VALUES (NULL, ?, ?, ?, ?)", (*place, tree.project))
            found = self.db.execute(select, place).fetchone()
        return int(found[0])

    def select(
        self, view: View, where: str = "1", values: Sequence[Any] = (), order: str = "", limit: int = -1
    ) -> Iterator[Entry]:
        """Eligible records that meet a condition. For the modules of `index`, where all SQL lives."""
        query = f"SELECT r.row, r.tree, r.path, r.trust, r.digest, r.data FROM records r WHERE ({where}) "
        query += f"AND {view.condition()} {f'ORDER BY {order}' if order else ''} LIMIT ?"
        for row, tree, path, trust, version, data in self.db.execute(query, (*values, limit)).fetchall():
            yield Entry(row, view.tree(tree), path, trust, version, Record.from_json(json.loads(data)))

    def get(self, view: View, id: str) -> Entry | None:
        """Where trees share an id, another project's record comes last, a trusted one first, and then the home's."""
        order = f"r.tree IN ({','.join(map(str, view.other_projects()))}), r.trust = 'quarantined', r.tree"
        return next(self.select(view, "r.id = ?", (id,), order, 1), None)

    def with_ids(self, view: View, ids: Iterable[str]) -> Iterator[Entry]:
        return self.select(view, "r.id IN (SELECT value FROM json_each(?))", (json.dumps(sorted(ids)),))

    def versions(self, view: View) -> dict[str, str]:
        """The digest of each eligible record, by id."""
        return dict(self.db.execute(f"SELECT r.id, r.digest FROM records r WHERE {view.condition()}"))

    def has_untrusted(self, view: View) -> bool:
        """Whether anything in the view's trees is quarantined or has a change waiting."""
        where = f"attention AND trust != 'trusted' AND +tree IN ({','.join(map(str, view.trees))})"
        return self.db.execute(f"SELECT 1 FROM records WHERE {where} LIMIT 1").fetchone() is not None

    def outdated_twins(self, view: View, id: str = "") -> list[Entry]:
        """The records that give way to a newer one with their id in another tree: all of them, or one id's."""
        view = view.notes()
        where = f"r.row IN (SELECT older FROM twins) AND NOT {twins.is_newest(view.trees)} AND ? IN ('', r.id)"
        return list(self.select(replace(view, twins=True), where, (id,), "r.row"))

    def titled(self, view: View, title: str) -> list[Entry]:
        """Records with this given title, case and white space aside."""
        return list(self.select(view, "r.title = ? AND r.title != ''", (fold(title),), "r.row DESC"))

    def saying(self, view: View, text: str) -> list[Entry]:
        """Records with exactly this text, case and white space aside."""
        return list(self.select(view, "r.claim = ?", (claim_key(text),), "r.row"))

    def newest(self, view: View, limit: int = -1, *, tags: Sequence[str] = (), type: str = "") -> list[Entry]:
        where = ["r.row IN (SELECT row FROM tags WHERE tag = ?)"] * len(tags) + ["? IN ('', r.type)"]
        return list(self.select(view, " AND ".join(where), (*map(fold, tags), type), NEWEST_FIRST, limit))

    def standing(self, view: View, limit: int = -1) -> list[Entry]:
        """The user's preferences that hold for every task, newest first."""
        return list(self.select(view, "r.standing", (), NEWEST_FIRST, limit))

    def needing_attention(self, view: View) -> list[Entry]:
        """All that an inbox might hold: what is untrusted or unreviewed, or has rules, a note or a date due."""
        return list(self.select(view, "r.attention", (), "r.updated"))

    def all(self, view: View) -> Iterator[Entry]:
        """Every eligible record, a page at a time."""
        last, where = 0, "r.row > ?" if "memory" in view.kinds else "r.row > ? AND r.kind != 'memory'"
        while page := list(self.select(view, where, (last,), "r.row", 1000)):
            yield from page
            last = page[-1].row

    def first(self, view: View, rows: Sequence[int], limit: int) -> list[Entry]:
        """The first `limit` of these rows that are eligible, in the order given."""
        found: list[Entry] = []
        start, size = 0, limit
        while start < len(rows) and len(found) < limit:
            batch = rows[start : start + size]
            where = "r.row IN (SELECT value FROM json_each(?))"
            by_row = {entry.row: entry for entry in self.select(view, where, (json.dumps(batch),))}
            found += [by_row[row] for row in batch if row in by_row]
            start, size = start + size, size * 2
        return found[:limit]

    def count(self, view: View) -> int:
        return int(self.db.execute(f"SELECT count(*) FROM records r WHERE {view.condition()}").fetchone()[0])
