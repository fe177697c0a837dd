from pathlib import Path

from holdtrue.clients.client import SERVER_NAME, Client, Launch
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    folder = Path.home() / ".copilot"
    entry = {"type": "local", **launch.server(tools=["*"])}
    server = Server(folder / "mcp-config.json", ("mcpServers", SERVER_NAME), entry)
    return Client(title="Copilot CLI", program="copilot", folder=folder, server=server)
