"""Connecting an agent client to this store or to a workspace, and undoing that."""

import json
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import tomlkit

from holdtrue import clients
from holdtrue.clients.common.editing import FileEdit, for_pasting
from holdtrue.clients.common.entries import SERVER_NAME, Entry, Skill, WorkspaceEntry
from holdtrue.clients.common.settings import Client, Launch
from holdtrue.core.session import Session, operation
from holdtrue.core.store.journal import Bucket, never
from holdtrue.model.errors import HoldtrueError, UnreadableError, one_of
from holdtrue.model.result import Result
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX, TOKEN_VARIABLE, workspace_address

_SETTINGS = {name: clients.load(name, "settings") for name in clients.having("settings")}
CLIENTS: dict[str, Callable[[Launch], Client]] = {name: module.client for name, module in _SETTINGS.items()}
# By file: what disconnecting must know to put it back as it was.
BUCKET: Bucket[dict[str, Any] | None] = Bucket("connections", erase_if=never)


class FileChange(Result, kw_only=True):
    path: str
    action: str  # create, update, delete, unchanged or left_alone
    entry: str = ""  # what is added, ready for pasting. The rest of the file is never shown: it may hold secrets
    problem: str = ""


class Connection(Result, kw_only=True):
    agent: str
    title: str
    changes: tuple[FileChange, ...]
    written: bool
    next_step: str = ""

    @property
    def ok(self) -> bool:
        return not any(change.problem for change in self.changes)

    @property
    def changed(self) -> bool:
        return any(change.action in ("create", "update", "delete") for change in self.changes)


@operation
def connect(
    session: Session,
    agent: str,
    *,
    hooks: bool = False,
    skill: bool = False,
    write: bool = False,
    workspace: str | None = None,
    token_variable: str = TOKEN_VARIABLE,
    insecure: bool = False,
) -> Connection:
    """Show what a client's settings need for the MCP server, `hooks` and the `skill` file. `write` adds it.

    With the URL of a `workspace`, the client calls its tools there, with the token that `token_variable` holds.
    """
    session.require_user("connect an agent")
    agent, client = _client(session, agent)
    if workspace is not None:
        client = _pointed_at(agent, client, workspace_address(workspace, insecure=insecure), token_variable)
    if hooks and not client.hooks:
        raise HoldtrueError("no_hooks", f"Holdtrue has no hooks for {client.title}.", "Leave out --hooks.")
    if skill and not client.skills:
        raise HoldtrueError("no_skills", f"Holdtrue has no skill file for {client.title}.", "Leave out --skill.")
    entries = [client.server, *(client.hooks if hooks else ()), *(client.skills if skill else ())]
    changes = _edit_files(session, entries, adding=True, write=write)
    next_step = f"Restart {client.title}. {client.advice if hooks else ''}".strip()
    if workspace is not None:
        next_step = f"Set {token_variable} to your token wherever {client.title} starts. {next_step}"
    if not write:
        next_step = "Nothing was changed. Add --write to apply this."
    if not any(change.action in ("create", "update") for change in changes):
        next_step = ""
    return Connection(agent=agent, title=client.title, changes=changes, written=write, next_step=next_step)


@operation
def disconnect(session: Session, agent: str, *, dry_run: bool = False) -> Connection:
    """Take Holdtrue out of a client's settings, which leaves them as they were. Memories are not touched."""
    session.require_user("disconnect an agent")
    agent, client = _client(session, agent)
    changes = _edit_files(session, [client.server, *client.hooks, *client.skills], adding=False, write=not dry_run)
    return Connection(agent=agent, title=client.title, changes=changes, written=not dry_run)


def installed_clients(session: Session) -> dict[str, Client]:
    """Those found under the user's home or on the PATH. Of several for one settings file, the first is taken."""
    found: dict[str, Client] = {}
    for agent, adapter in CLIENTS.items():
        client = adapter(Launch(session.home))
        if client.installed and all(client.server.file != other.server.file for other in found.values()):
            found[agent] = client
    return found


def settings_to_copy(url: str) -> list[tuple[str, str, str]]:
    """For a workspace's page: each client's title, its settings file, and what to add to that."""
    listed = []
    for remote in (module.REMOTE for module in _SETTINGS.values() if module.REMOTE and module.REMOTE.file):
        settings = {remote.key: {SERVER_NAME: remote.entry(f"{url}/mcp", TOKEN_VARIABLE)}}
        text = tomlkit.dumps(settings) if remote.file.endswith(".toml") else json.dumps(settings, indent=2)
        listed.append((remote.title, remote.file, text))
    return listed


def _client(session: Session, name: str) -> tuple[str, Client]:
    agent = one_of("agent", clients.OTHER_NAMES.get(name.strip().lower(), name), tuple(CLIENTS))
    return agent, CLIENTS[agent](Launch(session.home))


def _pointed_at(agent: str, client: Client, address: str, token_variable: str) -> Client:
    """The client, with a workspace for its server. Its settings name the token's variable, and never hold the token."""
    if not re.fullmatch(r"[A-Za-z_]\w*", token_variable, re.ASCII) or token_variable.startswith(TOKEN_PREFIX):
        step = "Give a name such as HOLDTRUE_TOKEN, and set that variable to the token."
        raise HoldtrueError("bad_variable", "That is not the name of an environment variable.", step)
    if not (remote := _SETTINGS[agent].REMOTE):
        cause = f"{client.title} can't take a token from a variable, and its settings are no place for one."
        raise HoldtrueError("no_workspace", cause, "Connect it as usual, and join with `holdtrue team-sync URL`.")
    entry = remote.entry(f"{address}/mcp", token_variable)
    return replace(client, server=WorkspaceEntry(client.server.file, client.server.keys, entry))


def _edit_files(session: Session, entries: Sequence[Entry], *, adding: bool, write: bool) -> tuple[FileChange, ...]:
    changes, made_folders = [], list[str]()
    for file in dict.fromkeys(entry.file for entry in entries):
        own = [entry for entry in entries if entry.file == file]
        change = FileChange(path=str(file), action="left_alone")
        if adding and not isinstance(own[0], Skill):
            change = replace(change, entry=for_pasting(file, own))
        try:
            edit = FileEdit(file, own, BUCKET.get(session.journal, str(file)) or {}, adding=adding)
            if write and edit.action != "unchanged":
                _carry_out(session, edit, adding=adding)
                made_folders += edit.notes.get("made", []) if edit.action == "delete" else []
            change = replace(change, action=edit.action, entry="" if edit.action == "unchanged" else change.entry)
        except UnreadableError as error:
            change = replace(change, problem=f"{error.cause} {error.remedy}")
        except OSError as error:
            problem = f"It can't be written: {error.strerror}. Check its folder and run this again."
            change = replace(change, problem=problem)
        changes.append(change)
    for folder in sorted(made_folders, key=len, reverse=True):
        with suppress(OSError):  # it is not empty
            os.rmdir(folder)
    return tuple(changes)


def _carry_out(session: Session, edit: FileEdit, *, adding: bool) -> None:
    """The notes are there before the change and until it is undone, so that a crash always leaves a way back."""
    if not adding:
        edit.carry_out()
    with session.writing() as plan:
        BUCKET.put(plan, str(edit.file), edit.notes if adding else None)
    if adding:
        edit.carry_out()
