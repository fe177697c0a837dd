"""Write the Claude Code plugin and the Gemini CLI extension from what `connect` registers.

Both name their hooks hooks/hooks.json, in different forms. Gemini CLI installs a repository's root, so the extension
lies there, and the marketplace sends Claude Code to plugin/.
"""

import json
from pathlib import Path
from typing import Any

from holdtrue import __version__
from holdtrue.agents.connect import CLIENTS
from holdtrue.clients.common.editing import for_pasting
from holdtrue.clients.common.entries import SERVER_NAME, skill
from holdtrue.clients.common.settings import Launch

ROOT = Path(__file__).parents[1]
ABOUT = {
    "name": SERVER_NAME,
    "version": __version__,
    "description": "Local memory for coding agents. Needs the holdtrue command on the PATH.",
}
OWNER = {"name": "Holdtrue"}


def files() -> dict[str, str]:
    """Each file's text, by its path in the repository."""
    claude, gemini = (CLIENTS[agent](Launch(Path(), is_plugin=True)) for agent in ("claude-code", "gemini"))
    listed = {"name": SERVER_NAME, "source": "./plugin", "description": ABOUT["description"]}
    marketplace = {"name": SERVER_NAME, "description": "Holdtrue's plugin.", "owner": OWNER, "plugins": [listed]}
    return {
        ".claude-plugin/marketplace.json": _json(marketplace),
        "plugin/.claude-plugin/plugin.json": _json({**ABOUT, "author": OWNER, "license": "MIT"}),
        "plugin/.mcp.json": _json({"mcpServers": {SERVER_NAME: claude.server.value}}),
        "plugin/hooks/hooks.json": for_pasting(Path("hooks.json"), claude.hooks) + "\n",
        f"plugin/skills/{SERVER_NAME}/SKILL.md": skill(),
        "gemini-extension.json": _json({**ABOUT, "mcpServers": {SERVER_NAME: gemini.server.value}}),
        "hooks/hooks.json": for_pasting(Path("hooks.json"), gemini.hooks) + "\n",
        f"skills/{SERVER_NAME}/SKILL.md": skill(),
    }


def _json(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2) + "\n"


if __name__ == "__main__":
    for path, text in files().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(text, encoding="utf-8", newline="\n")
