"""The journal: revisions, approvals, the change log, machine-local state, and unfinished writes.

They share one SQLite file so that a single fsync commits them all together. Unlike the index, it
is not derived from anything.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from holdtrue.core.store import database
from holdtrue.model.result import Frozen, Result

if TYPE_CHECKING:
    from holdtrue.core.store.plan import Plan

SCHEMA = """
CREATE TABLE IF NOT EXISTS revisions (
    number INTEGER PRIMARY KEY, id TEXT, tree TEXT, path TEXT, at TEXT, actor TEXT, digest TEXT, content TEXT,
    follows_another INT);
CREATE INDEX IF NOT EXISTS revisions_by_id ON revisions (id, number);
CREATE INDEX IF NOT EXISTS rewordings ON revisions (at, id) WHERE follows_another;
CREATE TABLE IF NOT EXISTS approvals (tree TEXT, id TEXT, digest TEXT, PRIMARY KEY (tree, id, digest)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS log (
    number INTEGER PRIMARY KEY, at TEXT, actor TEXT, action TEXT, id TEXT, detail TEXT);
CREATE TABLE IF NOT EXISTS state (shelf TEXT, key TEXT, value TEXT, PRIMARY KEY (shelf, key));
CREATE TABLE IF NOT EXISTS intents (number INTEGER PRIMARY KEY, root TEXT, path TEXT, expected TEXT, data BLOB);
"""

T = TypeVar("T")
R = TypeVar("R", bound=Result)


class Revision(Frozen):
    """A version of a file that this machine wrote, approved or saw edited by hand."""

    id: str
    tree: str
    path: str
    at: str
    actor: str
    digest: str
    content: str
    member: str = ""  # who it was, in a workspace


class LogEntry(Result):
    """A change and who made it. It names ids and holds no memory text."""

    at: str
    actor: str
    action: str
    id: str
    detail: str = ""
    member: str = ""  # who it was, in a workspace


class Intent(Frozen):
    """A file about to be replaced by `data`, or deleted if that is None."""

    root: str
    path: str
    expected: str  # the digest of what is there now, or "" for no file
    data: bytes | None


@dataclass(slots=True, eq=False, repr=False)
class Changes:
    """Everything that one commit adds to the journal."""

    intents: dict[tuple[str, str], Intent] = field(default_factory=dict)
    revisions: list[Revision] = field(default_factory=list)
    approvals: list[tuple[str, str, str]] = field(default_factory=list)  # tree key, id, digest
    log: list[LogEntry] = field(default_factory=list)
    state: dict[tuple[str, str], Any] = field(default_factory=dict)  # None deletes
    erased: list[str] = field(default_factory=list)  # ids whose revisions and approvals go

    def __bool__(self) -> bool:
        return any((self.intents, self.revisions, self.approvals, self.log, self.state, self.erased))


# Each item as its table's row. Only a workspace's journal has a column for the member.
_intent_row = attrgetter("root", "path", "expected", "data")
_revision_row = attrgetter("id", "tree", "path", "at", "actor", "digest", "content")
_log_row = attrgetter("at", "actor", "action", "id", "detail")


class Journal:
    _member = "''"  # the SQL that gives a row's member
    _seen = "1"  # and that says whether the row may be read

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        db.execute("PRAGMA synchronous = FULL")
        db.execute("PRAGMA fullfsync = ON")  # for macOS
        db.execute("PRAGMA cache_size = -1000")

    def create(self) -> None:
        database.choose_log(self.db)
        self.db.executescript(f"BEGIN IMMEDIATE; {SCHEMA} PRAGMA user_version = 1; COMMIT;")

    def exists(self) -> bool:
        return bool(self.db.execute("PRAGMA user_version").fetchone()[0])

    def is_sound(self) -> bool:
        """Reads every page, so it is for when damage is suspected, and for `validate`."""
        try:
            broken_items = self.db.execute("SELECT 1 FROM state WHERE NOT json_valid(value)").fetchone()
            return not broken_items and self.db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
        except sqlite3.Error as error:
            if database.is_damage(error):
                return False
            raise

    def salvage(self, damaged: sqlite3.Connection) -> None:
        """Take in what can still be read of a damaged journal, so that approved records go on being served."""
        for table, readable in (("approvals", "1"), ("state", "json_valid(value)"), ("revisions", "1")):
            with database.transaction(self.db), suppress(sqlite3.Error):
                for row in damaged.execute(f"SELECT * FROM {table} WHERE {readable}"):
                    self.db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def commit(self, changes: Changes) -> None:
        """Once this returns, the changes survive a crash."""
        many = self.db.executemany
        with database.transaction(self.db):
            many("DELETE FROM revisions WHERE id = ?", [(id,) for id in changes.erased])
            many("DELETE FROM approvals WHERE id = ?", [(id,) for id in changes.erased])
            many("INSERT INTO intents VALUES (NULL, ?, ?, ?, ?)", map(_intent_row, changes.intents.values()))
            follows = "EXISTS (SELECT 1 FROM revisions WHERE id = ?1)"
            many(
                f"INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, {follows})",
                map(_revision_row, changes.revisions),
            )
            many("INSERT OR IGNORE INTO approvals VALUES (?, ?, ?)", changes.approvals)
            many("INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?)", map(_log_row, changes.log))
            for place, value in changes.state.items():
                self.db.execute("DELETE FROM state WHERE shelf = ? AND key = ?", place)
                if value is not None:
                    self.db.execute("INSERT INTO state VALUES (?, ?, ?)", (*place, json.dumps(value)))

    def intents(self) -> list[Intent]:
        rows = self.db.execute("SELECT root, path, expected, data FROM intents ORDER BY number")
        return [Intent(*row) for row in rows]

    def has_intents(self) -> bool:
        return self.db.execute("SELECT 1 FROM intents LIMIT 1").fetchone() is not None

    def clear_intents(self) -> None:
        # No fsync: carrying out an intent twice does no harm.
        self.db.execute("PRAGMA synchronous = NORMAL")
        try:
            self.db.execute("DELETE FROM intents")
        finally:
            self.db.execute("PRAGMA synchronous = FULL")

    def revisions(self, id: str) -> list[Revision]:
        """Oldest first."""
        return self._revisions("id = ? ORDER BY number", id)

    def latest(self, id: str, tree: str) -> Revision | None:
        return next(iter(self._revisions("id = ? AND tree = ? ORDER BY number DESC LIMIT 1", id, tree)), None)

    def digests(self, tree: str) -> list[tuple[str, str]]:
        """The id and digest of every revision in a tree, the latest first."""
        return self.db.execute(
            f"SELECT id, digest FROM revisions WHERE tree = ? AND {self._seen} ORDER BY number DESC", (tree,)
        ).fetchall()

    def revised_after(self, day: str, limit: int) -> list[str]:
        """The ids of records that got a further revision after a day, the latest first."""
        query = f"SELECT id FROM revisions WHERE follows_another AND at > ? || '~' AND {self._seen} GROUP BY +id"
        return [id for (id,) in self.db.execute(f"{query} ORDER BY max(at) DESC LIMIT ?", (day, limit))]

    def _revisions(self, condition: str, *values: str) -> list[Revision]:
        query = f"SELECT id, tree, path, at, actor, digest, content, {self._member} FROM revisions"
        return [Revision(*row) for row in self.db.execute(f"{query} WHERE {self._seen} AND {condition}", values)]

    def is_approved(self, tree: str, id: str, digest: str) -> bool:
        query = "SELECT 1 FROM approvals WHERE tree = ? AND id = ? AND digest = ?"
        return self.db.execute(query, (tree, id, digest)).fetchone() is not None

    def approvals(self, tree: str) -> list[tuple[str, str]]:
        """The id and digest of every version that was approved in a tree."""
        return self.db.execute("SELECT id, digest FROM approvals WHERE tree = ?", (tree,)).fetchall()

    def log(self, limit: int = -1, ids: Collection[str] = ()) -> list[LogEntry]:
        """Newest first."""
        condition = f"AND id IN ({', '.join('?' * len(ids))})" if ids else ""
        query = f"SELECT at, actor, action, id, detail, {self._member} FROM log WHERE {self._seen} {condition}"
        return [LogEntry(*row) for row in self.db.execute(f"{query} ORDER BY number DESC LIMIT ?", (*ids, limit))]

    def get(self, bucket: str, key: str) -> Any:
        """An item's JSON, or None. Features read theirs through a `Bucket`."""
        query = f"SELECT value FROM state WHERE shelf = ? AND key = ? AND {self._seen}"
        row = self.db.execute(query, (bucket, key)).fetchone()
        return json.loads(row[0]) if row else None

    def bucket(self, bucket: str) -> Iterator[tuple[str, Any]]:
        """Everything in a bucket, oldest first."""
        query = f"SELECT key, value FROM state WHERE shelf = ? AND {self._seen} ORDER BY rowid"
        return ((key, json.loads(value)) for key, value in self.db.execute(query, (bucket,)).fetchall())


class Purging(Frozen):
    """What the user is erasing: a record's id, and every wording that it has had."""

    id: str
    texts: frozenset[str] = frozenset()


def never(purging: Purging, key: str, value: object) -> bool:
    """For a bucket that holds nothing of any record."""
    return False


def keyed_by_its_id(purging: Purging, key: str, value: object) -> bool:
    """For a bucket whose key is a record's id, alone or after a colon."""
    return key.rpartition(":")[2] == purging.id


def _unchanged(value: Any) -> Any:
    return value


class Bucket(Generic[T]):
    """`erase_if` says which items go when a record is purged. Unless it is `never`, list the bucket in
    maintenance/purge.py. `read` and `write` turn JSON into an item and back, where an item is not plain JSON.
    """

    def __init__(
        self,
        name: str,
        *,
        erase_if: Callable[[Purging, str, T], bool],
        read: Callable[[Any], T] = _unchanged,
        write: Callable[[T], Any] = _unchanged,
    ) -> None:
        self.name = name
        self.erase_if = erase_if
        self._read = read
        self._write = write

    @staticmethod
    def of(kind: type[R], name: str, *, erase_if: Callable[[Purging, str, R], bool]) -> Bucket[R]:
        """A bucket whose items are of one class."""
        return Bucket(name, erase_if=erase_if, read=kind.from_json, write=kind.to_json)

    def get(self, journal: Journal, key: str, plan: Plan | None = None) -> T | None:
        """The item under a key; with `plan`, as it will be once that is committed."""
        planned = plan.changes.state if plan else {}
        data = planned[self.name, key] if (self.name, key) in planned else journal.get(self.name, key)
        return None if data is None else self._read(data)

    def items(self, journal: Journal) -> dict[str, T]:
        """Oldest first."""
        return {key: self._read(data) for key, data in journal.bucket(self.name)}

    def put(self, plan: Plan, key: str, item: T) -> None:
        self.change(plan.changes, key, item)

    def drop(self, plan: Plan, key: str) -> None:
        self.change(plan.changes, key, None)

    def change(self, changes: Changes, key: str, item: T | None) -> None:
        """For the few that commit to the journal without a plan. None drops the item."""
        changes.state[self.name, key] = None if item is None else self._write(item)

    def erase(self, journal: Journal, plan: Plan, purging: Purging) -> None:
        for key, item in self.items(journal).items():
            if self.erase_if(purging, key, item):
                self.drop(plan, key)
