"""The passages that get embedded, and the cache of their vectors.

The index knows only each passage's key, a hash of its text. The vectors are in a file of their own
for each model, so a rebuild, a rename or a return to earlier words embeds nothing again.
"""

import json
import sqlite3
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

from holdtrue.core.index import hints, places
from holdtrue.core.store import database
from holdtrue.model import cues
from holdtrue.model.records import Record
from holdtrue.model.sentences import assertions
from holdtrue.model.text import digest

SCHEMA = """-- passages, version 2
CREATE TABLE passages (row INT, part INT, place INT, key INT, PRIMARY KEY (row, part)) WITHOUT ROWID;
"""
_PASSAGE_CHARS = 800  # about what a small model reads well
_MAX_PASSAGES = 12
_MAX_CUES = 6
_MAX_SENTENCES = 4


def passages(record: Record) -> list[str]:
    """A record in pieces, each under its names. Each phrase among its cues is a piece too."""
    names = ", ".join(dict.fromkeys(filter(None, (record.title, record.heading, *record.aliases[:8]))))[:300]
    text, pieces = record.text.strip(), list[str]()
    while len(text) > _PASSAGE_CHARS and len(pieces) < _MAX_PASSAGES - 1:
        breaks = (text.rfind(mark, _PASSAGE_CHARS // 2, _PASSAGE_CHARS) for mark in ("\n\n", ". ", "\n", " "))
        end = next((at + 1 for at in breaks if at > 0), _PASSAGE_CHARS)
        pieces.append(text[:end])
        text = text[end:].lstrip()
    named = [f"{names}: {piece}" if names else piece for piece in (*pieces, text[:_PASSAGE_CHARS])]
    return named + cues.of_kind(record.when, cues.PHRASE)[:_MAX_CUES]


def key(passage: str) -> int:
    return int(digest(passage)[:15], 16)


def add(db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
    rows = [
        (row, part, place, key(passage))
        for row, record in records
        if (place := places.place_of(db, row))
        for part, passage in enumerate(passages(record))
    ]
    db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", rows)


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    db.executemany("DELETE FROM passages WHERE row = ?", [(row,) for row in rows])


def since(db: sqlite3.Connection, row: int) -> list[tuple[int, int, int]]:
    """The row, place and key of each passage added after a row."""
    return db.execute("SELECT row, place, key FROM passages WHERE row > ? ORDER BY row", (row,)).fetchall()


def texts(db: sqlite3.Connection, rows: Collection[int]) -> dict[int, str]:
    """The passages of these rows, by key."""
    found = db.execute("SELECT data FROM records WHERE row IN (SELECT value FROM json_each(?))", (json.dumps([*rows]),))
    of_files = (passage for (data,) in found for passage in passages(Record.from_json(json.loads(data))))
    of_cues = (phrase for row in rows for phrase in hints.phrases(db, row))  # some are not in the file
    return {key(passage): passage for passage in (*of_files, *of_cues)}


def sentences(db: sqlite3.Connection, rows: Collection[int]) -> dict[int, str]:
    """By key, the sentences of these rows' memories, with which a new memory will be compared."""
    select = (
        "SELECT data FROM records WHERE row IN (SELECT value FROM json_each(?)) AND +kind = 'memory' AND thread = ''"
    )
    memories = (Record.from_json(json.loads(data)) for (data,) in db.execute(select, (json.dumps([*rows]),)))
    return {key(each): each for memory in memories for each in islice(assertions(memory.text), _MAX_SENTENCES)}


class VectorCache:
    """One model's vectors by key. Where its file is damaged or can't be written, it starts again or stays in memory."""

    def __init__(self, home: Path, fingerprint: str) -> None:
        self.path = home / "cache" / f"vectors-{fingerprint}.db"
        self._db = self._open()

    def close(self) -> None:
        self._db.close()

    def get(self, keys: Sequence[int]) -> dict[int, bytes]:
        query = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        try:
            return dict(self._db.execute(query, (json.dumps(keys),)))
        except sqlite3.Error as error:
            self._recover(error)
            return {}

    def put(self, vectors: dict[int, bytes]) -> None:
        try:
            with database.transaction(self._db):
                self._db.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items())
        except sqlite3.Error as error:
            self._recover(error)

    def keep_only(self, keys: Sequence[int]) -> None:
        try:
            self._db.execute("DELETE FROM vectors WHERE key NOT IN (SELECT value FROM json_each(?))", (str(keys),))
            database.scrub(self._db)
        except sqlite3.Error:
            self._db.close()
            self._delete()

    def _open(self, *, again: bool = True) -> sqlite3.Connection:
        try:
            return _prepared(database.connect(self.path))
        except sqlite3.Error as error:
            if again and database.is_damage(error) and self._delete():
                return self._open(again=False)
            return _prepared(database.snapshot(self.path))

    def _recover(self, error: sqlite3.Error) -> None:
        if database.is_damage(error):
            self._db.close()
            self._delete()
            self._db = self._open()

    def _delete(self) -> bool:
        try:
            database.delete(self.path)
        except OSError:
            return False
        return True


def _prepared(db: sqlite3.Connection) -> sqlite3.Connection:
    try:
        database.choose_log(db)
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector BLOB)")
    except sqlite3.Error:
        db.close()
        raise
    return db


def erase_unused(home: Path, db: sqlite3.Connection) -> None:
    """Leave no vector, of any model, for a text that the index no longer has."""
    for path in list((home / "cache").glob("vectors-*.db")):
        cache = VectorCache(home, path.stem.removeprefix("vectors-"))
        cache.keep_only([key for _, _, key in since(db, 0)])
        cache.close()
