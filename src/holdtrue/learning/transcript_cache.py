"""What was made of each transcript, so that it is read again only when it has changed.

A cache holds sizes, checksums and programs' names, and none of a conversation's words.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

from holdtrue import __version__
from holdtrue.core.store import database
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.result import Frozen, Result, compact

T = TypeVar("T", bound=Result)
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (path BLOB PRIMARY KEY, stamp TEXT, project TEXT, client TEXT, items TEXT);
CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY) WITHOUT ROWID;
"""


def path_of(home: Path, name: str) -> Path:
    """Named for the release, since another may find other things."""
    return home / "cache" / f"{name}-{__version__}.db"


class TranscriptCache(Frozen, Generic[T]):
    db: sqlite3.Connection
    kind: type[T]

    def changed(self, found: Iterable[Transcript]) -> list[Transcript]:
        stamps = dict(self.db.execute("SELECT path, stamp FROM notes"))
        return [each for each in found if stamps.get(os.fsencode(each.path)) != each.stamp]

    def note(self, of: Transcript, items: Iterable[T]) -> None:
        row = (os.fsencode(of.path), of.stamp, of.project_id, of.client, compact(list(items)))
        self.db.execute("REPLACE INTO notes VALUES (?, ?, ?, ?, ?)", row)

    def of(self, transcript: Transcript) -> list[T]:
        rows = self.db.execute("SELECT items FROM notes WHERE path = ?", (os.fsencode(transcript.path),))
        return [self.kind.from_json(each) for (items,) in rows for each in json.loads(items)]

    def of_project(self, id: str) -> Iterator[tuple[str, list[T]]]:
        """Each transcript's client, with its items."""
        for client, items in self.db.execute("SELECT client, items FROM notes WHERE project = ?", (id,)):
            yield client, list(map(self.kind.from_json, json.loads(items)))

    def mark(self, name: str) -> None:
        """Note that some work has nothing more to give."""
        self.db.execute("REPLACE INTO marks VALUES (?)", (name,))

    def is_marked(self, name: str) -> bool:
        return self.db.execute("SELECT 1 FROM marks WHERE name = ?", (name,)).fetchone() is not None


@contextmanager
def open_cache(home: Path, name: str, kind: type[T], *, scratch: bool) -> Iterator[TranscriptCache[T]]:
    """With `scratch`, its changes are thrown away."""
    with database.open_cache(path_of(home, name), _SCHEMA, scratch=scratch) as db:
        yield TranscriptCache(db, kind)
