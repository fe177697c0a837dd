"""A client's hooks. A reply is in that client's form alone: Codex ignores one with a key that it doesn't know."""

from __future__ import annotations

import os

from holdtrue.clients.common.payload import Payload, as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

Reply = dict[str, object]
SHELL, PATCH, READ, WRITE, DELETE = "shell", "patch", "read", "write", "delete"

_CONTEXT_LIMIT = 10_000
_CUT = "(More is left out; `recall` finds it.)"


class Hooks:
    tools: Mapping[str, str]  # what each of its tools does: one of the five kinds above
    stages: Mapping[str, str] = {
        "session-start": "SessionStart",
        "prompt": "UserPromptSubmit",
        "pre-tool": "PreToolUse",
        "post-tool": "PostToolUse",
    }
    silence = ""  # what to print when there is nothing to say
    follows_includes = False  # whether `@path` in an instruction file loads that file too
    loads_later: tuple[str, ...] = ()  # parts of the paths of instruction files that it loads once they apply

    def folder(self, event: Payload) -> str:
        return event.text("cwd")

    def tool(self, event: Payload) -> tuple[str, dict[str, Any]]:
        """The kind of the tool that is called, or "" for one that no rule concerns, and its arguments."""
        arguments = event.payload.get("tool_input")
        return self.tools.get(event.text("tool_name"), ""), arguments if isinstance(arguments, dict) else {}

    def outcome(self, event: Payload) -> tuple[str, bool | None]:
        """What a command printed, and whether it failed. None where the client doesn't say."""
        response = event.payload.get("tool_response")
        return printed(response) if isinstance(response, dict) else (as_text(response), None)

    def instruction_files(self, folder: str, root: str) -> list[str]:
        """The files that the client loads when it starts in this folder of a project."""
        return []

    def compactions(self, event: Payload) -> int:
        """How often the conversation was compacted, in a client that sends no `session-start` to say so."""
        return 0

    def can_ask(self, event: Payload) -> bool:
        return False

    def takes_context(self, stage: str) -> bool:
        return stage in self.stages

    def context(self, event: Payload, stage: str, text: str) -> Reply:
        name = event.name if event.name in ("SubagentStart", "PostToolUseFailure") else self.stages[stage]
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


def printed(result: dict[str, Any]) -> tuple[str, bool | None]:
    """The output and the failure of a command whose result has its streams, and perhaps its exit status."""
    status = result.get("exit_code", result.get("exitCode"))
    output = "\n".join(filter(None, (as_text(result.get(key)) for key in ("output", "stdout", "stderr"))))
    return output, status != 0 if isinstance(status, int) else None


def existing(folders: Iterable[str], *names: str) -> list[str]:
    return [path for folder in folders for name in names if os.path.isfile(path := os.path.join(folder, name))]


def upwards(folder: str, top: str = "") -> list[str]:
    """A folder and those above it, as far as `top` or the root."""
    parent = os.path.dirname(folder)
    return [folder] if folder in (top, parent) else [folder, *upwards(parent, top)]


def files_below(folder: str, ending: str) -> list[str]:
    return [os.path.join(at, name) for at, _, names in os.walk(folder) for name in names if name.endswith(ending)]


def own_folder(variable: str, default: str) -> str:
    return os.path.expanduser(os.environ.get(variable) or default)
