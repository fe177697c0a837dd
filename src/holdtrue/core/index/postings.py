"""The inverted index: for each term, the places that have it and how much it counts there.

A term's postings are packed arrays in a few blocks. Reading a common term is then a copy, and a
write touches one small block for each of its terms. `Audience` explains `owner`.
"""

import sqlite3
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from holdtrue.core.index import places
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import EVERYONE
from holdtrue.model import cues
from holdtrue.model.records import Record

SCHEMA = f"""-- terms, version 6
{places.SCHEMA}
CREATE TABLE postings (
    term TEXT, owner TEXT, block INT, places BLOB, counts BLOB, PRIMARY KEY (term, owner, block)) WITHOUT ROWID;
CREATE TABLE vocabulary (term TEXT, owner TEXT, backwards TEXT, PRIMARY KEY (term, owner)) WITHOUT ROWID;
CREATE INDEX vocabulary_backwards ON vocabulary (backwards);
CREATE TABLE totals (owner TEXT PRIMARY KEY, records INT) WITHOUT ROWID;
"""
AUTHOR = "@"  # marks a term of the author's name
ONCE = 24  # the count of a term that occurs once in a text of usual length
_USUAL_LENGTH = 16
_LENGTH_POWER = 0.3  # a power law needs no average, so a count holds however the store grows
_NAME_WEIGHT = 2  # a word in a title, heading or alias counts as two in the body
_BLOCK_BITS = places.SLOT_BITS + 10


class Postings(NamedTuple):
    places: "array[int]"  # ascending
    counts: bytearray

    def count_at(self, place: int) -> int:
        at = bisect_left(self.places, place)
        return self.counts[at] if at < len(self.places) and self.places[at] == place else 0

    def put(self, place: int, count: int) -> None:
        """Set a place's count; 0 takes the place out."""
        at = bisect_left(self.places, place)
        if at < len(self.places) and self.places[at] == place:
            del self.places[at], self.counts[at]
        if count:
            self.places.insert(at, place)
            self.counts.insert(at, count)


def read(db: sqlite3.Connection, term: str, member: str) -> Postings:
    select = "SELECT places, counts FROM postings WHERE term = ? AND owner = ? ORDER BY block"
    found = _joined(db.execute(select, (term, EVERYONE)).fetchall())
    if member and (own := db.execute(select, (term, member)).fetchall()):
        for place, count in zip(*_joined(own), strict=True):
            found.put(place, count)
    return found


def size(db: sqlite3.Connection, member: str) -> int:
    select = "SELECT total(records) FROM totals WHERE owner IN ('', ?)"
    return int(db.execute(select, (member,)).fetchone()[0])


def has_authors(db: sqlite3.Connection) -> bool:
    select = "SELECT 1 FROM postings WHERE term > ? AND term < ? LIMIT 1"
    return db.execute(select, (AUTHOR, chr(ord(AUTHOR) + 1))).fetchone() is not None


def weigh(record: Record) -> tuple[dict[str, int], int]:
    """How much each term counts in a record, and the length of its text."""
    found = Counter(terms(record.text))
    length = found.total()
    scale = ONCE / (max(length, 4) / _USUAL_LENGTH) ** _LENGTH_POWER
    counts = {term: count * scale for term, count in found.items()}
    labels = (*record.tags, *(text for _, text in map(cues.parse, record.when)))
    for weight, names in ((_NAME_WEIGHT, (record.title, record.heading, *record.aliases)), (1, labels)):
        for term in set(terms(" ".join(names))):
            counts[term] = counts.get(term, 0) + weight * ONCE
    counts.update({AUTHOR + term: ONCE for term in terms(record.author)})
    return {term: max(1, min(255, round(count))) for term, count in counts.items()}, length


def add(db: sqlite3.Connection, records: Sequence[tuple[int, Record]], owner: str) -> None:
    changes: dict[tuple[str, int], dict[int, int]] = defaultdict(dict)
    lists = []
    for row, record in records:
        if record.kind == "edge":
            continue
        counts, length = weigh(record)
        place = places.assign(db, row, record, length, owner)
        for term, count in counts.items():
            changes[term, place >> _BLOCK_BITS][place] = count
        lists.append((row, "\n".join(counts)))
    db.executemany("INSERT INTO term_lists VALUES (?, ?)", lists)
    _apply(db, changes, len(lists), owner)


def remove(db: sqlite3.Connection, rows: Sequence[int], owner: str) -> None:
    changes: dict[tuple[str, int], dict[int, int]] = defaultdict(dict)
    select = "SELECT place, terms FROM places JOIN term_lists USING (row) WHERE row = ?"
    known = [found for row in rows for found in db.execute(select, (row,))]
    for place, listed in known:
        for term in listed.split("\n"):
            changes[term, place >> _BLOCK_BITS][place] = 0
    for table in ("places", "term_lists"):
        db.executemany(f"DELETE FROM {table} WHERE row = ?", [(row,) for row in rows])
    _apply(db, changes, -len(known), owner)


def _apply(db: sqlite3.Connection, changes: Mapping[tuple[str, int], dict[int, int]], records: int, owner: str) -> None:
    for term, number in sorted(changes):
        key, here = (term, owner, number), "term = ? AND owner = ? AND block = ?"
        before = db.execute(f"SELECT places, counts FROM postings WHERE {here}", key).fetchall()
        block = _joined(before)
        for place, count in changes[term, number].items():
            block.put(place, count)
        if not block.places:
            db.execute(f"DELETE FROM postings WHERE {here}", key)
            if not db.execute("SELECT 1 FROM postings WHERE term = ? AND owner = ?", (term, owner)).fetchone():
                db.execute("DELETE FROM vocabulary WHERE term = ? AND owner = ?", (term, owner))
            continue
        db.execute("REPLACE INTO postings VALUES (?, ?, ?, ?, ?)", (*key, block.places.tobytes(), block.counts))
        if not before and not term.startswith(AUTHOR):
            db.execute("INSERT OR IGNORE INTO vocabulary VALUES (?, ?, ?)", (term, owner, term[::-1]))
    if records:
        count_up = "INSERT INTO totals VALUES (?, ?) ON CONFLICT DO UPDATE SET records = records + excluded.records"
        db.execute(count_up, (owner, records))


def _joined(blocks: Sequence[tuple[bytes, bytes]]) -> Postings:
    packed, counts = zip(*blocks, strict=True) if blocks else ((), ())
    return Postings(array("I", b"".join(packed)), bytearray().join(counts))
