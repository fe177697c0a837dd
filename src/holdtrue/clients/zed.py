import sys
from pathlib import Path

from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, Client, Launch, config_folder, desktop_folder

REMOTE = None  # it can't take a token from a variable


def client(launch: Launch) -> Client:
    # On macOS it keeps to ~/.config, whatever XDG_CONFIG_HOME says.
    usual = {"win32": desktop_folder() / "Zed", "darwin": Path.home() / ".config" / "zed"}
    folder = usual.get(sys.platform) or config_folder() / "zed"
    server = ServerEntry(folder / "settings.json", ("context_servers", SERVER_NAME), launch.server())
    return Client(title="Zed", program="zed", folder=folder, server=server)
