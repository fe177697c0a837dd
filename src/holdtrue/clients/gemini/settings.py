from collections.abc import Iterator
from pathlib import Path

from holdtrue.clients.common.entries import Hook, Obstacle, ServerEntry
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

_EVENTS = (
    ("SessionStart", "session-start"),
    ("BeforeAgent", "prompt"),
    ("BeforeTool", "pre-tool"),
    ("AfterTool", "post-tool"),
    ("SessionEnd", "session-end"),
)
_TOOLS = "^(run_shell_command|read_file|read_many_files|grep_search|search_file_content|replace|write_file)$"
REMOTE = WorkspaceEntry(
    lambda url, name: {"httpUrl": url, **bearer(f"${{{name}}}")},
    ByHand("Gemini CLI", "~/.gemini/settings.json", "mcpServers"),
)


def client(launch: Launch) -> Client:
    settings = folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"

    def obstacles() -> Iterator[Obstacle]:
        if setting(settings, "hooksConfig", "enabled") is False:
            yield Obstacle("`hooksConfig.enabled` turns every hook off.", f"Remove it from {settings}.")

    def hook(theirs: str, ours: str) -> Hook:
        command = launch.never_failing("gemini", ours)
        handler = {"type": "command", "command": command, "timeout": HOOK_SECONDS[ours] * 1000}
        return Hook(settings, theirs, handler, _TOOLS if ours in TOOL_EVENTS else "")

    return Client(
        title="Gemini CLI",
        program="gemini",
        folder=settings.parent,
        server=ServerEntry(settings, ("mcpServers", SERVER_NAME), launch.server()),
        hooks=tuple(hook(*names) for names in _EVENTS),
        reads_skills=True,
        shell_tool="run_shell_command",
        has_plugin=(settings.parent / "extensions" / SERVER_NAME).is_dir(),
        obstacles=obstacles,
        advice="Hooks and MCP servers run only in folders that you trust.",
    )
