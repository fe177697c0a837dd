import sys
from pathlib import Path

from holdtrue.clients.common.hook import own_folder
from holdtrue.clients.common.settings import Client, Launch, desktop_folder

REMOTE = None  # it can't take a token from a variable


def client(launch: Launch) -> Client:
    folder = (_packaged_folder() or desktop_folder()) / "Claude"
    return Client(title="Claude Desktop", folder=folder, server=launch.server(folder / "claude_desktop_config.json"))


def _packaged_folder() -> Path | None:
    """The packaged app on Windows has an application folder of its own."""
    packages = Path(own_folder("LOCALAPPDATA", "~/AppData/Local"), "Packages")
    package = min(packages.glob("Claude_*"), default=None) if sys.platform == "win32" else None
    return package / "LocalCache" / "Roaming" if package else None
