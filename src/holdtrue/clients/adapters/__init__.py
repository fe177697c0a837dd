"""One adapter for each client. A new client is a module here, and a line below."""

from collections.abc import Callable

from holdtrue.clients.adapters import (
    claude_code,
    claude_desktop,
    codex,
    copilot,
    cursor,
    gemini,
    opencode,
    vscode,
    windsurf,
    zed,
)
from holdtrue.clients.client import Client, Launch

CLIENTS: dict[str, Callable[[Launch], Client]] = {
    "claude-code": claude_code.client,
    "codex": codex.client,
    "gemini": gemini.client,
    "cursor": cursor.client,
    "vscode": vscode.client,
    "copilot": copilot.client,
    "windsurf": windsurf.client,
    "devin": windsurf.renamed,
    "zed": zed.client,
    "opencode": opencode.client,
    "opencode-2": opencode.second_version,
    "claude-desktop": claude_desktop.client,
}
OTHER_NAMES = {"claude": "claude-code", "gemini-cli": "gemini", "vs-code": "vscode", "copilot-cli": "copilot"}


def installed_clients(launch: Launch) -> dict[str, Client]:
    """Those found under the user's home or on the PATH. Of several for one settings file, the first is taken."""
    found: dict[str, Client] = {}
    for agent, adapter in CLIENTS.items():
        client = adapter(launch)
        if client.installed and all(client.server.file != other.server.file for other in found.values()):
            found[agent] = client
    return found
