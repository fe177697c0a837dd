import sys

from holdtrue.clients.client import SERVER_NAME, Client, Launch, config_folder, desktop_folder
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    folder = desktop_folder() / "Zed" if sys.platform == "win32" else config_folder() / "zed"
    server = Server(folder / "settings.json", ("context_servers", SERVER_NAME), launch.server())
    return Client(title="Zed", program="zed", folder=folder, server=server)
