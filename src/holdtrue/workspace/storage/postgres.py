"""PostgreSQL as a workspace's database. The connection is made when it is needed, and again after it is lost."""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from holdtrue.core.store.lock import BusyError
from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.text import one_line
from holdtrue.workspace.storage.database import PATIENCE_SECONDS, Database, DatabaseAwayError, Row

_log = logging.getLogger(__name__)
# One lock for each schema, so that workspaces which share a database don't wait for each other.
_LOCK = "hashtext('holdtrue'), hashtext(current_schema())"
# The URL may overrule these. They bound the wait for a database whose machine has gone silent.
_CONNECTING = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 10, "application_name": "holdtrue"}
# The keepalives free the write lock when it is our machine that goes silent.
_SETTINGS = f"SET lock_timeout = '{PATIENCE_SECONDS}s'; SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 2"
_NOT_SAVED = "Nothing was saved."
_MAYBE_SAVED = "It went away during the commit, so the change is either saved whole or not at all."


class Postgres(Database):
    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            self._options: dict[str, Any] = {**_CONNECTING, "client_encoding": "utf8", **conninfo_to_dict(url)}
        except psycopg.ProgrammingError:  # its message would repeat the password
            step = "Write it as postgresql://USER:PASSWORD@HOST/NAME, with special characters percent-encoded."
            raise HoldtrueError("bad_database", "The database's URL can't be read.", step) from None
        self._connection: psycopg.Connection[Row] | None = None
        self._rests_until = 0.0
        self._locked = False
        self._in_transaction = False

    def run(self, sql: str, *values: object) -> list[Row]:
        with self._turn, self._explained():
            had_connection = self._connection is not None
            try:
                return self._run(sql, values)
            except psycopg.OperationalError:
                # The first query after a restart finds the old connection dead. Unless that held something, ask again.
                if not (had_connection and self._may_reconnect and self._connection and self._connection.broken):
                    raise
            return self._run(sql, values)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._turn, self._explained():
            self._connected().cursor().executemany(sql.replace("?", "%s"), rows)

    def has_table(self, name: str) -> bool:
        return bool(self.run("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?", name))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._turn:
            self.run("BEGIN")
            self._in_transaction = True
            try:
                yield
                with self._explained(_MAYBE_SAVED):
                    self._run("COMMIT")
            except BaseException:
                self._unless_lost("ROLLBACK")
                raise
            finally:
                self._in_transaction = False

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self._turn:
            if self._locked:
                yield
                return
            self.run(f"SELECT pg_advisory_lock({_LOCK})")
            self._locked = True
            try:
                yield
            finally:
                self._unless_lost(f"SELECT pg_advisory_unlock({_LOCK})")
                self._locked = False

    def scrub(self) -> None:
        """A plain VACUUM leaves the bytes in their pages. This writes the table anew, and lets old logs be reused."""
        with self.exclusive():
            self.run("VACUUM FULL holdtrue_entries")
        with suppress(StoreError):  # it takes the role pg_checkpoint; else the next one comes within minutes
            self.run("CHECKPOINT")

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @property
    def _may_reconnect(self) -> bool:
        """A new connection has neither the lock nor the transaction of the old one."""
        return not (self._locked or self._in_transaction)

    def _connected(self) -> psycopg.Connection[Row]:
        if self._connection is None or (self._connection.closed and self._may_reconnect):
            self._connection = None
            self._connection = self._connect()
        return self._connection

    def _connect(self) -> psycopg.Connection[Row]:
        if time.monotonic() < self._rests_until:
            raise _away(_NOT_SAVED)
        started = time.monotonic()
        try:
            connection = psycopg.connect(**self._options, autocommit=True)
        except psycopg.OperationalError:
            # After a slow failure, the requests that queued up meanwhile fail at once, and not one after another.
            self._rests_until = time.monotonic() + (time.monotonic() - started) / 2
            raise
        connection.execute(_SETTINGS)
        return connection

    def _run(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        cursor = self._connected().execute(sql.replace("?", "%s"), values or None, binary=True)
        return cursor.fetchall() if cursor.description else []

    def _unless_lost(self, sql: str) -> None:
        """Let go of something that a lost connection has let go of already."""
        with suppress(psycopg.OperationalError, DatabaseAwayError):
            self._run(sql)

    @contextmanager
    def _explained(self, outcome: str = _NOT_SAVED) -> Iterator[None]:
        try:
            yield
        except psycopg.errors.LockNotAvailable as error:
            cause = f"Another process has been writing to the workspace for {PATIENCE_SECONDS} seconds. {outcome}"
            raise BusyError("busy", cause, "Try again when it is done.") from error
        except psycopg.OperationalError as error:
            _log.warning("PostgreSQL: %s", one_line(str(error)))  # it names hosts and users, so members don't get it
            raise _away(outcome) from error
        except psycopg.Error as error:
            cause = f"The workspace's database refused: {error.diag.message_primary or error}. {_NOT_SAVED}"
            raise StoreError("database_refused", cause, "The operator should check its user's rights.") from error


def _away(outcome: str) -> DatabaseAwayError:
    cause = f"The workspace's database can't be reached. {outcome}"
    return DatabaseAwayError("database_unavailable", cause, "Try again shortly. The server's log has the reason.")
