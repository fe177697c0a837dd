from pathlib import Path

from holdtrue.clients.client import SERVER_NAME, Client, Launch, folder_from
from holdtrue.clients.entries import Server

_TOOLS = "Bash|PowerShell|Read|Grep|Edit|MultiEdit|Write|NotebookEdit"


def client(launch: Launch) -> Client:
    folder = folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    state = folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    return Client(
        title="Claude Code",
        program="claude",
        folder=folder,
        server=Server(state, ("mcpServers", SERVER_NAME), {"type": "stdio", **launch.server()}),
        hooks=launch.hooks("claude-code", folder / "settings.json", _TOOLS),
        reads_skills=True,
        advice="Hooks run in a folder once you have accepted its trust dialog.",
    )
