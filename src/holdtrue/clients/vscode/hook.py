"""VS Code's own agent, which runs Claude Code's and Copilot CLI's hooks for every tool, whatever their matchers say.

This adapter follows its documentation and its tools' definitions, and has not been run against the client.
"""

from __future__ import annotations

import os

from holdtrue.clients.common.hook import PATCH, READ, USERS_SHELL, WRITE, Hooks, Payload, as_text, existing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {
    **dict.fromkeys(["run_in_terminal", "send_to_terminal", "create_and_run_task", "runTerminalCommand"], USERS_SHELL),
    "apply_patch": PATCH,
    **dict.fromkeys(["read_file", "view_image", "grep_search"], READ),
    **dict.fromkeys(["create_file", "create_directory", "insert_edit_into_file", "edit_notebook_file"], WRITE),
    **dict.fromkeys(["replace_string_in_file", "multi_replace_string_in_file", "editFiles"], WRITE),
}
_FIELDS = {"sessionId": "session_id", "hookEventName": "hook_event_name"}
_STAGES = {"session-start": "SessionStart", "pre-tool": "PreToolUse", "post-tool": "PostToolUse"}  # not at a prompt


class VSCode(Hooks):
    tools = _TOOLS
    stages = _STAGES
    may_answer_twice = True
    loads_later = (".instructions.md",)

    def fields(self, payload: dict[str, Any]) -> dict[str, Any]:
        return {_FIELDS.get(key, key): value for key, value in payload.items()}

    def tool(self, event: Payload) -> tuple[str, dict[str, Any]]:
        kind, arguments = super().tool(event)
        if kind == PATCH:
            return kind, {"command": arguments.get("input")}
        if isinstance(task := arguments.get("task"), dict):
            return kind, {"command": " ".join(map(as_text, [task.get("command"), *_listed(task.get("args"))]))}
        edits = [edit for edit in (arguments, *_listed(arguments.get("replacements"))) if isinstance(edit, dict)]
        paths = [
            *(edit.get(key) for edit in edits for key in ("filePath", "dirPath")),
            *_listed(arguments.get("files")),
        ]
        return kind, {"command": arguments.get("command"), "path": paths, "include": arguments.get("includePattern")}

    def instruction_files(self, folder: str, root: str) -> list[str]:
        return existing([root], "AGENTS.md", os.path.join(".github", "copilot-instructions.md"))

    def can_ask(self, event: Payload) -> bool:
        return True


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


HOOKS = VSCode()
