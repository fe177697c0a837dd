"""OpenCode has no hooks of its own. The payloads come from `plugin.js`, and the replies go to it."""

from __future__ import annotations

import os

from holdtrue.clients.common.hook import (
    PATCH,
    READ,
    SHELL,
    WRITE,
    Hooks,
    Payload,
    Reply,
    as_text,
    existing,
    own_folder,
    upwards,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {
    "bash": SHELL,
    "apply_patch": PATCH,
    **dict.fromkeys(["read", "grep"], READ),
    **dict.fromkeys(["edit", "multiedit", "write"], WRITE),
}
_STAGES = {"session-start": "chat.message", "prompt": "chat.message", "post-tool": "tool.execute.after"}


class OpenCode(Hooks):
    """Before a tool, a plugin can only refuse: it can neither ask nor add context."""

    tools = _TOOLS
    stages = _STAGES
    loads_later = ("AGENTS.md",)

    def fields(self, payload: dict[str, Any]) -> dict[str, Any]:
        session = as_text(payload.get("session_id"))
        return {"transcript_path": session and os.path.join(database(), session), **payload}

    def tool(self, event: Payload) -> tuple[str, dict[str, Any]]:
        kind, arguments = super().tool(event)
        if kind == PATCH:
            return kind, {"command": arguments.get("patchText")}
        return kind, {**arguments, "file_path": arguments.get("filePath")}

    def instruction_files(self, folder: str, root: str) -> list[str]:
        """Claude Code's files stand in where its own are missing."""
        own = existing([os.path.join(own_folder("XDG_CONFIG_HOME", "~/.config"), "opencode")], "AGENTS.md")
        projects = existing(upwards(folder, root), "AGENTS.md") or existing(upwards(folder, root), "CLAUDE.md")
        return [*(own or existing([os.path.expanduser("~/.claude")], "CLAUDE.md")), *projects]

    def context(self, event: Payload, stage: str, text: str) -> Reply:
        return {"context": text}

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"deny": reason}


def database() -> str:
    name = os.environ.get("OPENCODE_DB") or "opencode.db"
    return os.path.join(own_folder("XDG_DATA_HOME", "~/.local/share"), "opencode", name)


HOOKS = OpenCode()
