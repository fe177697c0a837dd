"""A client's hooks. A reply is in that client's form alone: Codex ignores one with a key that it doesn't know."""

import json
import os
import re
import sys
from collections.abc import Iterable, Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Fields = dict[str, "Any"]  # of a payload, or a tool's arguments
Reply = dict[str, object]
SHELL, POWERSHELL, PATCH, READ, WRITE, DELETE = "shell", "powershell", "patch", "read", "write", "delete"
USERS_SHELL = POWERSHELL if sys.platform == "win32" else SHELL

EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "pre-tool": "PreToolUse",
    "post-tool": "PostToolUse",
    "session-end": "SessionEnd",
}
_CONTEXT_LIMIT = 10_000
_CUT = "(More is left out; `recall` finds it.)"
_FOLDER = r"""(?:'|\\")[^'"]*|[^\s'"]*"""  # of a program, quoted or not, in a command in JSON


class Payload:
    """What a client sent, before any of it is interpreted."""

    def __init__(self, fields: Fields) -> None:
        self.payload = fields
        self.name = self.text("hook_event_name")

    def text(self, key: str) -> str:
        return as_text(self.payload.get(key))


class Hooks:
    tools: Mapping[str, str]  # what each of its tools does: one of the kinds above
    events: Mapping[str, str] = EVENTS  # its name for each stage
    mute_stage = ""  # at which a reply can't add to the model's context
    counts_bytes = False  # against its limit on added context, and not UTF-16 units
    silence = ""  # what to print when there is nothing to say
    follows_includes = False  # whether `@path` in an instruction file loads that file too
    loads_later: tuple[str, ...] = ()  # parts of the paths of instruction files that it loads once they apply
    may_answer_twice = False  # it may run our hook from two settings files, and these don't show whether it will

    def fields(self, payload: Fields) -> Fields:
        """The payload under the names that Claude Code gives its fields."""
        return payload

    def runs_own_hook(self, stage: str) -> bool:
        """Whether it is sure to run a hook from its own settings, so that one borrowed from another's may be silent."""
        return False

    def starts_beside_prompt(self, event: Payload) -> bool:
        """Whether the `session-start` hook may still be running when the first prompt's is called."""
        return False

    def folder(self, event: Payload) -> str:
        return event.text("cwd")

    def tool(self, event: Payload) -> tuple[str, Fields]:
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

    def context(self, event: Payload, stage: str, text: str) -> Reply:
        name = event.name if event.name in ("SubagentStart", "PostToolUseFailure") else self.events[stage]
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}

    def decision(self, verdict: str, reason: str) -> Reply:
        decided = {"hookEventName": "PreToolUse", "permissionDecision": verdict, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": decided}

    def _size(self, text: str) -> int:
        if self.counts_bytes:
            return len(text.encode(errors="replace"))
        return len(text.encode("utf-16-le", "replace")) // 2

    def fit(self, text: str) -> str:
        """The text within the client's limit. Whole lines go from the end, but for the closing one."""
        *lines, closing = text.split("\n")
        while lines and self._size(text) > _CONTEXT_LIMIT:
            lines.pop()
            text = "\n".join([*lines, _CUT, closing])
        return text


def as_text(value: object) -> str:
    """A payload's field as text that a path may hold. Anything that is not a string counts as absent."""
    return value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""


def by_kind(**names: str) -> dict[str, str]:
    """The kind of each tool, from the names of the tools of each kind."""
    return {name: kind for kind, listed in names.items() for name in listed.split()}


def printed(result: Fields) -> tuple[str, bool | None]:
    """The output and the failure of a command whose result has its streams, and perhaps its exit status."""
    status = result.get("exit_code", result.get("exitCode"))
    output = "\n".join(filter(None, (as_text(result.get(key)) for key in ("output", "stdout", "stderr"))))
    return output, status != 0 if isinstance(status, int) else None


def registers(settings: str, agent: str, stage: str) -> bool:
    """Whether a settings file has our hook for a stage, switched on, and its program is still there."""
    try:
        with open(settings, encoding="utf-8-sig") as file:
            text = file.read()
        if dict(json.loads(text)).get("disableAllHooks"):
            return False
    except (OSError, ValueError, TypeError):
        return False
    named = re.findall(rf"""({_FOLDER})(holdtrue-hook(?:\.exe)?)(?:'|\\")? {agent} {stage}\b""", text)
    return any(not folder or os.path.exists(folder.lstrip("\\\"' ") + program) for folder, program in named)


def count_lines(path: str, opening: bytes, holding: bytes) -> int:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return 0
    with open(path, "rb") as file:
        return sum(line.startswith(opening) and holding in line for line in file)


def existing(folders: Iterable[str], *names: str) -> list[str]:
    return [path for folder in folders for name in names if os.path.isfile(path := os.path.join(folder, name))]


def upwards(folder: str, top: str = "") -> list[str]:
    """A folder and those above it, as far as `top` or the root."""
    parent = os.path.dirname(folder)
    return [folder] if folder in (top, parent) else [folder, *upwards(parent, top)]


def files_below(folder: str, ending: str) -> list[str]:
    return [os.path.join(at, name) for at, _, names in os.walk(folder) for name in names if name.endswith(ending)]


def own_folder(variable: str, default: str) -> str:
    """A client's folder, which an environment variable may have moved."""
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))
