"""Copilot CLI names its fields in camel case for its own hooks, and in snake case for Claude Code's."""

import json
import os
import re

from holdtrue.clients.common import hook
from holdtrue.clients.common.hook import PATCH, READ, WRITE, Fields, Hooks, Payload, Reply, as_text, by_kind, existing

_EXIT = re.compile(r"<[^<>\n]*\bwith exit code (-?\d{1,10})>\s*\Z")  # the last line of a command's result
_AS_CLAUDE_CODES = {"Bash": hook.USERS_SHELL, "Read": READ, "Grep": READ, "Write": WRITE, "Edit": WRITE}
_FIELDS = {
    "sessionId": "session_id",
    "agentId": "agent_id",
    "parentAgentId": "parent_agent_id",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
    "transcriptPath": "transcript_path",
}


class Copilot(Hooks):
    tools = by_kind(
        shell="bash",
        powershell="powershell",
        patch="apply_patch",
        read="view grep rg",
        write="create edit str_replace_editor",
    )
    mute_stage = "pre-tool"  # it would show the context only with the result, and keep no record of it
    counts_bytes = True

    def fields(self, payload: Fields) -> Fields:
        fields = {_FIELDS.get(key, key): value for key, value in payload.items()}
        if parent := fields.get("parent_agent_id"):  # a sub-agent's prompt is the brief, and another agent's words
            fields |= {"session_id": parent, "prompt": ""}
        if session := as_text(fields.get("session_id")):
            fields.setdefault("transcript_path", os.path.join(own(), "session-state", session, "events.jsonl"))
        return fields

    def runs_own_hook(self, stage: str) -> bool:
        return hook.registers(os.path.join(own(), "hooks", "holdtrue.json"), "copilot", stage)

    def starts_beside_prompt(self, event: Payload) -> bool:
        return os.path.isdir(os.path.dirname(event.text("transcript_path")))

    def tool(self, event: Payload) -> tuple[str, Fields]:
        return tool_of(event.text("tool_name"), event.payload.get("tool_input"))

    def outcome(self, event: Payload) -> tuple[str, bool | None]:
        """A command that fails is still a success of the tool."""
        result = event.payload.get("tool_result")
        if not isinstance(result, dict):
            return event.text("error"), True
        output, status = output_and_status(as_text(result.get("textResultForLlm", result.get("text_result_for_llm"))))
        return output, None if status is None else status != 0

    def instruction_files(self, folder: str, root: str) -> list[str]:
        names = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", os.path.join(".github", "copilot-instructions.md"))
        return [*existing([own()], "copilot-instructions.md"), *existing(hook.upwards(folder, root), *names)]

    def compactions(self, event: Payload) -> int:
        transcript = event.text("transcript_path")
        return hook.count_lines(transcript, b'{"type":"session.compaction_complete"', b'"success":true')

    def can_ask(self, event: Payload) -> bool:
        """With nobody there to ask, it refuses the call."""
        return True

    def context(self, event: Payload, stage: str, text: str) -> Reply:
        if prompt := event.text("transformedPrompt"):
            return {"modifiedTransformedPrompt": f"{prompt}\n\n<system_reminder>\n{text}\n</system_reminder>"}
        return {"additionalContext": text}

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"permissionDecision": verdict, "permissionDecisionReason": reason}


def tool_of(name: str, given: object) -> tuple[str, Fields]:
    """A patch comes as bare text, and to Claude Code's hooks as an `Edit`. Other arguments may be JSON in a string."""
    kind = Copilot.tools.get(name) or _AS_CLAUDE_CODES.get(name, "")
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


def output_and_status(result: str) -> tuple[str, int | None]:
    ending = _EXIT.search(result, max(0, len(result) - 200))
    return (result[: ending.start()], int(ending[1])) if ending else (result, None)


def own() -> str:
    return hook.own_folder("COPILOT_HOME", "~/.copilot")


HOOKS = Copilot()
