"""Examining one client's connection: its settings, its server and its hooks."""

import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from holdtrue.agents import trials
from holdtrue.agents.connect import BUCKET
from holdtrue.agents.installed import CLIENTS
from holdtrue.clients.common import wiring
from holdtrue.clients.common.document import SettingsDocument
from holdtrue.clients.common.entries import HOME_VARIABLE, Hook, Obstacle, Plugin
from holdtrue.clients.common.settings import Client, Launch
from holdtrue.core.session import Session
from holdtrue.model.errors import UnreadableError
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result


@frozen
class Check(Result):
    subject: str  # a client's name, or git, sqlite, or a model's tier
    passed: bool
    detail: str
    remedy: str = ""


class Examination:
    def __init__(self, session: Session) -> None:
        self._session = session
        # Most clients start the very same server, which takes seconds.
        self._start_server = cache(lambda command, environment: trials.start_server(command, dict(environment)))

    def of(self, agent: str, client: Client) -> list[Check]:
        hooks, file = [hook for hook in client.hooks if isinstance(hook, Hook)], client.server.file
        plugins = [plugin for plugin in client.hooks if isinstance(plugin, Plugin)]
        try:
            entry = wiring.opened(file).get(client.server.keys, dict)
            file = client.hooks[0].file if client.hooks else file
            settings = wiring.opened(file, BUCKET.get(self._session.journal, str(file)))
            has_hooks = bool([place for hook in hooks for place in hook.places(settings)])
            has_hooks = has_hooks or any(plugin.is_in(settings) for plugin in plugins)
        except UnreadableError as error:
            return [Check(agent, False, f"{file}: {error.cause}", error.remedy)]
        mend = f"Run `holdtrue connect {agent}{' --hooks' if has_hooks else ''} --write`."
        server = "The server starts." if entry and entry.get("command") else "It uses a workspace, which is not tried."
        if client.has_plugin:
            obstacles = list(self._plugin(agent, client, is_also_connected=bool(entry or has_hooks)))
            state = "Its plugin's server starts. The hooks answer."
        elif has_hooks:
            obstacles = [*self._server(entry, mend), *self._hooks(client, hooks, settings, mend)]
            state = f"{server} The hooks answer."
        elif entry:
            obstacles = list(self._server(entry, mend))
            state = server + (" Its hooks are not connected." if client.hooks else "")
        else:
            obstacles, state = [], "It is installed, but not connected. `holdtrue setup` connects it."
        problems = [Check(agent, False, obstacle.cause, obstacle.remedy) for obstacle in dict.fromkeys(obstacles)]
        return problems or [Check(agent, True, state)]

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
        yield from client.obstacles()
        yield from self._fire(client, fired, mend)

    def _fire(self, client: Client, commands: dict[str, str], mend: str) -> Iterator[Obstacle]:
        """Only the first failure is told, since a moved program fails them all."""
        environment = {HOME_VARIABLE: str(self._session.home)}
        faults = (
            trials.fire_hook(command, event, client.shell_tool, environment) for command, event in commands.items()
        )
        if fault := next(filter(None, faults), ""):
            yield Obstacle(fault, mend)

    def _plugin(self, agent: str, client: Client, *, is_also_connected: bool) -> Iterator[Obstacle]:
        if is_also_connected:
            yield Obstacle(
                "It has the plugin and is connected too, so hooks fire twice.", f"Run `holdtrue disconnect {agent}`."
            )
        remedy = "Install Holdtrue with `uv tool install` or `pipx install`, which put it on the PATH."
        if not (shutil.which("holdtrue") and shutil.which("holdtrue-hook")):
            yield Obstacle("Its plugin can't find `holdtrue` and `holdtrue-hook` on the PATH.", remedy)
            return
        plugin = CLIENTS[agent](Launch(self._session.home, is_plugin=True))
        yield from self._server({**plugin.server.value, "env": {HOME_VARIABLE: str(self._session.home)}}, remedy)
        yield from client.obstacles()
        commands = {hook.handler["command"]: hook.event for hook in plugin.hooks if isinstance(hook, Hook)}
        yield from self._fire(client, commands, remedy)
