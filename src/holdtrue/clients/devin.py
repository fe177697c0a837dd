"""Windsurf under its later name."""

import sys

from holdtrue.clients.common.settings import ByUrl, Client, Launch, bearer, config_folder, desktop_folder

REMOTE = ByUrl(lambda url, name: {"url": url, **bearer(f"${{env:{name}}}")})


def client(launch: Launch) -> Client:
    folder = (desktop_folder() if sys.platform == "win32" else config_folder()) / "devin"
    return Client(title="Devin Desktop", folder=folder, server=launch.server(folder / "mcp_config.json"))
