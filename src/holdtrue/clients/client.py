"""What an adapter says about a client, and how a client starts Holdtrue."""

import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from holdtrue.clients.entries import HOME_VARIABLE, Entry, Hook, Server
from holdtrue.model.errors import StoreError
from holdtrue.model.frozen import frozen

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
    server: Server
    program: str = ""
    hooks: tuple[Entry, ...] = ()
    reads_skills: bool = False
    advice: str = ""  # what the user must still do for the hooks to run

    @property
    def installed(self) -> bool:
        return self.folder.is_dir() or bool(self.program and shutil.which(self.program))

    @property
    def skill_file(self) -> Path:
        return self.folder / "skills" / SERVER_NAME / "SKILL.md"


@frozen
class Launch:
    """Programs are named by absolute path, and an unusual home is spelt out: clients pass on little environment."""

    home: Path

    @property
    def environment(self) -> dict[str, str]:
        return {} if self.home == Path.home() / ".holdtrue" else {HOME_VARIABLE: str(self.home)}

    def server(self, **more: Any) -> dict[str, Any]:
        """The MCP entry in the form that most clients share."""
        environment = {"env": self.environment} if self.environment else {}
        return {"command": _program("holdtrue"), "args": ["mcp"], **environment, **more}

    def hook(self, agent: str, event: str) -> str:
        if sys.platform == "win32":
            program = _program("holdtrue-hook").replace("\\", "/")
            return f'"{program}" {agent} {event}' if " " in program else f"{program} {agent} {event}"
        assignments = [f"{name}={value}" for name, value in self.environment.items()]
        return shlex.join([*(["env", *assignments] if assignments else []), _program("holdtrue-hook"), agent, event])

    def hooks(self, agent: str, file: Path, tools: str) -> tuple[Hook, ...]:
        """The events and handlers of Claude Code, which Codex shares."""
        return tuple(
            Hook(
                file,
                theirs,
                {"type": "command", "command": self.hook(agent, ours), "timeout": HOOK_SECONDS[ours]},
                tools if ours in TOOL_EVENTS else "",
            )
            for theirs, ours in _USUAL_EVENTS
        )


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


def _program(name: str) -> str:
    """The script of this very installation, or else the one on the PATH."""
    scripts = (sysconfig.get_path("scripts"), sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    if found := shutil.which(name, path=os.pathsep.join(scripts)) or shutil.which(name):
        return os.path.abspath(found)
    raise StoreError(
        "not_installed", f"The `{name}` program can't be found.", "Install Holdtrue again, with pip or uv."
    )
