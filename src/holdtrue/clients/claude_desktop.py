import sys
from pathlib import Path

from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, Client, Launch, desktop_folder, folder_from

REMOTE = None  # it can't take a token from a variable


def client(launch: Launch) -> Client:
    folder = (_packaged_folder() or desktop_folder()) / "Claude"
    server = ServerEntry(folder / "claude_desktop_config.json", ("mcpServers", SERVER_NAME), launch.server())
    return Client(title="Claude Desktop", folder=folder, server=server)


def _packaged_folder() -> Path | None:
    """The packaged app on Windows has an application folder of its own."""
    packages = folder_from("LOCALAPPDATA", Path.home() / "AppData" / "Local") / "Packages"
    package = min(packages.glob("Claude_*"), default=None) if sys.platform == "win32" else None
    return package / "LocalCache" / "Roaming" if package else None
