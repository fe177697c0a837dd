"""OpenCode 2 moved its servers from `mcp` to `mcp.servers`."""

import json
from dataclasses import replace
from importlib import resources
from pathlib import Path

from holdtrue.clients.common.document import Keys
from holdtrue.clients.common.editing import setting
from holdtrue.clients.common.entries import SERVER_NAME, Obstacle, Plugin, ServerEntry
from holdtrue.clients.common.settings import HOOK_SECONDS, ByUrl, Client, Launch, bearer, config_folder, skill_in
from holdtrue.clients.opencode.hook import HOOKS

REMOTE = ByUrl(
    lambda url, name: {"type": "remote", "url": url, **bearer(f"{{env:{name}}}")}, "OpenCode", "opencode.json", "mcp"
)
_OLD_PLUGIN = Obstacle(
    "Its plugin is for OpenCode 1, and its settings for OpenCode 2, which may not enforce your rules.",
    "Run `holdtrue disconnect opencode`, then `holdtrue connect opencode-2 --write`.",
)


def client(launch: Launch) -> Client:
    """The form that the settings already have, and else the first version's."""
    is_second = isinstance(setting(_file(), "mcp", "servers"), dict)
    return second_version(launch) if is_second else _client(launch, ("mcp",), enabled=True)


def second_version(launch: Launch) -> Client:
    """The plugin is written for the first version. One that is left from then can still be tried and removed."""
    found = _client(launch, ("mcp", "servers"))
    left = tuple(plugin for plugin in found.hooks if plugin.file.exists())
    return replace(found, title="OpenCode 2", hooks=left, obstacles=(_OLD_PLUGIN,))


def _file() -> Path:
    with_comments = config_folder() / "opencode" / "opencode.jsonc"
    return with_comments if with_comments.exists() else with_comments.with_suffix(".json")


def _client(launch: Launch, keys: Keys, **more: bool) -> Client:
    folder, environment = _file().parent, {"environment": launch.environment} if launch.environment else {}
    entry = {"type": "local", "command": [launch.program("holdtrue"), "mcp"], **environment, **more}
    return Client(
        title="OpenCode",
        program="opencode",
        folder=folder,
        server=ServerEntry(_file(), (*keys, SERVER_NAME), entry),
        hooks=(_plugin(launch, folder / "plugins" / "holdtrue.js"),),
        skills=(skill_in(folder),),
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
    commands = {launch.command("opencode", stage): stage for stage in HOOK_SECONDS}
    return Plugin(file, source.replace("SETTINGS", json.dumps(settings, indent=2)), commands)
