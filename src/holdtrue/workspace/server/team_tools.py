"""The seven tools, called for the member whose token came with the request."""

import json
import re
from typing import Any

from mcp import types
from mcp.server.mcpserver import Context

from holdtrue.english.personal import is_personal
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import compact
from holdtrue.surfaces.mcp import agent
from holdtrue.surfaces.mcp.server import Server
from holdtrue.workspace.changes import in_the_viewer
from holdtrue.workspace.members import Member
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.server.auth import member_of
from holdtrue.workspace.server.metrics import Metrics

_OPERATORS_ACTIONS = ("backup", "migrate", "rebuild")
_FILE_ARGUMENTS = ("transcript",)
# What the descriptions say of a laptop, and what holds here instead.
_REWORDED = {
    "`project` is an absolute path": "`project` is its git remote, or a name",
    "private|project|team": "team|private",
    "backup | migrate | ": "",
    " | rebuild (the index)": "",
    ", or a transcript's path": "",
}
_AT_A_TERMINAL = re.compile(r"(?:with|in) `holdtrue review[^`]*`")
_INSTRUCTIONS = (
    "Holdtrue is your team's memory across conversations. Call `status`, then `recall` with no query once. `recall` "
    "before reading widely or asking the user to repeat something. `project` is the address of the repository's git "
    'remote, or a name. The team sees what you save, unless it is about the user or its visibility is "private". '
    "Reviewers decide the inbox in the viewer."
)


class Tools(Server):
    def __init__(self, workspace: Workspace, metrics: Metrics) -> None:
        super().__init__(_INSTRUCTIONS)
        self._workspace = workspace
        self._metrics = metrics

    async def list_tools(self) -> list[types.Tool]:
        tools = await super().list_tools()
        for tool in tools:
            for laptops, ours in _REWORDED.items():
                tool.description = (tool.description or "").replace(laptops, ours)
        return tools

    def refusal(self, error: HoldtrueError) -> types.CallToolResult:
        if error.code == "user_only":  # a laptop's next step is its user's terminal
            error = HoldtrueError(error.code, error.cause, in_the_viewer().next_step)
        return super().refusal(error)

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> types.CallToolResult | types.InputRequiredResult:
        request = context.request_context.request if context else None
        assert request is not None  # every call comes over HTTP
        session = self._workspace.session(member_of(request), "mcp")
        try:
            arguments = _allowed(session.who, name, arguments)
        except HoldtrueError as error:
            self._metrics.count_call(name, failed=True)
            return self.refusal(error)
        token = agent.remote.set(session)
        try:
            result = await super().call_tool(name, arguments, context)
        finally:
            agent.remote.reset(token)
        if isinstance(result, types.CallToolResult):
            self._metrics.count_call(name, failed=bool(result.is_error))
            for block in result.content:
                if isinstance(block, types.TextContent):
                    block.text = _for_the_viewer(session.without_server_paths(block.text))
        return result


def _for_the_viewer(text: str) -> str:
    """A reply whose next step is not at a terminal, since a member's has no way to the workspace's inbox."""
    if not (_AT_A_TERMINAL.search(text) or '"published":' in text):
        return text
    reply = json.loads(text)
    reply.pop("published", None)  # when a laptop would share a link
    if "next_step" in (advice := reply.get("error", reply)):
        advice["next_step"] = _AT_A_TERMINAL.sub("in the workspace's viewer", advice["next_step"])
    return compact(reply)


def _allowed(member: Member, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Refuse what can be seen from the arguments alone. What a call would change is checked when it commits."""
    action = _word(arguments, "action")
    if tool == "admin" and action in _OPERATORS_ACTIONS:
        cause = f"`{action}` acts on the server's own store, which is the operator's."
        raise HoldtrueError("operator_only", cause, "Ask whoever runs the workspace.")
    if tool == "admin" and any(arguments.get(name) for name in _FILE_ARGUMENTS):
        cause = "Nothing that is sent to a workspace can name a file on its server."
        raise HoldtrueError("no_server_files", cause, "Send the words themselves, as `text`.")
    asked = _word(arguments, "visibility")
    may_be_private = asked == "private" if asked else is_personal(str(arguments.get("text")))
    names_a_note = any(arguments.get(name) for name in ("id", "title", "supersedes", "crystallizes"))
    if tool == "remember" and not (may_be_private or names_a_note or arguments.get("learned")):
        member.require("writer", "change the team's memories")  # or a duplicate would be told to try `force`
    if tool == "admin" and action == "lines" and not member.has("writer"):
        return {**arguments, "no_touch": True}  # reading lines would otherwise reorder them
    return arguments


def _word(arguments: dict[str, Any], name: str) -> str:
    return str(arguments.get(name) or "").strip().lower()
