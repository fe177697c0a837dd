from pathlib import Path

from holdtrue.clients.common.settings import ByUrl, Client, Launch, bearer

_FILE = "~/.codeium/windsurf/mcp_config.json"
REMOTE = ByUrl(lambda url, name: {"serverUrl": url, **bearer(f"${{env:{name}}}")}, "Windsurf", _FILE)


def client(launch: Launch) -> Client:
    file = Path(_FILE).expanduser()
    return Client(title="Windsurf", program="windsurf", folder=file.parent, server=launch.server(file))
