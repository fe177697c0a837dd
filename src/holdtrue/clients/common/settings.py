"""What a client says of its settings, and how it starts Holdtrue."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from holdtrue.clients.common.editing import setting
from holdtrue.clients.common.entries import HOME_VARIABLE, SERVER_NAME, Entry, Obstacle, ServerEntry, Skill
from holdtrue.clients.common.hook import own_folder
from holdtrue.model.errors import StoreError
from holdtrue.model.result import Frozen

# The start allows for a first index of a large store. The end only starts a child, and Codex gives it no more.
HOOK_SECONDS = {"session-start": 30, "prompt": 10, "pre-tool": 10, "post-tool": 10, "session-end": 3}


class Client(Frozen, kw_only=True):
    title: str
    folder: Path  # where it keeps its settings
    server: ServerEntry
    program: str = ""
    hooks: tuple[Entry, ...] = ()
    skills: tuple[Skill, ...] = ()
    shell_tool: str = "Bash"
    has_plugin: bool = False  # Holdtrue's plugin or extension is installed, and brings the server, hooks and skill
    obstacles: tuple[Obstacle, ...] = ()  # settings of its own that keep hooks from running
    advice: str = ""  # what the user must still do for the hooks to run

    @property
    def installed(self) -> bool:
        return self.folder.is_dir() or bool(self.program and shutil.which(self.program))


class ByUrl(Frozen):
    """How a client reaches a workspace. The title and the file are for somebody without the `holdtrue` command."""

    entry: Callable[[str, str], dict[str, Any]]  # from the address, and the name of the variable that holds the token
    title: str = ""
    file: str = ""
    key: str = "mcpServers"  # of the servers, in that file


class Launch(Frozen):
    """Programs are named by absolute path, and an unusual home is spelt out: clients pass on little environment."""

    home: Path
    is_plugin: bool = False  # a plugin is the same on every machine, so it goes by the PATH and the environment

    @property
    def environment(self) -> dict[str, str]:
        return {} if self.is_plugin or self.home == Path.home() / ".holdtrue" else {HOME_VARIABLE: str(self.home)}

    def program(self, name: str) -> str:
        return name if self.is_plugin else _installed_program(name)

    def server(self, file: Path, key: str = "mcpServers", **more: Any) -> ServerEntry:
        """The MCP entry in the form that most clients share."""
        entry = {"command": self.program("holdtrue"), "args": ["mcp"], **more}
        return ServerEntry(file, (key, SERVER_NAME), entry | ({"env": self.environment} if self.environment else {}))

    def command(self, agent: str, stage: str) -> str:
        """A hook's command. On Windows, Claude Code runs it in Git Bash, and the others in PowerShell."""
        program = self.program("holdtrue-hook")
        if sys.platform == "win32":
            return f"{_windows_program(program, powershell=agent != 'claude-code')} {agent} {stage}"
        assignments = [f"{name}={value}" for name, value in self.environment.items()]
        return shlex.join([*(["env", *assignments] if assignments else []), program, agent, stage])

    def handler(self, agent: str, stage: str, *, never_failing: bool = False) -> dict[str, Any]:
        """Some clients block every tool when a hook's program is missing, as it is after an uninstall."""
        command = self.command(agent, stage)
        if never_failing and self.is_plugin:  # bash and PowerShell both read this
            command += "; exit 0"
        elif never_failing:
            command = f"& {command.removeprefix('& ')}; exit 0" if sys.platform == "win32" else f"{command} || true"
        return {"type": "command", "command": command, "timeout": HOOK_SECONDS[stage]}


def matcher(stage: str, tools: Iterable[str]) -> str:
    return "|".join(tools) if stage in ("pre-tool", "post-tool") else ""


def skill_in(folder: Path) -> Skill:
    return Skill(folder / "skills" / SERVER_NAME / "SKILL.md")


def hooks_off(file: Path, *keys: str, when: bool = True) -> tuple[Obstacle, ...]:
    """The obstacle, if this setting turns a client's hooks off."""
    obstacle = Obstacle(f"`{'.'.join(keys)}` turns every hook off.", f"Remove it from {file}.")
    return (obstacle,) if setting(file, *keys) == when else ()


def bearer(token: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {token}"}}


def config_folder() -> Path:
    return Path(own_folder("XDG_CONFIG_HOME", "~/.config"))


def desktop_folder() -> Path:
    """Where desktop applications keep their settings."""
    if sys.platform == "win32":
        return Path(own_folder("APPDATA", "~/AppData/Roaming"))
    return Path.home() / "Library" / "Application Support" if sys.platform == "darwin" else config_folder()


def _windows_program(path: str, powershell: bool) -> str:
    path = path.replace("\\", "/")
    if re.fullmatch(r"[\w:/.-]+", path):
        return path
    escaped = re.sub("[$`]", r"`\g<0>" if powershell else r"\\\g<0>", path)
    return f'& "{escaped}"' if powershell else f'"{escaped}"'  # without `&`, PowerShell takes it for a string


def _installed_program(name: str) -> str:
    """The script of this very installation, or else the one on the PATH."""
    scripts = (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    if found := shutil.which(name, path=os.pathsep.join(scripts)) or shutil.which(name):
        return os.path.abspath(found)
    raise StoreError(
        "not_installed", f"The `{name}` program can't be found.", "Install Holdtrue again, with pip or uv."
    )
