"""The journal of a workspace: a copy of the ledger's revisions, log and buckets, in the cache's own SQLite file.

Each row has its owner and project, so any question that a feature puts to the journal is answered for one audience.
"""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple

from holdtrue.core.index.view import EVERYONE, Audience
from holdtrue.core.store import database
from holdtrue.core.store.journal import Changes, Journal, LogEntry, Revision
from holdtrue.workspace.storage.ledger import Commit, Committed, LedgerEntry

RULES = "rules"  # the bucket that holds the rulebook, an item for each record
SCHEMA = """
CREATE TABLE IF NOT EXISTS revisions (
    number INTEGER PRIMARY KEY, owner TEXT, project TEXT, id TEXT, tree TEXT, path TEXT, at TEXT, actor TEXT,
    digest TEXT, content TEXT, member TEXT, follows_another INT);
CREATE INDEX IF NOT EXISTS revisions_by_id ON revisions (id, number);
CREATE INDEX IF NOT EXISTS rewordings ON revisions (at, id) WHERE follows_another;
CREATE TABLE IF NOT EXISTS log (
    number INTEGER PRIMARY KEY, owner TEXT, project TEXT, at TEXT, actor TEXT, action TEXT, id TEXT, detail TEXT,
    member TEXT);
CREATE INDEX IF NOT EXISTS log_by_id ON log (id);
CREATE TABLE IF NOT EXISTS state (
    number INTEGER PRIMARY KEY, owner TEXT, project TEXT, shelf TEXT, key TEXT, value TEXT, UNIQUE (shelf, key, owner));
CREATE TABLE IF NOT EXISTS followed (position INT, stamp TEXT, at INT);
"""


def revision_entry(owner: str, project: str, revision: Revision) -> LedgerEntry:
    return LedgerEntry(owner, project, "revision", revision.id, _packed(astuple(revision)))


def log_entry(owner: str, project: str, logged: LogEntry) -> LedgerEntry:
    return LedgerEntry(owner, project, "log", logged.id, _packed(astuple(logged)))


def state_entry(owner: str, project: str, bucket: str, key: str, value: object) -> LedgerEntry:
    return LedgerEntry(owner, project, "state", json.dumps([bucket, key]), None if value is None else _packed(value))


class Mirror(Journal):
    _member = "member"

    def __init__(self, db: sqlite3.Connection, audience: Audience) -> None:
        self.db = db
        self._seen = audience.condition()

    def commit(self, changes: Changes) -> None:
        """Nothing but the ledger writes here. What the indexer would note of hand edits, a cache has no use for."""

    def is_approved(self, tree: str, id: str, digest: str) -> bool:
        """Only a writer's words get into the team's tree, so nothing in it is quarantined."""
        return True

    def has_intents(self) -> bool:
        return False

    def place_of(self, bucket: str, key: str) -> tuple[str, str] | None:
        """The owner and project of a bucket item that the audience sees."""
        select = f"SELECT owner, project FROM state WHERE shelf = ? AND key = ? AND {self._seen} ORDER BY owner DESC"
        found: tuple[str, str] | None = self.db.execute(select, (bucket, key)).fetchone()
        return found

    def has(self, owner: str, bucket: str, key: str) -> bool:
        select = "SELECT 1 FROM state WHERE shelf = ? AND key = ? AND owner = ?"
        return self.db.execute(select, (bucket, key, owner)).fetchone() is not None

    def shared_keys(self, bucket: str) -> list[str]:
        """The keys of the team's items in a bucket, oldest first, whatever projects the reader is limited to."""
        select = "SELECT key FROM state WHERE shelf = ? AND owner = ? ORDER BY number"
        return [key for (key,) in self.db.execute(select, (bucket, EVERYONE))]

    def unindexed(self, tree: str, number: int) -> list[str]:
        """The ids that have revisions in a tree, and no record there any more."""
        select = f"SELECT id FROM revisions WHERE tree = ? AND {self._seen} AND id NOT IN "
        return [id for (id,) in self.db.execute(f"{select} (SELECT id FROM records WHERE tree = ?)", (tree, number))]

    def followed(self) -> Commit:
        """The last commit that the cache holds whole."""
        return Commit(*self.db.execute("SELECT * FROM followed").fetchone() or ())

    def note_followed(self, commit: Commit) -> None:
        self.db.execute("REPLACE INTO followed (rowid, position, stamp, at) VALUES (1, ?, ?, ?)", commit)

    def take_in(self, page: Iterable[Committed]) -> None:
        """Taking an entry in twice does no harm."""
        with database.transaction(self.db):
            for number, entry, _ in page:
                place = (number, entry.owner, entry.project)
                if entry.kind == "revision":
                    follows = "EXISTS (SELECT 1 FROM revisions WHERE id = ?4 AND owner = ?2 AND number < ?1)"
                    insert = f"REPLACE INTO revisions VALUES ({'?, ' * 11}{follows})"
                    self.db.execute(insert, (*place, *json.loads(entry.value or b"")))
                elif entry.kind == "log":
                    insert = "REPLACE INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                    self.db.execute(insert, (*place, *json.loads(entry.value or b"")))
                elif entry.kind == "state" and entry.value is not None:
                    insert = "REPLACE INTO state VALUES (?, ?, ?, ?, ?, ?)"
                    self.db.execute(insert, (*place, *json.loads(entry.key), entry.value.decode()))
                elif entry.kind == "state":
                    delete = "DELETE FROM state WHERE shelf = ? AND key = ? AND owner = ?"
                    self.db.execute(delete, (*json.loads(entry.key), entry.owner))


def changes_rules(entry: LedgerEntry) -> bool:
    return entry.kind == "state" and json.loads(entry.key)[0] == RULES


def _packed(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
