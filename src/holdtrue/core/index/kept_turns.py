"""The turns of past conversations that `learn --keep` made searchable. They outlive their transcripts."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from holdtrue.core.index.terms import terms
from holdtrue.core.store import database
from holdtrue.model.errors import StoreError
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest

SCHEMA = """
CREATE TABLE IF NOT EXISTS transcripts (
    path BLOB PRIMARY KEY, stamp TEXT, client TEXT, conversation TEXT, project TEXT);
CREATE TABLE IF NOT EXISTS turns (number INTEGER PRIMARY KEY, path BLOB, key TEXT, date TEXT, role TEXT, text TEXT);
CREATE INDEX IF NOT EXISTS turns_by_path ON turns (path);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (terms, tokenize = "ascii tokenchars './+#'");
CREATE TRIGGER IF NOT EXISTS with_its_turn AFTER DELETE ON turns BEGIN DELETE FROM words WHERE rowid = old.number; END;
"""
_SELECT = "SELECT key, turns.date, role, text, client, conversation FROM turns JOIN transcripts USING (path)"


class Turn(Frozen):
    key: str
    date: str
    role: str  # user or agent
    text: str  # past the secret gate
    client: str
    conversation: str


def turn_key(text: str) -> str:
    return digest(text)[:16]


def path_in(home: Path) -> Path:
    """Beside the journal, where it is neither synced nor backed up. One that version 0.1 left in `cache/` is moved."""
    path, former = home / "history" / "conversations.db", home / "cache" / "conversations.db"
    if former.exists() and not path.exists():
        with suppress(OSError):
            former.replace(path)
        return path if path.exists() else former
    return path


@contextmanager
def opened(home: Path, *, scratch: bool = False) -> Iterator["KeptTurns"]:
    path = path_in(home)
    try:
        with closing(database.snapshot(path) if scratch else database.connect(path)) as db:
            db.execute("PRAGMA secure_delete = ON")
            db.executescript(SCHEMA)
            yield KeptTurns(db)
    except sqlite3.Error as error:
        if not database.is_damage(error):
            raise
        next_step = "Put back a copy of it, or drop it with `holdtrue learn --forget`."
        raise StoreError("damaged", f"The kept conversations, in {path}, are damaged.", next_step) from error


class KeptTurns:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def stamps(self) -> dict[str, str]:
        """Each transcript's path, and the state in which it was read."""
        return {os.fsdecode(path): stamp for path, stamp in self.db.execute("SELECT path, stamp FROM transcripts")}

    def replace(
        self, path: Path, stamp: str, client: str, conversation: str, project: str, turns: Iterable[Turn]
    ) -> None:
        name = os.fsencode(path)
        with database.transaction(self.db):
            same = "path = ? OR (client = ? AND conversation = ?)"  # a client may move or compress a transcript
            which = (name, client, conversation)
            self.db.execute(f"DELETE FROM turns WHERE path IN (SELECT path FROM transcripts WHERE {same})", which)
            self.db.execute(f"DELETE FROM transcripts WHERE {same}", which)
            self.db.execute(
                "REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?)", (name, stamp, client, conversation, project)
            )
            for turn in turns:
                values = (name, turn.key, turn.date, turn.role, turn.text)
                number = self.db.execute("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
                self.db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (number, " ".join(terms(turn.text))))

    def search(self, wanted: Collection[str], project: str | None, limit: int) -> list[Turn]:
        """The turns that best match any of these terms, in one project's conversations or in all."""
        query = f"""{_SELECT} JOIN words ON words.rowid = number
            WHERE words MATCH ?1 AND (?2 IS NULL OR project = ?2) ORDER BY words.rank, turns.date DESC LIMIT ?3"""
        match = " OR ".join('"{}"'.format(term.replace('"', '""')) for term in wanted)
        return [Turn(*row) for row in self.db.execute(query, (match, project, limit))] if wanted else []

    def everything(self) -> Iterator[Turn]:
        return (Turn(*row) for row in self.db.execute(_SELECT))

    def erase(self, names: Collection[str]) -> None:
        """Leave nothing of the turns with these keys, or of the conversations with these ids."""
        doomed = {turn.key for turn in self.everything() if turn.key in names}
        whole = "DELETE FROM turns WHERE path IN (SELECT path FROM transcripts WHERE conversation = ?)"
        with self._erasing():
            self.db.executemany("DELETE FROM turns WHERE key = ?", [(key,) for key in doomed])
            self.db.executemany(whole, [(name,) for name in names])

    @contextmanager
    def _erasing(self) -> Iterator[None]:
        with database.transaction(self.db):
            yield
            self.db.execute("INSERT INTO words (words) VALUES ('optimize')")  # or deleted words stay in its pages
