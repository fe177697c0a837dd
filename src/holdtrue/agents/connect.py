"""Connecting an agent client to this store or to a workspace, and undoing that."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit

from holdtrue import clients
from holdtrue.clients import OTHER_NAMES
from holdtrue.clients.common import wiring
from holdtrue.clients.common.document import SettingsDocument
from holdtrue.clients.common.entries import Entry, ServerEntry
from holdtrue.clients.common.settings import SERVER_NAME, Client, Launch, WorkspaceEntry
from holdtrue.clients.common.wiring import Edit
from holdtrue.core.session import Session, operation
from holdtrue.core.store.journal import Bucket, never
from holdtrue.model.errors import HoldtrueError, UnreadableError, one_of
from holdtrue.model.result import Result, frozen
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX, TOKEN_VARIABLE, workspace_address

CLIENTS: dict[str, Callable[[Launch], Client]] = {
    name: clients.load(name, "settings").client for name in clients.having("settings")
}

_PROGRAM_KEYS = ("command", "args", "env", "environment", "cwd")  # a client refuses these beside an address
_REMOTES: dict[str, WorkspaceEntry | None] = {
    name: clients.load(name, "settings").REMOTE for name in clients.having("settings")
}

# By file: what disconnecting must know to put it back as it was.
BUCKET: Bucket[dict[str, Any] | None] = Bucket("connections", erase_if=never)

_Planner = Callable[[dict[str, Any]], Edit]


def installed_clients(launch: Launch) -> dict[str, Client]:
    """Those found under the user's home or on the PATH. Of several for one settings file, the first is taken."""
    found: dict[str, Client] = {}
    for agent, adapter in CLIENTS.items():
        client = adapter(launch)
        if client.installed and all(client.server.file != other.server.file for other in found.values()):
            found[agent] = client
    return found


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


@frozen(kw_only=True)
class FileChange(Result):
    path: str
    action: str  # create, update, delete, unchanged or left_alone
    entry: str = ""  # what is added, ready for pasting. The rest of the file is never shown: it may hold secrets
    problem: str = ""


@frozen(kw_only=True)
class Connection(Result):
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
        client = pointed_at(agent, client, workspace, token_variable, insecure=insecure)
    if hooks and not client.hooks:
        raise HoldtrueError("no_hooks", f"Holdtrue has no hooks for {client.title}.", "Leave out --hooks.")
    if skill and not client.reads_skills:
        raise HoldtrueError("no_skills", f"Holdtrue has no skill file for {client.title}.", "Leave out --skill.")
    changes = [
        _add(session, file, partial(wiring.adding, file, entries), wiring.for_pasting(file, entries), write)
        for file, entries in _by_file([client.server, *(client.hooks if hooks else ())]).items()
    ]
    if skill:
        changes.append(_add(session, client.skill_file, partial(wiring.adding_skill, client.skill_file), "", write))
        if (former := client.former_skill_file) and former.exists():
            changes += _remove(session, {former: partial(wiring.dropping_skill, former)}, dry_run=not write)
    next_step = f"Restart {client.title}. {client.advice if hooks else ''}".strip()
    if workspace is not None:
        next_step = f"Set {token_variable} to your token wherever {client.title} starts. {next_step}"
    if not write:
        next_step = "Nothing was changed. Add --write to apply this."
    pending = any(change.action in ("create", "update") for change in changes)
    return Connection(
        agent=agent, title=client.title, changes=tuple(changes), written=write, next_step=next_step if pending else ""
    )


@operation
def disconnect(session: Session, agent: str, *, dry_run: bool = False) -> Connection:
    """Take Holdtrue out of a client's settings, which leaves them as they were. Memories are not touched."""
    session.require_user("disconnect an agent")
    agent, client = _client(session, agent)
    planners: dict[Path, _Planner] = {
        file: partial(wiring.dropping, file, entries)
        for file, entries in _by_file([client.server, *client.hooks]).items()
    }
    if client.reads_skills:
        planners[client.skill_file] = partial(wiring.dropping_skill, client.skill_file)
    if (former := client.former_skill_file) and former.exists():
        planners[former] = partial(wiring.dropping_skill, former)
    changes = _remove(session, planners, dry_run=dry_run)
    return Connection(agent=agent, title=client.title, changes=tuple(changes), written=not dry_run)


def _remove(session: Session, planners: dict[Path, _Planner], *, dry_run: bool) -> list[FileChange]:
    changes, done = [], []
    for file, planner in planners.items():
        try:
            edit = planner(_notes(session, file))
            if not dry_run and edit.action != "unchanged":
                edit.carry_out()
                _keep_notes(session, file, None)
                done.append(edit)
            changes.append(FileChange(path=str(file), action=edit.action))
        except (UnreadableError, OSError) as error:
            changes.append(_left_alone(file, error))
    wiring.remove_made_folders(done)
    return changes


def _client(session: Session, name: str) -> tuple[str, Client]:
    agent = one_of("agent", OTHER_NAMES.get(name.strip().lower(), name), tuple(CLIENTS))
    return agent, CLIENTS[agent](Launch(session.home))


def _by_file(entries: Sequence[Entry]) -> dict[Path, list[Entry]]:
    return {entry.file: [other for other in entries if other.file == entry.file] for entry in entries}


def _add(session: Session, file: Path, planner: _Planner, entry: str, write: bool) -> FileChange:
    try:
        edit = planner(_notes(session, file))
        if edit.action == "unchanged":
            return FileChange(path=str(file), action=edit.action)
        if write:
            _keep_notes(session, file, edit.notes)  # first, so that a crash can't leave a change with no way back
            edit.carry_out()
        return FileChange(path=str(file), action=edit.action, entry=entry)
    except (UnreadableError, OSError) as error:
        return _left_alone(file, error, entry)


def _left_alone(file: Path, error: UnreadableError | OSError, entry: str = "") -> FileChange:
    if isinstance(error, OSError):
        error = UnreadableError(f"It can't be written: {error.strerror}.", "Check its folder and run this again.")
    return FileChange(path=str(file), action="left_alone", entry=entry, problem=f"{error.cause} {error.remedy}")


def _notes(session: Session, file: Path) -> dict[str, Any]:
    return BUCKET.get(session.journal, str(file)) or {}


def _keep_notes(session: Session, file: Path, notes: dict[str, Any] | None) -> None:
    with session.writing() as plan:
        BUCKET.put(plan, str(file), notes)
