"""From a client's tool call to what it does."""

from __future__ import annotations

import re

from holdtrue.clients.common.hook import DELETE, PATCH, POWERSHELL, READ, SHELL, as_text
from holdtrue.guard import access, patches, shell
from holdtrue.guard.access import Access
from holdtrue.guard.script import resolve
from holdtrue.guard.verdict import Action

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from holdtrue.agents.hooks.event import Event

# The arguments in which the clients' tools name the folder that a command runs in, a file, or files by pattern.
_FOLDER_KEYS = ("dir_path", "directory", "workdir", "working_directory")
_PATH_KEYS = ("file_path", "notebook_path", "absolute_path", "target_file", "path", "dir_path")
_PATTERN_KEYS = ("include", "include_pattern", "paths", "glob")


def action_of(event: Event) -> Action | None:
    """None for a tool that neither runs a command nor touches a file."""
    kind, arguments = event.client.tool(event)
    folder = event.folder
    if not kind:
        return None
    if kind in (SHELL, POWERSHELL):
        folder = resolve(next(iter(_texts(arguments, _FOLDER_KEYS)), "."), folder)
        return Action(folder, shell.as_bash(_command(arguments)) if kind == POWERSHELL else _command(arguments))
    named = patches.paths(_command(arguments)) if kind == PATCH else _texts(arguments, _PATH_KEYS)
    paths = [resolve(name, folder) for name in named]
    if kind == READ:
        return Action(folder, touched=_reads(arguments, paths, folder))
    return Action(folder, touched=[Access(access.WRITE, path, deep=kind == DELETE) for path in paths])


def _reads(arguments: dict[str, Any], paths: list[str], folder: str) -> list[Access]:
    """A tool that is given a folder, or no path, searches all that its filters let through."""
    patterns = _texts(arguments, _PATTERN_KEYS)
    globs = [
        glob for pattern in patterns for glob in (pattern.split() if "{" in pattern else re.split("[ ,]", pattern))
    ]
    starts = paths or [folder]
    named = [path for pattern in patterns for path in access.expand(pattern, starts[0])]
    searched = [read for start in starts for read in access.search(start, globs, _texts(arguments, ("type",)))]
    return searched + [Access(access.READ, path, deep=True) for path in named]


def _command(arguments: dict[str, Any]) -> str:
    command = arguments.get("command")
    if isinstance(command, list):
        from shlex import join

        return join(map(as_text, command))
    return as_text(command)


def _texts(arguments: dict[str, Any], keys: tuple[str, ...]) -> list[str]:
    values = [arguments.get(key) for key in keys]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return list(filter(None, map(as_text, flat)))
