"""Cursor, as its documentation describes it. This adapter has not been run against the client."""

from __future__ import annotations

import os

from holdtrue.hooks.clients.base import DELETE, READ, SHELL, WRITE, Client, Reply, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from holdtrue.hooks.event import Event

_TOOLS = {
    "Shell": SHELL,
    **dict.fromkeys(["Read", "Grep"], READ),
    **dict.fromkeys(["Write", "Edit", "StrReplace"], WRITE),
    "Delete": DELETE,
}
# Events that are about one kind of tool, and have its arguments at the top level.
_TOOL_EVENTS = {"beforeShellExecution": SHELL, "beforeReadFile": READ}
_STAGES = {"session-start": "sessionStart", "post-tool": "postToolUse"}


class Cursor(Client):
    tools = _TOOLS
    stages = _STAGES
    silence = "{}"  # what is not JSON blocks the action

    def folder(self, event: Event) -> str:
        """A user's hooks run in ~/.cursor, so the working directory says nothing."""
        roots = event.payload.get("workspace_roots")
        root = as_text(roots[0]) if isinstance(roots, list) and roots else os.environ.get("CURSOR_PROJECT_DIR", "")
        return os.path.join(root, event.text("cwd"))

    def tool(self, event: Event) -> tuple[str, dict[str, Any]]:
        return (_TOOL_EVENTS[event.name], event.payload) if event.name in _TOOL_EVENTS else super().tool(event)

    def can_ask(self, event: Event) -> bool:
        """preToolUse accepts "ask", but does not enforce it."""
        return event.name == "beforeShellExecution"

    def context(self, event: Event, stage: str, text: str) -> Reply:
        return {"additional_context": text}

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"permission": verdict, "user_message": reason, "agent_message": reason}


CLIENT = Cursor()
