import sys
from pathlib import Path

from holdtrue.clients.client import HOOK_SECONDS, SERVER_NAME, TOOL_EVENTS, Client, Launch
from holdtrue.clients.entries import Hook, Server

_EVENTS = (
    ("SessionStart", "session-start"),
    ("BeforeAgent", "prompt"),
    ("BeforeTool", "pre-tool"),
    ("AfterTool", "post-tool"),
    ("SessionEnd", "session-end"),
)
_TOOLS = "^(run_shell_command|read_file|read_many_files|grep_search|search_file_content|replace|write_file)$"
# Gemini blocks every tool when a hook's program is missing, as it is once Holdtrue is uninstalled.
_NEVER_FAILING = "& {}; exit 0" if sys.platform == "win32" else "{} || true"


def client(launch: Launch) -> Client:
    settings = Path.home() / ".gemini" / "settings.json"

    def hook(theirs: str, ours: str) -> Hook:
        command = _NEVER_FAILING.format(launch.hook("gemini", ours))
        handler = {"type": "command", "command": command, "timeout": HOOK_SECONDS[ours] * 1000}
        return Hook(settings, theirs, handler, _TOOLS if ours in TOOL_EVENTS else "")

    return Client(
        title="Gemini CLI",
        program="gemini",
        folder=settings.parent,
        server=Server(settings, ("mcpServers", SERVER_NAME), launch.server()),
        hooks=tuple(hook(*names) for names in _EVENTS),
        reads_skills=True,
        advice="Hooks and MCP servers run only in folders that you trust.",
    )
