from pathlib import Path

from holdtrue.clients.client import SERVER_NAME, Client, Launch, config_folder
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    return _client(launch, "Windsurf", "windsurf", Path.home() / ".codeium" / "windsurf")


def renamed(launch: Launch) -> Client:
    return _client(launch, "Devin Desktop", "", config_folder() / "devin")


def _client(launch: Launch, title: str, program: str, folder: Path) -> Client:
    server = Server(folder / "mcp_config.json", ("mcpServers", SERVER_NAME), launch.server())
    return Client(title=title, program=program, folder=folder, server=server)
