from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, ByHand, Client, Launch, WorkspaceEntry, bearer, desktop_folder

REMOTE = WorkspaceEntry(
    lambda url, name: {"type": "http", "url": url, **bearer(f"${{env:{name}}}")},
    ByHand("VS Code", ".vscode/mcp.json", "servers"),
)


def client(launch: Launch) -> Client:
    folder = desktop_folder() / "Code" / "User"
    server = ServerEntry(folder / "mcp.json", ("servers", SERVER_NAME), {"type": "stdio", **launch.server()})
    return Client(title="VS Code", program="code", folder=folder, server=server)
