from pathlib import Path

from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, ByHand, Client, Launch, WorkspaceEntry, bearer

REMOTE = WorkspaceEntry(
    lambda url, name: {"serverUrl": url, **bearer(f"${{env:{name}}}")},
    ByHand("Windsurf", "~/.codeium/windsurf/mcp_config.json", "mcpServers"),
)


def client(launch: Launch) -> Client:
    folder = Path.home() / ".codeium" / "windsurf"
    server = ServerEntry(folder / "mcp_config.json", ("mcpServers", SERVER_NAME), launch.server())
    return Client(title="Windsurf", program="windsurf", folder=folder, server=server)
