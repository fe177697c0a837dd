"""Trying each connection as its client would, and saying what is wrong and how to mend it."""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import field
from functools import cache
from pathlib import Path
from typing import Any

from holdtrue.agents.connect import BUCKET, CLIENTS, installed_clients
from holdtrue.checks.checkout.git import git_problem
from holdtrue.clients.common import wiring
from holdtrue.clients.common.document import SettingsDocument
from holdtrue.clients.common.entries import HOME_VARIABLE, Hook, Obstacle, Plugin
from holdtrue.clients.common.settings import Client, Launch
from holdtrue.core.session import Progress, Session, operation
from holdtrue.core.store import git
from holdtrue.learning.reader import books
from holdtrue.learning.reader.readers import AUTO, Reader
from holdtrue.learning.reader.readers import CLIENTS as READERS
from holdtrue.maintenance import semantic
from holdtrue.model.errors import UnreadableError
from holdtrue.model.home import switched_off
from holdtrue.model.records import new_id
from holdtrue.model.result import ALWAYS, Result, frozen
from holdtrue.model.text import one_line, shorten

_SECONDS = 60  # well past any client's patience, so that a busy machine is not taken for a fault
_NEEDED_TOOLS = {"recall", "remember"}
_USERS_OWN_COMMAND = "holdtrue purge example"  # never run: it is only put to the hook, which must object

MINIMUM_SQLITE = (3, 35)  # for an upsert that names no conflict target
_MODELS = {"semantic": "semantic.model", "rerank": "semantic.reranker", "nli": "semantic.nli"}


def start_server(command: Sequence[str], environment: Mapping[str, str]) -> str:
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


def fire_hook(command: str, event: str, shell_tool: str, environment: Mapping[str, str]) -> str:
    """It runs in an empty folder and leaves no receipt, so that it uses up nothing meant for a real conversation."""
    stage = next((stage for stage in ("session-start", "pre-tool") if f" {stage}" in command), "")
    shell_command = _USERS_OWN_COMMAND if stage == "pre-tool" else "true"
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
                env={**_plain_environment(), **environment, "HOLDTRUE_USAGE": "off", "HOLDTRUE_DEBUG": "1"},
                cwd=folder,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"A hook could not be run: {type(error).__name__}."
    must_answer = bool(stage)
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


def _plain_environment() -> dict[str, str]:
    """Clients pass on little, so what only this terminal has must not help."""
    from mcp.client.stdio import get_default_environment

    return {**get_default_environment(), "LANG": os.environ.get("LANG", "C.UTF-8")}


def _last_line(output: str) -> str:
    return shorten(one_line(output.strip().rpartition("\n")[2]), 300)


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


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
        self._start_server = cache(lambda command, environment: start_server(command, dict(environment)))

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
        faults = (fire_hook(command, event, client.shell_tool, environment) for command, event in commands.items())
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


@frozen
class Diagnosis(Result):
    checks: tuple[Check, ...] = field(metadata=ALWAYS)

    @property
    def problems(self) -> tuple[Check, ...]:
        return tuple(check for check in self.checks if not check.passed)

    @property
    def ok(self) -> bool:
        return not self.problems


@operation
def doctor(session: Session, *, progress: Progress | None = None) -> Diagnosis:
    """Check git, SQLite and the models, then start each connected client's server and fire its hooks."""
    session.require_user("run doctor")
    checks = [_git(session), _sqlite(), *_models(session), *_reader(session)]
    clients, examination = installed_clients(Launch(session.home)), Examination(session)
    for done, (agent, client) in enumerate(clients.items()):
        if progress:
            progress(done, len(clients))
        checks += examination.of(agent, client)
    if not clients:
        checks.append(Check("agents", True, "No agent was found in your home or on the PATH."))
    return Diagnosis(tuple(checks))


def _git(session: Session) -> Check:
    root = session.project.root if session.project else None
    if problem := git_problem(str(root) if root and (root / ".git").exists() else ""):
        return Check("git", False, problem.cause, problem.next_step)
    return Check("git", True, (git.ask(os.curdir, "--version") or "").strip().removeprefix("git version "))


def _sqlite() -> Check:
    is_complete = False
    with closing(sqlite3.connect(":memory:")) as db, suppress(sqlite3.OperationalError):
        db.execute("CREATE VIRTUAL TABLE words USING fts5 (terms)")
        is_complete = bool(db.execute("SELECT * FROM json_each('[1]')").fetchone())
    if sqlite3.sqlite_version_info >= MINIMUM_SQLITE and is_complete:
        return Check("sqlite", True, sqlite3.sqlite_version)
    remedy = "Install Holdtrue under a Python with SQLite {}.{} or later, with JSON and FTS5.".format(*MINIMUM_SQLITE)
    return Check("sqlite", False, f"This Python's SQLite, {sqlite3.sqlite_version}, is too old or incomplete.", remedy)


def _reader(session: Session) -> Iterator[Check]:
    """No job is sent, since that would cost tokens."""
    if not (reader := Reader.of(session)).runs:
        return
    recipients = [name for name in READERS if not reader.obstacle(name)] if reader.use == AUTO else [reader.use]
    remedy = "Mend that, or change `reader.use`. `holdtrue learn --retry` then tries again."
    if not recipients:
        yield Check("reader", False, "No client that can read is on the PATH.", remedy)
    elif trouble := reader.obstacle(recipients[0]) or books.last_failure(session):
        yield Check("reader", False, trouble, remedy)
    else:
        yield Check("reader", True, " and ".join(map(reader.title, recipients)))


def _models(session: Session) -> Iterator[Check]:
    """A model that was never set up is a choice. One that was, and can't be loaded, is a fault."""
    states = semantic.tiers(session)
    for tier, key in _MODELS.items():
        is_wanted = session.settings[key] and not switched_off("NLI" if tier == "nli" else "SEMANTIC")
        if is_wanted and states[tier] != "on":
            command = "holdtrue semantic setup" + ("" if tier == "semantic" else f" --{tier}")
            yield Check(tier, False, f"Its model is missing or broken. It is {states[tier]}", f"Run `{command}`.")
        elif is_wanted or tier == "semantic":
            yield Check(tier, True, states[tier])
