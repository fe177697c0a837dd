import sys
from pathlib import Path

from holdtrue.clients.client import SERVER_NAME, Client, Launch, config_folder, desktop_folder
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    return _client(launch, "Windsurf", "windsurf", Path.home() / ".codeium" / "windsurf")


def renamed(launch: Launch) -> Client:
    parent = desktop_folder() if sys.platform == "win32" else config_folder()
    return _client(launch, "Devin Desktop", "", parent / "devin")


def _client(launch: Launch, title: str, program: str, folder: Path) -> Client:
    server = Server(folder / "mcp_config.json", ("mcpServers", SERVER_NAME), launch.server())
    return Client(title=title, program=program, folder=folder, server=server)
