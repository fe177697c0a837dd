"""OpenCode 2 moved its servers from `mcp` to `mcp.servers`."""

from pathlib import Path

from holdtrue.clients.common.document import Keys
from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.json_document import JsonDocument
from holdtrue.clients.common.settings import SERVER_NAME, ByHand, Client, Launch, WorkspaceEntry, bearer, config_folder
from holdtrue.model.errors import UnreadableError

REMOTE = WorkspaceEntry(
    lambda url, name: {"type": "remote", "url": url, **bearer(f"{{env:{name}}}")},
    ByHand("OpenCode", "opencode.json", "mcp"),
)


def client(launch: Launch) -> Client:
    """The form that the settings already have, and else the first version's."""
    try:
        servers = JsonDocument(_file().read_text(encoding="utf-8"), {}).get(("mcp", "servers"), dict)
    except (OSError, ValueError, UnreadableError):
        servers = None
    return _client(launch, ("mcp",), enabled=True) if servers is None else second_version(launch)


def second_version(launch: Launch) -> Client:
    return _client(launch, ("mcp", "servers"))


def _file() -> Path:
    with_comments = config_folder() / "opencode" / "opencode.jsonc"
    return with_comments if with_comments.exists() else with_comments.with_suffix(".json")


def _client(launch: Launch, keys: Keys, **more: bool) -> Client:
    usual = launch.server()
    environment = {"environment": launch.environment} if launch.environment else {}
    entry = {"type": "local", "command": [usual["command"], *usual["args"]], **environment, **more}
    server = ServerEntry(_file(), (*keys, SERVER_NAME), entry)
    return Client(title="OpenCode", program="opencode", folder=server.file.parent, server=server)
