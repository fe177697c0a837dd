"""The link graph: wikilinks, `links` fields and the edge log, kept as written and resolved when read."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from holdtrue.core.index import names
from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.names import Node, Resolver
from holdtrue.core.index.view import Entry, View, until
from holdtrue.core.store import wikilinks
from holdtrue.core.store.edges import GOVERNS, PATH_LABELS, RELATES_TO
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen

SCHEMA = """
-- graph 3
CREATE TABLE nodes (row INTEGER PRIMARY KEY, successor TEXT, names TEXT, places TEXT);
CREATE INDEX nodes_by_successor ON nodes (successor) WHERE successor != '';
CREATE TABLE names (key TEXT, row INT, PRIMARY KEY (key, row)) WITHOUT ROWID;
CREATE INDEX names_by_row ON names (row);
CREATE TABLE links (row INT, subject TEXT, subject_key TEXT, rel TEXT, target TEXT, target_key TEXT);
CREATE INDEX links_by_row ON links (row);
CREATE INDEX links_by_subject ON links (subject_key) WHERE subject_key != '';
CREATE INDEX links_by_target ON links (target_key);
CREATE TABLE retractions (entry TEXT, row INT, PRIMARY KEY (entry, row)) WITHOUT ROWID;
CREATE INDEX retractions_by_row ON retractions (row);
"""
LINKS_TO = "links-to"  # the label of a link in the text
INHERITED = (*PATH_LABELS, RELATES_TO)  # labels that a successor takes over as the subject, too
_IN = "IN (SELECT value FROM json_each(?))"
_RETRACTED = """EXISTS (SELECT 1 FROM retractions x CROSS JOIN records taker ON taker.row = x.row
    WHERE x.entry = records.id AND taker.tree = records.tree AND taker.type = records.type
    AND json_extract(taker.data, '$.links') = json_extract(records.data, '$.links'))"""


class Link(Frozen):
    entry: Entry
    rel: str
    outgoing: bool


class Arc(NamedTuple):
    """An edge as written, and the nodes at its ends: None for a path, or a name that means nothing yet."""

    row: int  # of the note or log entry that says it
    subject: str
    rel: str
    target: str
    tail: Node | None
    head: Node | None
    rests_on: tuple[int, ...] = ()  # the rows that its names mean, and those that took their place


def add(db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
    notes = {row: record for row, record in records if record.kind in ("memory", "page")}
    nodes, keys, links = [], [], []
    for row, path in db.execute(f"SELECT row, path FROM records WHERE row {_IN}", (json.dumps(list(notes)),)):
        record = notes[row]
        known_as, places = names.describe(record, path)
        nodes.append((row, record.superseded_by, json.dumps(known_as), json.dumps(places)))
        keys += [(key, row) for key in names.keys(record.id, known_as, places)]
        links += [(row, "", "", rel, target, names.key(target)) for rel, target in _written_in(record)]
    db.executemany("INSERT INTO nodes VALUES (?, ?, ?, ?)", nodes)
    db.executemany("INSERT INTO names VALUES (?, ?)", sorted(keys))
    touched: list[str] = []
    for row, record in records:
        if record.kind == "edge":
            touched += record.supersedes or [record.id]
            db.executemany("INSERT OR IGNORE INTO retractions VALUES (?, ?)", [(id, row) for id in record.supersedes])
            if not record.supersedes:
                (subject, target), rel = record.links, record.type
                target_key = f"/{rel}" if rel in PATH_LABELS else names.key(target)
                links.append((row, subject, names.key(subject), rel, target, target_key))
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)", links)
    _apply_retractions(db, touched)


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    listed = (json.dumps(list(rows)),)
    freed = [id for (id,) in db.execute(f"SELECT entry FROM retractions WHERE row {_IN}", listed)]
    for table in ("nodes", "names", "links", "retractions"):
        db.execute(f"DELETE FROM {table} WHERE row {_IN}", listed)
    _apply_retractions(db, freed)


def _written_in(record: Record) -> list[tuple[str, str]]:
    listed = [(RELATES_TO, target) for target in map(wikilinks.wiki_target, record.links) if target]
    return listed + [(LINKS_TO, target) for target in wikilinks.targets(record.text)]


def _apply_retractions(db: sqlite3.Connection, ids: Sequence[str]) -> None:
    """A retracted entry counts as archived, so that views and the inbox leave it out like anything else."""
    if ids:
        db.execute(
            f"UPDATE records SET until = iif({_RETRACTED}, ?, ?), "
            f"data = json_set(data, '$.status', iif({_RETRACTED}, 'archived', 'active')) "
            f"WHERE id {_IN} AND +kind = 'edge'",
            (until(True, ""), until(False, ""), json.dumps(list(ids))),
        )


class Graph:
    """The edges that one reader sees. It remembers what it resolved, so make a new one after a write."""

    def __init__(self, catalog: Catalog, view: View) -> None:
        self.resolver = Resolver(catalog, view)
        self._db = catalog.db
        self._notes = view.of("memory", "page").condition()
        self._edges = View(view.trees, view.today, view.project, view.audience, ("edge",), local=view.local).condition()
        self._live = f"(({self._notes}) OR ({self._edges}))"

    def all(self) -> Iterator[Arc]:
        return self._arcs(self._live)

    def said_by(self, rows: Iterable[int]) -> Iterator[Arc]:
        return self._arcs(f"l.row {_IN} AND {self._live}", json.dumps(sorted(rows)))

    def rows_naming(self, rows: Iterable[int]) -> set[int]:
        """The notes and log entries with a link that could mean one of these records, or one that it replaced."""
        nodes = (one for node in filter(None, map(self.resolver.node, rows)) for one in self.resolver.replaced_by(node))
        keys = json.dumps(sorted({key for node in nodes for key in names.keys(node.id, node.names, node.places)}))
        query = f"SELECT row FROM links WHERE target_key {_IN} UNION "
        query += f"SELECT row FROM links WHERE subject_key {_IN} AND subject_key != ''"
        return {row for (row,) in self._db.execute(query, (keys, keys))}

    def with_label(self, rel: str) -> Iterator[Arc]:
        """The edges of a label whose targets are paths."""
        return self._arcs(f"l.target_key = ? AND {self._edges}", f"/{rel}")

    def logged_from(self, subjects: Iterable[str]) -> Iterator[Arc]:
        """The entries of the log whose subject may be one of these names."""
        return self._logged_from({names.key(subject) for subject in subjects})

    def around(self, row: int, limit: int = -1) -> list[Arc]:
        """The edges at a node; `limit` bounds each of: written in it, logged from it, and leading to it."""
        node = self.resolver.node(row)
        if not node:
            return []
        keys = {key for one in self.resolver.replaced_by(node) for key in names.keys(one.id, one.names, one.places)}
        arcs = (
            *self._arcs("l.row = ? LIMIT ?", row, limit),
            *self._logged_from(keys, limit),
            *self._arcs(f"l.target_key {_IN} AND {self._live} LIMIT ?", json.dumps(sorted(keys)), limit),
        )
        return [arc for arc in arcs if (arc.tail == node) != (arc.head == node)]

    def _logged_from(self, keys: set[str], limit: int = -1) -> Iterator[Arc]:
        where = f"l.subject_key {_IN} AND l.subject_key != '' AND {self._edges} LIMIT ?"
        return self._arcs(where, json.dumps(sorted(keys)), limit)

    def _arcs(self, where: str, *values: Any) -> Iterator[Arc]:
        resolver = self.resolver
        query = (
            "SELECT l.row, r.project, l.subject, l.subject_key, l.rel, l.target, l.target_key "
            f"FROM links l CROSS JOIN records r ON r.row = l.row WHERE {where}"
        )
        links = self._db.execute(query, values).fetchall()
        resolver.read(link[0] for link in links)
        for row, project, subject, subject_key, rel, target, target_key in links:
            log = Node(row, "", "edge", project)
            tail = resolver.named(subject, log, subject_key) if subject else resolver.node(row)
            tails = (resolver.succession(tail) if subject and rel in INHERITED else [tail]) if tail else []
            tail = tails[-1] if tails else None
            head = None if rel in PATH_LABELS else resolver.named(target, tail or log, target_key)
            heads = resolver.succession(head) if head else []
            rests_on = tuple(node.row for node in tails + heads)
            yield Arc(row, subject, rel, target, tail, heads[-1] if heads else None, rests_on)


def neighbours(catalog: Catalog, view: View, entry: Entry, limit: int = 16) -> list[Link]:
    """What an entry links to, then what links to it, as far as `view` shows them. A hub's are cut at `limit`."""
    return linked(catalog, view, entry, Graph(catalog, view).around(entry.row, limit))


def linked(catalog: Catalog, view: View, entry: Entry, arcs: Iterable[Arc]) -> list[Link]:
    """The far ends of an entry's edges."""
    ends: dict[tuple[int, str, bool], None] = {}
    for arc in arcs:
        if arc.tail and arc.head:
            outgoing = arc.tail.row == entry.row
            ends[arc.head.row if outgoing else arc.tail.row, arc.rel, outgoing] = None
    rows = list(dict.fromkeys(row for row, _, _ in ends))
    entries = {found.row: found for found in catalog.first(view, rows, len(rows))}
    return [Link(entries[row], rel, outgoing) for row, rel, outgoing in ends if row in entries]


def governing(catalog: Catalog, view: View) -> list[tuple[Entry, str]]:
    """Each memory or page that `governs` a path in this project, with that path or glob."""
    arcs = Graph(catalog, view.only_here()).with_label(GOVERNS)
    pairs = list(dict.fromkeys((arc.tail.row, arc.target) for arc in arcs if arc.tail))
    entries = {entry.row: entry for entry in catalog.first(view, [row for row, _ in pairs], len(pairs))}
    return [(entries[row], glob) for row, glob in pairs if row in entries]
