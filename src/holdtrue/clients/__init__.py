"""One folder for each client, with a module for each part that it has. A client with only settings is one module.

| part       | says                                      | by                                      |
| settings   | what `connect` adds, and to which files   | `client(launch)` and `REMOTE`           |
| hook       | what its payloads mean, and how to answer | `HOOKS`, a `common.hook.Hooks`          |
| transcript | where its conversations lie, and how      | the names of `common.events.Format`     |
| database   | how to read one that is not a file        | the names of `TranscriptDatabase`        |
| headless   | how to run it as a reader                 | `HEADLESS`, a `common.headless.Headless` |

A `guest` has a `hook` module too, but only runs the hooks that were registered with other clients.
Parts are loaded one at a time, since a hook runs at every tool call.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PARTS = {
    "claude-code": ("hook", "transcript", "headless"),
    "codex": ("hook", "transcript", "headless"),
    "gemini": ("hook", "transcript", "headless"),
    "cursor": ("hook", "transcript"),
    "copilot": ("hook", "transcript"),
    "vscode": ("guest",),
    "windsurf": (),
    "devin": (),
    "zed": (),
    "opencode": ("hook", "transcript", "database"),
    "opencode-2": (),
    "claude-desktop": (),
}
OTHER_NAMES = {"claude": "claude-code", "gemini-cli": "gemini", "vs-code": "vscode", "copilot-cli": "copilot"}


def having(part: str) -> list[str]:
    """The names of the clients that have a part. All have settings."""
    return [name for name, parts in _PARTS.items() if part in ("settings", *parts)]


def host(agent: str, payload: dict[str, Any]) -> str:
    """Which client sent a payload to the hook that is registered for `agent`. Several run other clients' hooks."""
    if "cursor_version" in payload:
        return "cursor"
    if agent not in ("claude-code", "copilot") or "prompt_id" in payload:  # only Claude Code has that
        return agent
    if "turn_id" in payload or os.path.basename(str(payload.get("transcript_path"))).startswith("rollout-"):
        return "codex"
    if "timestamp" not in payload or "permission_mode" in payload:
        return agent
    return "vscode" if payload.keys() & {"transcript_path", "tool_use_id", "hookEventName"} else "copilot"


def load(name: str, part: str) -> Any:
    module = f"{__name__}.{name.replace('-', '_')}"
    return __import__(f"{module}.{part}" if _PARTS[name] else module, fromlist=["*"])
