from pathlib import Path

from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, ByHand, Client, Launch, WorkspaceEntry, bearer, folder_from

REMOTE = WorkspaceEntry(
    lambda url, name: {"type": "http", "url": url, "tools": ["*"], **bearer(f"${{{name}}}")},
    ByHand("Copilot CLI", "~/.copilot/mcp-config.json", "mcpServers"),
)


def client(launch: Launch) -> Client:
    folder = folder_from("COPILOT_HOME", Path.home() / ".copilot")
    entry = {"type": "local", **launch.server(tools=["*"])}
    server = ServerEntry(folder / "mcp-config.json", ("mcpServers", SERVER_NAME), entry)
    return Client(title="Copilot CLI", program="copilot", folder=folder, server=server)
