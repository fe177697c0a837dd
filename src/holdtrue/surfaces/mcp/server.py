"""The server: compact schemas, errors in one form, and calls that run one at a time off the event loop."""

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
from mcp import MCPError, types
from mcp.server import MCPServer, OutgoingMiddleware
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from holdtrue import __version__
from holdtrue.core.store import lock
from holdtrue.model import errors
from holdtrue.model.errors import HoldtrueError, restart_needed, shown, unexpected
from holdtrue.model.result import compact
from holdtrue.model.text import one_line
from holdtrue.surfaces.mcp import agent, roots
from holdtrue.surfaces.mcp.tools import ARGUMENTS, admin, ingest, link, recall, remember, review, status

_TOOLS: list[Callable[..., str]] = [status, recall, remember, link, ingest, review, admin]
TOOLS = {tool.__name__: tool for tool in _TOOLS}
_READS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = types.ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
_ANNOTATIONS = {"status": _READS, "recall": _READS, "link": _WRITES.model_copy(update={"idempotent_hint": True})}
_HARMLESS = ("confirm", "limit")  # an action that has no use for these does what was meant all the same
_INSTRUCTIONS = (
    "Holdtrue is the user's memory across conversations. Call `status`, then `recall` with no query once, unless a "
    "hook gave you the brief. `recall` before reading widely or asking the user to repeat something."
)
_LAST_CALLS_SECONDS = 10  # how long calls may go on after the client has closed our input


class Server(MCPServer[None]):
    def __init__(self, instructions: str = _INSTRUCTIONS) -> None:
        super().__init__(
            "holdtrue",
            instructions=instructions,
            version=__version__,
            log_level="WARNING",
            middleware=[roots.notice_changes, roots.mend_repeated_calls, OutgoingMiddleware(roots.mend_results)],
        )
        self._calls = Calls()
        self._arguments: dict[str, list[str]] = {}
        for name, tool in TOOLS.items():
            description, hints = one_line(tool.__doc__ or ""), _ANNOTATIONS.get(name, _WRITES)
            self.add_tool(
                self._calls.in_thread(tool), description=description, annotations=hints, structured_output=False
            )

    async def list_tools(self) -> list[types.Tool]:
        tools = await super().list_tools()
        for tool in tools:
            properties = {name: _lean(schema) for name, schema in tool.input_schema["properties"].items()}
            required = {"required": names} if (names := tool.input_schema.get("required")) else {}
            tool.input_schema = {"type": "object", "properties": properties, **required}
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> types.CallToolResult | types.InputRequiredResult:
        given = {key: value for key, value in arguments.items() if value is not None}
        if given.get("action") == "job" and isinstance(given.get("text"), dict):  # the answer itself, not its JSON
            given["text"] = compact(given["text"])
        if errors.installation_has_changed():
            return self.refusal(restart_needed())
        try:
            with self._calls.counted():
                await self._refuse_unknown(name, given)
                if context and not agent.remote.get() and (question := await roots.learn(context)):
                    return question
                return await super().call_tool(name, given, context)
        except (ToolError, HoldtrueError) as error:
            return self.refusal(_explained(error))

    def refusal(self, error: HoldtrueError) -> types.CallToolResult:
        text = compact(error.to_json())
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=True)

    async def run_stdio_async(self) -> None:
        """Serve until the input ends and its last calls are answered, which a script that pipes them in relies on."""
        relay, messages = anyio.create_memory_object_stream[SessionMessage | Exception]()
        server = self._lowlevel_server
        async with (
            standard_streams() as pipes,
            stdio_server(pipes, pipes) as (incoming, outgoing),
            anyio.create_task_group() as tasks,
            relay,
        ):
            tasks.start_soon(server.run, messages, outgoing, server.create_initialization_options())
            async for message in incoming:
                await relay.send(message)
            await self._calls.answered()

    async def _refuse_unknown(self, name: str, given: dict[str, Any]) -> None:
        """An argument that was ignored would save or answer the wrong thing."""
        if not self._arguments:
            self._arguments = {tool.name: list(tool.input_schema["properties"]) for tool in await self.list_tools()}
        if name not in self._arguments:
            error = HoldtrueError("bad_tool", f"There is no tool {shown(name)}.", f"Use: {', '.join(TOOLS)}.")
            raise MCPError(types.INVALID_PARAMS, str(error), error.to_json())
        for key in given.keys() - self._arguments[name]:
            known = ", ".join(self._arguments[name]) or "none"
            raise HoldtrueError("bad_argument", f"{name} has no argument {shown(key)}.", f"Its arguments: {known}.")
        action = str(given.get("action", "")).strip().lower().replace("-", "_")
        if (used := ARGUMENTS.get(name, {}).get(action)) is not None:
            for key in {key for key in given if given[key]} - {"action", "project", *_HARMLESS, *used.split()}:
                cause = f"{action} can't honour `{key}`."
                raise HoldtrueError("bad_argument", cause, "Nothing was done. Leave it out.")


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """A parameter's schema without what costs the agent tokens and tells it nothing.

    Some clients reject a union, so only its first form is listed. The others are accepted all the same.
    """
    first, *_ = schema.get("anyOf", [{}])
    lean = {key: value for key, value in schema.items() if key not in ("title", "anyOf") and value}
    return {**lean, **first}


def _explained(error: BaseException) -> HoldtrueError:
    while isinstance(error, ToolError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, ValidationError):
        faults = {str(fault["loc"][0]): fault["msg"] for fault in error.errors()}
        cause = " ".join(f"{name}: {message}." for name, message in faults.items())
        return HoldtrueError("bad_argument", cause, "Correct it, and call the tool again.")
    return error if isinstance(error, HoldtrueError) else unexpected(error)


def serve() -> None:
    agent.connection.is_own_process = True
    Server().run()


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
