import sys
from pathlib import Path

from holdtrue.clients.common.settings import Client, Launch, config_folder, desktop_folder

REMOTE = None  # it can't take a token from a variable


def client(launch: Launch) -> Client:
    # On macOS it keeps to ~/.config, whatever XDG_CONFIG_HOME says.
    usual = {"win32": desktop_folder() / "Zed", "darwin": Path.home() / ".config" / "zed"}
    folder = usual.get(sys.platform) or config_folder() / "zed"
    server = launch.server(folder / "settings.json", "context_servers")
    return Client(title="Zed", program="zed", folder=folder, server=server)
