"""OpenCode has no hooks of its own. The payloads come from `plugin.js`, and the replies go to it."""

import os

from holdtrue.clients.common import hook
from holdtrue.clients.common.hook import PATCH, Fields, Hooks, Payload, Reply, as_text, by_kind, existing, upwards


class OpenCode(Hooks):
    """Before a tool, a plugin can only refuse: it can neither ask nor add context."""

    tools = by_kind(shell="bash", patch="apply_patch", read="read grep", write="edit multiedit write")
    mute_stage = "pre-tool"
    loads_later = ("AGENTS.md",)

    def fields(self, payload: Fields) -> Fields:
        session = as_text(payload.get("session_id"))
        return {"transcript_path": session and os.path.join(database(), session), **payload}

    def tool(self, event: Payload) -> tuple[str, Fields]:
        kind, arguments = super().tool(event)
        if kind == PATCH:
            return kind, {"command": arguments.get("patchText")}
        return kind, {**arguments, "file_path": arguments.get("filePath")}

    def instruction_files(self, folder: str, root: str) -> list[str]:
        """Claude Code's files stand in where its own are missing."""
        own = existing([os.path.join(hook.own_folder("XDG_CONFIG_HOME", "~/.config"), "opencode")], "AGENTS.md")
        projects = existing(upwards(folder, root), "AGENTS.md") or existing(upwards(folder, root), "CLAUDE.md")
        return [*(own or existing([os.path.expanduser("~/.claude")], "CLAUDE.md")), *projects]

    def context(self, event: Payload, stage: str, text: str) -> Reply:
        return {"context": text}

    def decision(self, verdict: str, reason: str) -> Reply:
        return {"deny": reason}


def database() -> str:
    name = os.environ.get("OPENCODE_DB") or "opencode.db"
    return os.path.join(hook.own_folder("XDG_DATA_HOME", "~/.local/share"), "opencode", name)


HOOKS = OpenCode()
