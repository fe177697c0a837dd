"""Windsurf under its later name."""

import sys

from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.settings import (
    SERVER_NAME,
    Client,
    Launch,
    WorkspaceEntry,
    bearer,
    config_folder,
    desktop_folder,
)

REMOTE = WorkspaceEntry(lambda url, name: {"url": url, **bearer(f"${{env:{name}}}")})


def client(launch: Launch) -> Client:
    folder = (desktop_folder() if sys.platform == "win32" else config_folder()) / "devin"
    server = ServerEntry(folder / "mcp_config.json", ("mcpServers", SERVER_NAME), launch.server())
    return Client(title="Devin Desktop", folder=folder, server=server)
