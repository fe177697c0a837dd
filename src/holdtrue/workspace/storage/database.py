"""What a workspace asks of its database, and the SQLite file that serves when none is named."""

import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from holdtrue.core.store import database
from holdtrue.core.store.lock import Lock
from holdtrue.model.errors import StoreError

Row = tuple[Any, ...]
PATIENCE_SECONDS = 30  # for the write lock


class DatabaseAwayError(StoreError):
    """The database can't be reached."""


class Database(ABC):
    """One connection, which threads take turns at. The SQL is what both databases share, with `?` for a value."""

    def __init__(self) -> None:
        self._turn = threading.RLock()

    @abstractmethod
    def run(self, sql: str, *values: object) -> list[Row]: ...

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """Once the block ends well, what it ran survives a crash."""

    @abstractmethod
    def exclusive(self) -> AbstractContextManager[None]:
        """The workspace's write lock, across all processes. It is re-entrant, and a dead process holds nothing."""

    @abstractmethod
    def scrub(self) -> None:
        """Clear deleted rows out of the database's files."""

    @abstractmethod
    def close(self) -> None: ...


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        super().__init__()
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._lock = Lock(path.with_suffix(".lock"))
        self._db = database.connect(path)
        self._db.execute("PRAGMA synchronous = FULL")
        if self.run("PRAGMA journal_mode") != [("wal",)]:
            with self.exclusive():
                self.run("PRAGMA journal_mode = WAL")

    def run(self, sql: str, *values: object) -> list[Row]:
        with self._using() as db:
            return db.execute(sql, values).fetchall()

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._using() as db:
            db.executemany(sql, rows)

    def has_table(self, name: str) -> bool:
        return bool(self.run("SELECT 1 FROM sqlite_schema WHERE name = ?", name))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._using() as db, database.transaction(db):
            yield

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self._turn, self._lock.hold(PATIENCE_SECONDS):
            yield

    def scrub(self) -> None:
        with self._using() as db:
            database.scrub(db)

    def copy_to(self, path: Path) -> None:
        """A consistent copy, even while a server writes."""
        self.run("VACUUM INTO ?", str(path))

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._turn:
                yield self._db
        except sqlite3.Error as error:
            raise DatabaseAwayError(
                "database_unavailable",
                f"The workspace's database refused: {error}. Nothing was saved.",
                "Ask the operator to check its disk, then try again.",
            ) from error
