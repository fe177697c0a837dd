from holdtrue.clients.common.settings import ByUrl, Client, Launch, bearer, desktop_folder

REMOTE = ByUrl(
    lambda url, name: {"type": "http", "url": url, **bearer(f"${{env:{name}}}")},
    "VS Code",
    ".vscode/mcp.json",
    "servers",
)


def client(launch: Launch) -> Client:
    folder = desktop_folder() / "Code" / "User"
    server = launch.server(folder / "mcp.json", "servers", type="stdio")
    return Client(title="VS Code", program="code", folder=folder, server=server)
