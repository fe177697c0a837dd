"""Pointing a client straight at a workspace. Its settings name the token's variable, and never hold the token."""

import json
import re
from dataclasses import replace

import tomlkit

from holdtrue import clients
from holdtrue.clients.common.document import SettingsDocument
from holdtrue.clients.common.entries import ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, Client, WorkspaceEntry
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX, TOKEN_VARIABLE, workspace_address

_PROGRAM_KEYS = ("command", "args", "env", "environment", "cwd")  # a client refuses these beside an address
_REMOTES: dict[str, WorkspaceEntry | None] = {
    name: clients.load(name, "settings").REMOTE for name in clients.having("settings")
}


def settings_to_copy(url: str) -> list[tuple[str, str, str]]:
    """Each client's title, its settings file, and what to add to that."""
    listed = []
    for remote in _REMOTES.values():
        if remote and remote.by_hand:
            title, file, key = remote.by_hand
            settings = {key: {SERVER_NAME: remote.entry(f"{url}/mcp", TOKEN_VARIABLE)}}
            text = tomlkit.dumps(settings) if file.endswith(".toml") else json.dumps(settings, indent=2)
            listed.append((title, file, text))
    return listed


class WorkspaceServer(ServerEntry):
    """It takes the place of an entry that we made. One that the user made may hold a secret, so it is left alone."""

    def add(self, document: SettingsDocument) -> None:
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
    if not (remote := _REMOTES[agent]):
        cause = f"{client.title} can't take a token from a variable, and its settings are no place for one."
        raise HoldtrueError("no_workspace", cause, "Connect it as usual, and join with `holdtrue team-sync URL`.")
    entry = remote.entry(address, token_variable)
    return replace(client, server=WorkspaceServer(client.server.file, client.server.keys, entry))
