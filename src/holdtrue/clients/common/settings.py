"""What a client says of its settings, and how it starts Holdtrue."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from holdtrue.clients.common.entries import HOME_VARIABLE, Entry, Hook, Obstacle, ServerEntry
from holdtrue.model.errors import StoreError
from holdtrue.model.result import frozen

SERVER_NAME = "holdtrue"
# The start allows for a first index of a large store. The end only starts a child, and Codex gives it no more.
HOOK_SECONDS = {"session-start": 30, "prompt": 10, "pre-tool": 10, "post-tool": 10, "session-end": 3}
TOOL_EVENTS = ("pre-tool", "post-tool")
_USUAL_EVENTS = (
    ("SessionStart", "session-start"),
    ("SubagentStart", "session-start"),
    ("UserPromptSubmit", "prompt"),
    ("PreToolUse", "pre-tool"),
    ("PostToolUse", "post-tool"),
    ("SessionEnd", "session-end"),
)


@frozen(kw_only=True)
class Client:
    title: str
    folder: Path  # where it keeps its settings
    server: ServerEntry
    program: str = ""
    hooks: tuple[Entry, ...] = ()
    reads_skills: bool = False
    skills: Path | None = None  # the folder that it reads them from, if that is not in `folder`
    shell_tool: str = "Bash"
    has_plugin: bool = False  # Holdtrue's plugin or extension is installed, and brings the server, hooks and skill
    obstacles: Callable[[], Iterator[Obstacle]] = lambda: iter(())  # settings of its own that keep hooks from running
    advice: str = ""  # what the user must still do for the hooks to run

    @property
    def installed(self) -> bool:
        return self.folder.is_dir() or bool(self.program and shutil.which(self.program))

    @property
    def skill_file(self) -> Path:
        return (self.skills or self.folder / "skills") / SERVER_NAME / "SKILL.md"

    @property
    def former_skill_file(self) -> Path | None:
        """Where an earlier release put it."""
        return self.folder / "skills" / SERVER_NAME / "SKILL.md" if self.skills else None


class ByHand(NamedTuple):
    """For somebody without the `holdtrue` command."""

    title: str
    file: str
    key: str  # of the servers, in that file


@frozen
class WorkspaceEntry:
    """How a client reaches a workspace."""

    entry: Callable[[str, str], dict[str, Any]]  # from the address, and the name of the variable that holds the token
    by_hand: ByHand | None = None


def bearer(token: str) -> dict[str, Any]:
    return {"headers": {"Authorization": f"Bearer {token}"}}


@frozen
class Launch:
    """Programs are named by absolute path, and an unusual home is spelt out: clients pass on little environment."""

    home: Path
    is_plugin: bool = False  # a plugin is the same on every machine, so it goes by the PATH and the environment

    @property
    def environment(self) -> dict[str, str]:
        return {} if self.is_plugin or self.home == Path.home() / ".holdtrue" else {HOME_VARIABLE: str(self.home)}

    def server(self, **more: Any) -> dict[str, Any]:
        """The MCP entry in the form that most clients share."""
        environment = {"env": self.environment} if self.environment else {}
        return {"command": self.program("holdtrue"), "args": ["mcp"], **environment, **more}

    def hook(self, agent: str, event: str, *, powershell: bool = False) -> str:
        """The hook's command. `powershell` says that on Windows the client runs it there, and not in Git Bash."""
        program = self.program("holdtrue-hook")
        if sys.platform == "win32":
            return f"{_windows_program(program, powershell)} {agent} {event}"
        assignments = [f"{name}={value}" for name, value in self.environment.items()]
        return shlex.join([*(["env", *assignments] if assignments else []), program, agent, event])

    def never_failing(self, agent: str, event: str) -> str:
        """For a client that blocks every tool when a hook's program is missing, as it is after an uninstall."""
        command = self.hook(agent, event, powershell=True)
        if self.is_plugin:  # bash and PowerShell both read this
            return f"{command}; exit 0"
        return f"& {command.removeprefix('& ')}; exit 0" if sys.platform == "win32" else f"{command} || true"

    def hooks(self, agent: str, file: Path, tools: str, *, powershell: bool = False) -> tuple[Hook, ...]:
        """The events and handlers of Claude Code, which Codex shares."""
        return tuple(
            Hook(file, theirs, self.handler(agent, ours, powershell=powershell), tools if ours in TOOL_EVENTS else "")
            for theirs, ours in _USUAL_EVENTS
        )

    def handler(self, agent: str, event: str, *, powershell: bool = False) -> dict[str, Any]:
        command = self.hook(agent, event, powershell=powershell)
        return {"type": "command", "command": command, "timeout": HOOK_SECONDS[event]}

    def program(self, name: str) -> str:
        return name if self.is_plugin else _installed_program(name)


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))


def config_folder() -> Path:
    return folder_from("XDG_CONFIG_HOME", Path.home() / ".config")


def desktop_folder() -> Path:
    """Where desktop applications keep their settings."""
    usual = {
        "darwin": Path.home() / "Library" / "Application Support",
        "win32": folder_from("APPDATA", Path.home() / "AppData" / "Roaming"),
    }
    return usual.get(sys.platform) or config_folder()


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
