"""One folder for each client, with a module for each part that it has. A client with only settings is one module.

| part       | says                                      | by                                      |
| settings   | what `connect` adds, and to which files   | `client(launch)` and `REMOTE`           |
| hook       | what its payloads mean, and how to answer | `HOOKS`, a `common.hook.Hooks`          |
| transcript | where its conversations lie, and how      | the names of `common.events.Format`     |
| headless   | how to run it as a reader                 | `HEADLESS`, a `common.headless.Headless` |

Parts are loaded one at a time, since a hook runs at every tool call.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PARTS = {
    "claude-code": ("hook", "transcript", "headless"),
    "codex": ("hook", "transcript", "headless"),
    "gemini": ("hook", "transcript", "headless"),
    "cursor": ("hook", "transcript"),
    "vscode": (),
    "copilot": (),
    "windsurf": (),
    "devin": (),
    "zed": (),
    "opencode": (),
    "opencode-2": (),
    "claude-desktop": (),
}
OTHER_NAMES = {"claude": "claude-code", "gemini-cli": "gemini", "vs-code": "vscode", "copilot-cli": "copilot"}


def having(part: str) -> list[str]:
    """The names of the clients that have a part. All have settings."""
    return [name for name, parts in _PARTS.items() if part in ("settings", *parts)]


def load(name: str, part: str) -> Any:
    module = f"{__name__}.{name.replace('-', '_')}"
    return __import__(f"{module}.{part}" if _PARTS[name] else module, fromlist=["*"])
