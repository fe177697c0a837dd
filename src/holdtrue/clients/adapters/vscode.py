from holdtrue.clients.client import SERVER_NAME, Client, Launch, desktop_folder
from holdtrue.clients.entries import Server


def client(launch: Launch) -> Client:
    folder = desktop_folder() / "Code" / "User"
    server = Server(folder / "mcp.json", ("servers", SERVER_NAME), {"type": "stdio", **launch.server()})
    return Client(title="VS Code", program="code", folder=folder, server=server)
