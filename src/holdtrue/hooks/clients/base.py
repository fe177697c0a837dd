"""What the clients have in common."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from holdtrue.hooks.event import Event

Reply = dict[str, object]
SHELL, PATCH, READ, WRITE, DELETE = "shell", "patch", "read", "write", "delete"

_CONTEXT_LIMIT = 10_000
_CUT = "(More is left out; `recall` finds it.)"


class Client:
    tools: Mapping[str, str]  # what each of its tools does: one of the five kinds above
    stages: Mapping[str, str] = {
        "session-start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "post-tool": "PostToolUse",
    }
    silence = ""  # what to print when there is nothing to say

    def folder(self, event: Event) -> str:
        return event.text("cwd")

    def tool(self, event: Event) -> tuple[str, dict[str, Any]]:
        """The kind of the tool that is called, or "" for one that no rule concerns, and its arguments."""
        arguments = event.payload.get("tool_input")
        return self.tools.get(event.text("tool_name"), ""), arguments if isinstance(arguments, dict) else {}

    def can_ask(self, event: Event) -> bool:
        return False

    def takes_context(self, stage: str) -> bool:
        return stage in self.stages

    def context(self, event: Event, stage: str, text: str) -> Reply:
        name = event.name if event.name == "SubagentStart" else self.stages[stage]
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}

    def decision(self, verdict: str, reason: str) -> Reply:
        decided = {"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decided}

    def size(self, text: str) -> int:
        """The length of a text as the client counts it against its limit."""
        return len(text.encode("utf-16-le", "replace")) // 2

    def fit(self, text: str) -> str:
        """The text within the client's limit. Whole lines go from the end, but for the closing one."""
        *lines, closing = text.split("\n")
        while lines and self.size(text) > _CONTEXT_LIMIT:
            lines.pop()
            text = "\n".join([*lines, _CUT, closing])
        return text


def as_text(value: object) -> str:
    """A payload's field as text that a path may hold. Anything that is not a string counts as absent."""
    return value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""
