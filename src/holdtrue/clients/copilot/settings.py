from collections.abc import Iterator
from pathlib import Path

from holdtrue.clients.common.entries import Hook, Obstacle, Required, ServerEntry
from holdtrue.clients.common.settings import (
    HOOK_SECONDS,
    SERVER_NAME,
    TOOL_EVENTS,
    ByHand,
    Client,
    Launch,
    WorkspaceEntry,
    bearer,
    folder_from,
)
from holdtrue.clients.common.wiring import setting
from holdtrue.clients.copilot.hook import HOOKS

_EVENTS = (
    ("sessionStart", "session-start"),
    ("subagentStart", "session-start"),
    ("userPromptTransformed", "prompt"),  # what userPromptSubmitted answers is documented to be dropped
    ("preToolUse", "pre-tool"),
    ("postToolUse", "post-tool"),
    ("sessionEnd", "session-end"),
)
REMOTE = WorkspaceEntry(
    lambda url, name: {"type": "http", "url": url, "tools": ["*"], **bearer(f"${{{name}}}")},
    ByHand("Copilot CLI", "~/.copilot/mcp-config.json", "mcpServers"),
)


def client(launch: Launch) -> Client:
    folder = folder_from("COPILOT_HOME", Path.home() / ".copilot")
    file, entry = folder / "hooks" / f"{SERVER_NAME}.json", {"type": "local", **launch.server(tools=["*"])}

    def obstacles() -> Iterator[Obstacle]:
        for settings in (folder / "settings.json", file):
            if setting(settings, "disableAllHooks"):
                yield Obstacle("`disableAllHooks` turns the hooks off.", f"Remove it from {settings}.")

    def hook(theirs: str, ours: str) -> Hook:
        handler = {"type": "command", "command": launch.never_failing("copilot", ours), "timeout": HOOK_SECONDS[ours]}
        return Hook(file, theirs, handler, "|".join(HOOKS.tools) if ours in TOOL_EVENTS else "", grouped=False)

    return Client(
        title="Copilot CLI",
        program="copilot",
        folder=folder,
        server=ServerEntry(folder / "mcp-config.json", ("mcpServers", SERVER_NAME), entry),
        hooks=(Required(file, ("version",), 1), *(hook(*names) for names in _EVENTS)),
        reads_skills=True,
        shell_tool="bash",
        obstacles=obstacles,
    )
