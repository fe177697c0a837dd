"""The store's one lock. The operating system holds it, so a dead process holds nothing.

`filelock` would do, but it imports asyncio, which costs more than a whole recall.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from holdtrue.model.errors import StoreError

PATIENCE_SECONDS = 60.0

if sys.platform == "win32":
    import msvcrt

    def _take(descriptor: int) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError as error:
            raise BlockingIOError from error
else:
    import fcntl

    def _take(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


class BusyError(StoreError):
    """Another process held the lock for longer than we would wait."""


class _Caller(threading.local):
    raise_if_cancelled: Callable[[], None] | None = None


_caller = _Caller()


@contextmanager
def unless_cancelled(raise_if_cancelled: Callable[[], None]) -> Iterator[None]:
    """Within this block, this thread gives up waiting for a lock as soon as `raise_if_cancelled` raises."""
    _caller.raise_if_cancelled = raise_if_cancelled
    try:
        yield
    finally:
        _caller.raise_if_cancelled = None


def check_cancelled() -> None:
    if _caller.raise_if_cancelled:
        _caller.raise_if_cancelled()


class Lock:
    """Exclusive between processes, and re-entrant for its owner."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.held = False

    @contextmanager
    def hold(self, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
        if self.held:
            yield
            return
        descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            _wait_for(descriptor, patience)
            self.held = True
            yield
        finally:
            self.held = False
            os.close(descriptor)


def _wait_for(descriptor: int, patience: float) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            return _take(descriptor)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise BusyError(
                    "busy",
                    f"Another process has been writing to the store for {patience:g} seconds.",
                    "Try again when it is done.",
                ) from None
            time.sleep(0.002)
            check_cancelled()
