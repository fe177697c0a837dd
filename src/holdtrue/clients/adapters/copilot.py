from pathlib import Path

from holdtrue.clients.client import SERVER_NAME, Client, Launch, folder_from
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    folder = folder_from("COPILOT_HOME", Path.home() / ".copilot")
    entry = {"type": "local", **launch.server(tools=["*"])}
    server = Server(folder / "mcp-config.json", ("mcpServers", SERVER_NAME), entry)
    return Client(title="Copilot CLI", program="copilot", folder=folder, server=server)
