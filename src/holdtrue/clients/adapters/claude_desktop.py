from holdtrue.clients.client import SERVER_NAME, Client, Launch, desktop_folder
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    folder = desktop_folder() / "Claude"
    server = Server(folder / "claude_desktop_config.json", ("mcpServers", SERVER_NAME), launch.server())
    return Client(title="Claude Desktop", folder=folder, server=server)
