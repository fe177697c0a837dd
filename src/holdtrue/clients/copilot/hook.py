"""Copilot CLI names its fields in camel case for its own hooks, and in snake case for Claude Code's."""

from __future__ import annotations

import json
import os
import re

from holdtrue.clients.common.hook import (
    PATCH,
    POWERSHELL,
    READ,
    SHELL,
    USERS_SHELL,
    WRITE,
    Hooks,
    Payload,
    Reply,
    as_text,
    count_lines,
    existing,
    own_folder,
    registers,
    upwards,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EXIT = re.compile(r"<[^<>\n]*\bwith exit code (-?\d{1,10})>\s*\Z")  # the last line of a command's result
_TOOLS = {
    "bash": SHELL,
    "powershell": POWERSHELL,
    "apply_patch": PATCH,
    **dict.fromkeys(["view", "grep", "rg"], READ),
    **dict.fromkeys(["create", "edit", "str_replace_editor"], WRITE),
}
_AS_CLAUDE_CODES = {"Bash": USERS_SHELL, "Read": READ, "Grep": READ, "Write": WRITE, "Edit": WRITE}
_FIELDS = {
    "sessionId": "session_id",
    "agentId": "agent_id",
    "parentAgentId": "parent_agent_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "transcriptPath": "transcript_path",
}
# It takes context before a tool too, but shows it with the result all the same, and keeps no record of it.
_STAGES = {"session-start": "sessionStart", "prompt": "userPromptTransformed", "post-tool": "postToolUse"}


class Copilot(Hooks):
    tools = _TOOLS
    stages = _STAGES

    def fields(self, payload: dict[str, Any]) -> dict[str, Any]:
        fields = {_FIELDS.get(key, key): value for key, value in payload.items()}
        if parent := fields.get("parent_agent_id"):  # a sub-agent's prompt is the brief, and another agent's words
            fields |= {"session_id": parent, "prompt": ""}
        if session := as_text(fields.get("session_id")):
            fields.setdefault("transcript_path", os.path.join(own(), "session-state", session, "events.jsonl"))
        return fields

    def runs_own_hook(self, stage: str) -> bool:
        return registers(os.path.join(own(), "hooks", "holdtrue.json"), "copilot", stage)

    def starts_beside_prompt(self, event: Payload) -> bool:
        return os.path.isdir(os.path.dirname(event.text("transcript_path")))

    def tool(self, event: Payload) -> tuple[str, dict[str, Any]]:
        return tool_of(event.text("tool_name"), event.payload.get("tool_input"))

    def outcome(self, event: Payload) -> tuple[str, bool | None]:
        """A command that fails is still a success of the tool."""
        result = event.payload.get("tool_result")
        if not isinstance(result, dict):
            return event.text("error"), True
        output = as_text(result.get("textResultForLlm", result.get("text_result_for_llm")))
        status = EXIT.search(output, max(0, len(output) - 200))
        return (output[: status.start()], int(status[1]) != 0) if status else (output, None)

    def instruction_files(self, folder: str, root: str) -> list[str]:
        names = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", os.path.join(".github", "copilot-instructions.md"))
        return [*existing([own()], "copilot-instructions.md"), *existing(upwards(folder, root), *names)]

    def compactions(self, event: Payload) -> int:
        return count_lines(event.text("transcript_path"), b'{"type":"session.compaction_complete"', b'"success":true')

    def can_ask(self, event: Payload) -> bool:
        """With nobody there to ask, it refuses the call."""
        return True

    def context(self, event: Payload, stage: str, text: str) -> Reply:
        if prompt := event.text("transformedPrompt"):
            return {"modifiedTransformedPrompt": f"{prompt}\n\n<system_reminder>\n{text}\n</system_reminder>"}
        return {"additionalContext": text}

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"permissionDecision": verdict, "permissionDecisionReason": reason}

    def size(self, text: str) -> int:
        return len(text.encode(errors="replace"))


def tool_of(name: str, given: object) -> tuple[str, dict[str, Any]]:
    """A patch comes as bare text, and to Claude Code's hooks as an `Edit`. Other arguments may be JSON in a string."""
    kind = _TOOLS.get(name) or _AS_CLAUDE_CODES.get(name, "")
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except ValueError:
            given = {"input": given}
    arguments = given if isinstance(given, dict) else {}
    if kind in (PATCH, WRITE) and (patch := arguments.get("input") or arguments.get("patch")):
        return PATCH, {"command": patch}
    if kind == READ or (kind == WRITE and arguments.get("command") == "view"):  # `paths` are where a search starts
        return READ, {**arguments, "path": arguments.get("paths") or arguments.get("path"), "paths": None}
    return kind, arguments


def own() -> str:
    return own_folder("COPILOT_HOME", "~/.copilot")


HOOKS = Copilot()
