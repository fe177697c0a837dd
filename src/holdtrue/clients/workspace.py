"""Pointing a client straight at a workspace. Its settings name the token's variable, and never hold the token."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import tomlkit

from holdtrue.clients.client import SERVER_NAME, Client
from holdtrue.clients.document import Document
from holdtrue.clients.entries import Server
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX, TOKEN_VARIABLE, workspace_address

_PROGRAM_KEYS = ("command", "args", "env", "environment", "cwd")  # a client refuses these beside an address


def _bearer(token: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {token}"}}


# Each client's entry, from the address and the variable's name. The others can't take a header from a variable.
_ENTRIES: dict[str, Callable[[str, str], dict[str, Any]]] = {
    "claude-code": lambda url, name: {"type": "http", "url": url, **_bearer(f"${{{name}}}")},
    # A required server that is out of reach would keep Codex from starting.
    "codex": lambda url, name: {"url": url, "bearer_token_env_var": name, "required": False},
    "gemini": lambda url, name: {"httpUrl": url, **_bearer(f"${{{name}}}")},
    "cursor": lambda url, name: {"url": url, **_bearer(f"${{env:{name}}}")},
    "vscode": lambda url, name: {"type": "http", "url": url, **_bearer(f"${{env:{name}}}")},
    "copilot": lambda url, name: {"type": "http", "url": url, "tools": ["*"], **_bearer(f"${{{name}}}")},
    "windsurf": lambda url, name: {"serverUrl": url, **_bearer(f"${{env:{name}}}")},
    "devin": lambda url, name: {"url": url, **_bearer(f"${{env:{name}}}")},
    "opencode": lambda url, name: {"type": "remote", "url": url, **_bearer(f"{{env:{name}}}")},
    "opencode-2": lambda url, name: {"type": "remote", "url": url, **_bearer(f"{{env:{name}}}")},
}
# For somebody without the `holdtrue` command: each client's title, its settings file, and the key of its servers.
_BY_HAND = {
    "claude-code": ("Claude Code", ".mcp.json", "mcpServers"),
    "codex": ("Codex", "~/.codex/config.toml", "mcp_servers"),
    "gemini": ("Gemini CLI", "~/.gemini/settings.json", "mcpServers"),
    "cursor": ("Cursor", "~/.cursor/mcp.json", "mcpServers"),
    "vscode": ("VS Code", ".vscode/mcp.json", "servers"),
    "copilot": ("Copilot CLI", "~/.copilot/mcp-config.json", "mcpServers"),
    "windsurf": ("Windsurf", "~/.codeium/windsurf/mcp_config.json", "mcpServers"),
    "opencode": ("opencode", "opencode.json", "mcp"),
}


def settings_to_copy(url: str) -> list[tuple[str, str, str]]:
    """Each client's title, its settings file, and what to add to that."""
    listed = []
    for agent, (title, file, key) in _BY_HAND.items():
        settings = {key: {SERVER_NAME: _ENTRIES[agent](f"{url}/mcp", TOKEN_VARIABLE)}}
        listed.append(
            (title, file, tomlkit.dumps(settings) if file.endswith(".toml") else json.dumps(settings, indent=2))
        )
    return listed


class WorkspaceServer(Server):
    """It takes the place of an entry that we made. One that the user made may hold a secret, so it is left alone."""

    def add(self, document: Document) -> None:
        found = document.get(self.keys, dict)
        if found is None:
            super().add(document)
        elif changes := {key: value for key, value in self.value.items() if found.get(key) != value}:
            if document.notes.get("replaced", "no note") is not None:
                raise UnreadableError("It has a `holdtrue` entry of your own.", "Remove that, and run this again.")
            for key, value in (changes | dict.fromkeys(_PROGRAM_KEYS)).items():
                self._set(document, (key,), value)


def pointed_at(agent: str, client: Client, url: str, token_variable: str, *, insecure: bool) -> Client:
    """The client, with the workspace in the place of this machine's server."""
    address = f"{workspace_address(url, insecure=insecure)}/mcp"
    if not re.fullmatch(r"[A-Za-z_]\w*", token_variable, re.ASCII) or token_variable.startswith(TOKEN_PREFIX):
        step = "Give a name such as HOLDTRUE_TOKEN, and set that variable to the token."
        raise HoldtrueError("bad_variable", "That is not the name of an environment variable.", step)
    if agent not in _ENTRIES:
        cause = f"{client.title} can't take a token from a variable, and its settings are no place for one."
        raise HoldtrueError("no_workspace", cause, "Connect it as usual, and join with `holdtrue team-sync URL`.")
    entry = _ENTRIES[agent](address, token_variable)
    return replace(client, server=WorkspaceServer(client.server.file, client.server.keys, entry))
