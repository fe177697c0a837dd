"""Cursor, as its documentation describes it. This adapter has not been run against the client."""

import json
import os

from holdtrue.clients.common import hook
from holdtrue.clients.common.hook import READ, SHELL, Fields, Hooks, Payload, Reply, as_text, by_kind, existing

# Events that are about one kind of tool, and have its arguments at the top level.
_TOOL_EVENTS = {"beforeShellExecution": SHELL, "beforeReadFile": READ}


class Cursor(Hooks):
    tools = by_kind(shell="Shell", read="Read Grep", write="Write Edit StrReplace", delete="Delete")
    mute_stage = "pre-tool"
    silence = "{}"  # what is not JSON blocks the action
    loads_later = ("AGENTS.md", ".cursor/rules/")

    def runs_own_hook(self, stage: str) -> bool:
        return hook.registers(os.path.expanduser("~/.cursor/hooks.json"), "cursor", stage)

    def folder(self, event: Payload) -> str:
        """A user's hooks run in ~/.cursor, so the working directory says nothing."""
        roots = event.payload.get("workspace_roots")
        root = as_text(roots[0]) if isinstance(roots, list) and roots else os.environ.get("CURSOR_PROJECT_DIR", "")
        return os.path.join(root, event.text("cwd"))

    def tool(self, event: Payload) -> tuple[str, Fields]:
        return (_TOOL_EVENTS[event.name], event.payload) if event.name in _TOOL_EVENTS else super().tool(event)

    def outcome(self, event: Payload) -> tuple[str, bool | None]:
        if event.name == "postToolUseFailure":
            return event.text("error_message"), True
        try:
            return hook.printed(dict(json.loads(event.text("tool_output"))))
        except (ValueError, TypeError):
            return event.text("tool_output"), None

    def instruction_files(self, folder: str, root: str) -> list[str]:
        return [*existing([root], "AGENTS.md", ".cursorrules"), *hook.files_below(f"{root}/.cursor/rules", ".mdc")]

    def can_ask(self, event: Payload) -> bool:
        """preToolUse accepts "ask", but does not enforce it."""
        return event.name == "beforeShellExecution"

    def context(self, event: Payload, stage: str, text: str) -> Reply:
        return {"additional_context": text}

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"permission": verdict, "user_message": reason, "agent_message": reason}


HOOKS = Cursor()
