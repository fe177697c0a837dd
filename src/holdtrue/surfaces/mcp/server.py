"""The server: seven tools, compact schemas, and errors in one form."""

from collections.abc import Callable
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server import MCPServer, OutgoingMiddleware
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from holdtrue import __version__
from holdtrue.model import errors
from holdtrue.model.errors import HoldtrueError, restart_needed, shown, unexpected
from holdtrue.model.result import compact
from holdtrue.model.text import one_line
from holdtrue.surfaces.mcp import agent, roots
from holdtrue.surfaces.mcp.stdio import Calls, standard_streams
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
