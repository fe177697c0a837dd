"""Standard input and output on the event loop. The SDK's own streams hand each line to a thread, three times a call."""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any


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
