"""Running tools off the event loop, so that the server goes on answering while one waits for the store."""

import functools
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

import anyio
from anyio import from_thread, to_thread

from holdtrue.core.store import lock

_LAST_CALLS_SECONDS = 10  # how long calls may go on after the client has closed our input


class Calls:
    def __init__(self, at_once: int = 1) -> None:
        """With one at a time, calls run in the order they came: a `recall` sees the `remember` sent before it."""
        self._turns = anyio.CapacityLimiter(at_once)
        self._unanswered = 0

    def in_thread(self, tool: Callable[..., str]) -> Callable[..., Awaitable[str]]:
        """The tool, run in a worker thread. If the client cancels while it waits for the lock, it gives up."""

        def cancellable(arguments: dict[str, Any]) -> str:
            with lock.unless_cancelled(from_thread.check_cancelled):
                return tool(**arguments)

        @functools.wraps(tool)
        async def run(**arguments: Any) -> str:
            return await to_thread.run_sync(cancellable, arguments, limiter=self._turns)

        return run

    @contextmanager
    def counted(self) -> Iterator[None]:
        self._unanswered += 1
        try:
            yield
        finally:
            self._unanswered -= 1

    async def answered(self) -> None:
        """Wait until the calls that have come so far have their answers."""
        with anyio.move_on_after(_LAST_CALLS_SECONDS):
            await anyio.wait_all_tasks_blocked()  # the last call to be read has begun
            while self._unanswered:
                await anyio.sleep(0.01)
            await anyio.wait_all_tasks_blocked()  # the last answer is on its way
