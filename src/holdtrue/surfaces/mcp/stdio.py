"""Serving over standard input and output: the two streams, and the calls that are under way."""

import asyncio
import functools
import os
import stat
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

import anyio
from anyio import from_thread, to_thread

from holdtrue.core.store import lock

_LAST_CALLS_SECONDS = 10  # how long calls may go on after the client has closed our input


class _Pipes:
    """What the SDK needs of its two files."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        with suppress(ConnectionError):  # the client has gone, and the input ends next
            await self._writer.drain()


def _are_two_pipes() -> bool:
    """Or two sockets. On a single one, asyncio would take the next request for the end of the output."""
    kinds = {stat.S_IFMT(os.fstat(descriptor).st_mode) for descriptor in (0, 1)}
    return os.name == "posix" and kinds <= {stat.S_IFIFO, stat.S_IFSOCK} and not os.path.sameopenfile(0, 1)


@asynccontextmanager
async def standard_streams() -> AsyncIterator[Any]:
    """One object for both streams, or None where the SDK's own must serve."""
    if not _are_two_pipes():
        yield None
        return
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
    with open(os.dup(0), "rb", 0) as incoming, open(os.dup(1), "wb", 0) as outgoing, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)  # so that no child process reads the client's messages, or writes to it
        os.dup2(2, 1)
        await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), incoming)
        sending, protocol = await loop.connect_write_pipe(asyncio.streams.FlowControlMixin, outgoing)
        sending.set_write_buffer_limits(0)  # `flush` waits for the last byte
        yield _Pipes(reader, asyncio.StreamWriter(sending, protocol, None, loop))


class Calls:
    """Tools run off the event loop, so that the server goes on answering while one waits for the store."""

    def __init__(self) -> None:
        self._turns = anyio.CapacityLimiter(1)  # in the order they came: a `recall` sees the `remember` before it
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
