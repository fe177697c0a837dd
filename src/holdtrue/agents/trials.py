"""Trying one client's connection as the client would: its settings, its server and its hooks."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from holdtrue.agents.connect import BUCKET, CLIENTS
from holdtrue.clients.common.document import SettingsDocument
from holdtrue.clients.common.editing import opened
from holdtrue.clients.common.entries import HOME_VARIABLE, Hook, Obstacle, Plugin
from holdtrue.clients.common.settings import Client, Launch
from holdtrue.core.session import Session
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import new_id
from holdtrue.model.text import one_line, shorten

_SECONDS = 60  # well past any client's patience, so that a busy machine is not taken for a fault
_NEEDED_TOOLS = {"recall", "remember"}
_USERS_OWN_COMMAND = "holdtrue purge example"  # never run: it is only put to the hook, which must object


class ConnectionTrial:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._start_server = cache(_start_server)  # most clients start the very same one, which takes seconds

    def of(self, agent: str, client: Client) -> tuple[str, list[Obstacle]]:
        """What is to be said of the connection if it works, and all that keeps it from working."""
        hooks, file = [hook for hook in client.hooks if isinstance(hook, Hook)], client.server.file
        try:
            entry = opened(file).get(client.server.keys, dict)
            file = client.hooks[0].file if client.hooks else file
            settings = opened(file, BUCKET.get(self._session.journal, str(file)))
            places = [place for hook in hooks for place in hook.places(settings)]
        except UnreadableError as error:
            return "", [Obstacle(f"{file}: {error.cause}", error.remedy)]
        has_hooks = bool(places) or any(isinstance(each, Plugin) and each.is_in(settings) for each in client.hooks)
        mend = f"Run `holdtrue connect {agent}{' --hooks' if has_hooks else ''} --write`."
        if client.has_plugin:
            obstacles = list(self._plugin(agent, client, is_also_connected=bool(entry or has_hooks)))
            return "Its plugin's server starts. The hooks answer.", obstacles
        if not (entry or has_hooks):
            return "It is installed, but not connected. `holdtrue setup` connects it.", []
        server = "The server starts." if entry and entry.get("command") else "It uses a workspace, which is not tried."
        obstacles = list(self._server(entry, mend))
        if has_hooks:
            return f"{server} The hooks answer.", [*obstacles, *self._hooks(client, hooks, settings, mend)]
        return server + (" Its hooks are not connected." if client.hooks else ""), obstacles

    def _server(self, entry: dict[str, Any] | None, mend: str) -> Iterator[Obstacle]:
        if not entry:
            yield Obstacle("It has the hooks, but not the MCP server.", mend)
            return
        if entry.get("enabled") is False or entry.get("disabled") is True:
            yield Obstacle("Its entry for the server is turned off.", "Turn it on in the client's settings.")
        if not (program := entry.get("command")):  # it names a workspace by its address
            return
        arguments, variables = entry.get("args") or [], entry.get("env") or entry.get("environment") or {}
        if not (isinstance(arguments, list) and isinstance(variables, dict)):
            yield Obstacle("Its entry for the server has `args` or `env` in the wrong form.", mend)
            return
        command = [*(program if isinstance(program, list) else [program]), *arguments]
        environment = {name: str(value) for name, value in variables.items()}
        home = Path(environment.get(HOME_VARIABLE) or "~/.holdtrue").expanduser()
        if home.resolve() != self._session.home.resolve():
            yield Obstacle(f"It uses another store, {home}.", f"Set {HOME_VARIABLE} to that. Or: {mend}")
        elif fault := self._start_server(tuple(map(str, command)), tuple(environment.items())):
            yield Obstacle(fault, mend)

    def _hooks(self, client: Client, hooks: list[Hook], settings: SettingsDocument, mend: str) -> Iterator[Obstacle]:
        outdated: list[str] = []
        fired: dict[str, str] = {}
        for plugin in (entry for entry in client.hooks if isinstance(entry, Plugin)):
            fired |= plugin.commands
            if settings.text != plugin.text:
                yield Obstacle("Its plugin was changed, or is from another release or installation.", mend)
        for hook in hooks:
            places = hook.places(settings)
            if not places or any(hook.misses_tools(settings, place) for place in places):
                outdated.append(hook.event)
            for place in places:
                fired[settings.get((*place, "command"))] = hook.event
                yield from filter(None, [hook.obstacle(settings, place)])
        if outdated:
            yield Obstacle(f"Its hooks are from an older release, or incomplete: {', '.join(outdated)}.", mend)
        yield from self._fire(client, fired, mend)

    def _fire(self, client: Client, commands: dict[str, str], mend: str) -> Iterator[Obstacle]:
        """Only the first failure is told, since a moved program fails them all."""
        yield from client.obstacles
        faults = (_fire_hook(*each, client.shell_tool, self._session.home) for each in commands.items())
        if fault := next(filter(None, faults), ""):
            yield Obstacle(fault, mend)

    def _plugin(self, agent: str, client: Client, *, is_also_connected: bool) -> Iterator[Obstacle]:
        if is_also_connected:
            cause = "It has the plugin and is connected too, so hooks fire twice."
            yield Obstacle(cause, f"Run `holdtrue disconnect {agent}`.")
        remedy = "Install Holdtrue with `uv tool install` or `pipx install`, which put it on the PATH."
        if not (shutil.which("holdtrue") and shutil.which("holdtrue-hook")):
            yield Obstacle("Its plugin can't find `holdtrue` and `holdtrue-hook` on the PATH.", remedy)
            return
        plugin = CLIENTS[agent](Launch(self._session.home, is_plugin=True))
        yield from self._server({**plugin.server.value, "env": {HOME_VARIABLE: str(self._session.home)}}, remedy)
        commands = {hook.handler["command"]: hook.event for hook in plugin.hooks if isinstance(hook, Hook)}
        yield from self._fire(client, commands, remedy)


def _start_server(command: Sequence[str], environment: Sequence[tuple[str, str]]) -> str:
    """What went wrong, or "" if nothing."""
    from mcp import Client, StdioServerParameters
    from mcp.client.stdio import stdio_client

    if not shutil.which(command[0]):
        return f"{command[0]} is missing, or can't be run."
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as errors:
        server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(environment), cwd=folder)

        async def list_tools() -> set[str]:
            async with Client(stdio_client(server, errors)) as client:
                return {tool.name for tool in (await client.list_tools()).tools}

        try:
            tools = asyncio.run(asyncio.wait_for(list_tools(), _SECONDS))
        except Exception as error:  # noqa: BLE001 (whatever it is, the client would meet it too)
            errors.seek(0)
            return f"The server did not answer: {_last_line(errors.read()) or type(error).__name__}"
    return "" if tools >= _NEEDED_TOOLS else "The server that it starts is not Holdtrue's."


def _fire_hook(command: str, event: str, shell_tool: str, home: Path) -> str:
    """It runs in an empty folder and leaves no receipt, so that it uses up nothing meant for a real conversation."""
    from mcp.client.stdio import get_default_environment

    # Clients pass on little, so what only this terminal has must not help.
    environment = {**get_default_environment(), "LANG": os.environ.get("LANG", "C.UTF-8"), HOME_VARIABLE: str(home)}
    must_answer = " session-start" in command or " pre-tool" in command
    shell_command = _USERS_OWN_COMMAND if " pre-tool" in command else "true"
    with tempfile.TemporaryDirectory() as folder:
        payload = {
            "session_id": f"doctor-{new_id()}",
            "hook_event_name": event,
            "cwd": folder,
            "transcript_path": "",
            "prompt": "Hello",
            "tool_name": shell_tool,
            "tool_input": {"command": shell_command},
            "command": shell_command,
        }
        try:
            done = subprocess.run(
                [*_shell(command), command],
                input=json.dumps(payload),
                env={**environment, "HOLDTRUE_USAGE": "off", "HOLDTRUE_DEBUG": "1"},
                cwd=folder,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"A hook could not be run: {type(error).__name__}."
    is_silent = done.stdout.strip() in ("", "{}")
    has_crashed = done.returncode or "Traceback" in done.stderr
    never_ran = is_silent and (must_answer or "not found" in done.stderr)
    if has_crashed or never_ran:
        return f"A hook failed: {_last_line(done.stderr) or 'it gave no answer.'}"
    return "" if is_silent or _is_json(done.stdout) else "A hook printed something other than JSON."


def _shell(command: str) -> list[str]:
    if sys.platform != "win32":
        return ["/bin/sh", "-c"]
    return ["bash", "-c"] if command.startswith('"') else ["powershell", "-NoProfile", "-Command"]


def _last_line(output: str) -> str:
    return shorten(one_line(output.strip().rpartition("\n")[2]), 300)


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False
