"""Indexing that waits until a server has sent its reply.

The files are durable and in place by then, and the index is only derived from them. Another process that looks first,
or that comes after a crash, finds their folder changed and indexes them as it would a hand edit.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from holdtrue.core.store.lock import BusyError

_REPLY_SECONDS = 0.002  # for which the interpreter is left to the thread that sends the reply


class Backlog:
    def __init__(self, mutex: AbstractContextManager[object]) -> None:
        self._mutex = mutex
        self._waiting: list[Callable[[], None]] = []
        self._is_open = False

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """What this block writes is indexed just after it, or before the next view of the store if that is sooner."""
        with self._mutex:
            self._is_open = True
            try:
                yield
            finally:
                self._is_open = False
                if self._waiting:
                    threading.Timer(_REPLY_SECONDS, self.work_off).start()

    def do(self, indexing: Callable[[], None]) -> None:
        if self._is_open:
            self._waiting.append(indexing)
        else:
            indexing()

    def work_off(self) -> None:
        with self._mutex:
            while self._waiting:
                with suppress(BusyError, OSError, sqlite3.Error):  # the next refresh finds the files
                    self._waiting.pop(0)()
