from collections.abc import Iterator
from pathlib import Path

from holdtrue.clients.common.entries import Hook, Obstacle, ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, ByHand, Client, Launch, WorkspaceEntry, bearer, folder_from
from holdtrue.clients.common.wiring import setting

_SHELLS = "Bash|PowerShell|Monitor"
_TOOLS = f"{_SHELLS}|Read|Grep|Edit|MultiEdit|Write|NotebookEdit"
REMOTE = WorkspaceEntry(
    lambda url, name: {"type": "http", "url": url, **bearer(f"${{{name}}}")},
    ByHand("Claude Code", ".mcp.json", "mcpServers"),
)


def client(launch: Launch) -> Client:
    folder = folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    state = folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    settings = folder / "settings.json"
    plugins = setting(settings, "enabledPlugins")
    failure = Hook(settings, "PostToolUseFailure", launch.handler("claude-code", "post-tool"), _SHELLS)

    def obstacles() -> Iterator[Obstacle]:
        if setting(settings, "disableAllHooks"):
            yield Obstacle("`disableAllHooks` turns every hook off.", f"Remove it from {settings}.")

    return Client(
        title="Claude Code",
        program="claude",
        folder=folder,
        server=ServerEntry(state, ("mcpServers", SERVER_NAME), {"type": "stdio", **launch.server()}),
        hooks=(*launch.hooks("claude-code", settings, _TOOLS), failure),
        reads_skills=True,
        has_plugin=isinstance(plugins, dict)
        and any(on and name.startswith("holdtrue@") for name, on in plugins.items()),
        obstacles=obstacles,
        advice="Hooks run in a folder once you have accepted its trust dialog.",
    )
