import sys
from pathlib import Path

from holdtrue.clients.client import SERVER_NAME, Client, Launch, config_folder, desktop_folder
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    # On macOS it keeps to ~/.config, whatever XDG_CONFIG_HOME says.
    usual = {"win32": desktop_folder() / "Zed", "darwin": Path.home() / ".config" / "zed"}
    folder = usual.get(sys.platform) or config_folder() / "zed"
    server = Server(folder / "settings.json", ("context_servers", SERVER_NAME), launch.server())
    return Client(title="Zed", program="zed", folder=folder, server=server)
