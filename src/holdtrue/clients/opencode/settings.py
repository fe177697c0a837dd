"""OpenCode 2 moved its servers from `mcp` to `mcp.servers`."""

import json
from collections.abc import Iterator
from dataclasses import replace
from importlib import resources
from pathlib import Path

from holdtrue.clients.common.document import Keys
from holdtrue.clients.common.entries import Obstacle, Plugin, ServerEntry
from holdtrue.clients.common.json_document import JsonDocument
from holdtrue.clients.common.settings import (
    HOOK_SECONDS,
    SERVER_NAME,
    ByHand,
    Client,
    Launch,
    WorkspaceEntry,
    bearer,
    config_folder,
)
from holdtrue.clients.opencode.hook import HOOKS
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
    """The plugin is written for the first version. One that is left from then can still be tried and removed."""

    def obstacles() -> Iterator[Obstacle]:
        cause = "Its plugin is for OpenCode 1, and its settings for OpenCode 2, which may not enforce your rules."
        yield Obstacle(cause, "Run `holdtrue disconnect opencode`, then `holdtrue connect opencode-2 --write`.")

    found = _client(launch, ("mcp", "servers"))
    left = tuple(plugin for plugin in found.hooks if plugin.file.exists())
    return replace(found, title="OpenCode 2", hooks=left, obstacles=obstacles)


def _file() -> Path:
    with_comments = config_folder() / "opencode" / "opencode.jsonc"
    return with_comments if with_comments.exists() else with_comments.with_suffix(".json")


def _client(launch: Launch, keys: Keys, **more: bool) -> Client:
    usual = launch.server()
    environment = {"environment": launch.environment} if launch.environment else {}
    entry = {"type": "local", "command": [usual["command"], *usual["args"]], **environment, **more}
    server = ServerEntry(_file(), (*keys, SERVER_NAME), entry)
    return Client(
        title="OpenCode",
        program="opencode",
        folder=server.file.parent,
        server=server,
        hooks=(_plugin(launch, server.file.parent / "plugins" / f"{SERVER_NAME}.js"),),
        reads_skills=True,
        shell_tool="bash",
    )


def _plugin(launch: Launch, file: Path) -> Plugin:
    settings = {
        "program": launch.program("holdtrue-hook"),
        "environment": launch.environment,
        "seconds": HOOK_SECONDS,
        "tools": list(HOOKS.tools),
    }
    source = resources.files("holdtrue.clients.opencode").joinpath("plugin.js").read_text(encoding="utf-8")
    commands = {launch.hook("opencode", stage, powershell=True): stage for stage in HOOK_SECONDS}
    return Plugin(file, source.replace("SETTINGS", json.dumps(settings, indent=2)), commands)
