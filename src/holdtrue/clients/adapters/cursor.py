from pathlib import Path

from holdtrue.clients.client import HOOK_SECONDS, SERVER_NAME, Client, Launch
from holdtrue.clients.entries import Hook, Required, Server

# There is no prompt hook, since Cursor's takes no context.
_EVENTS = (
    ("sessionStart", "session-start", ""),
    ("beforeShellExecution", "pre-tool", ""),  # unlike preToolUse, it can ask
    ("preToolUse", "pre-tool", "Read|Grep|Write|Edit|StrReplace|Delete"),
    ("postToolUse", "post-tool", "Shell|Read|Write|Edit|StrReplace"),
    ("sessionEnd", "session-end", ""),
)


def client(launch: Launch) -> Client:
    folder = Path.home() / ".cursor"
    file = folder / "hooks.json"
    hooks = (
        Hook(file, theirs, {"command": launch.hook("cursor", ours), "timeout": HOOK_SECONDS[ours]}, tools, False)
        for theirs, ours, tools in _EVENTS
    )
    return Client(
        title="Cursor",
        program="cursor",
        folder=folder,
        server=Server(folder / "mcp.json", ("mcpServers", SERVER_NAME), launch.server()),
        hooks=(Required(file, ("version",), 1), *hooks),
        reads_skills=True,
        advice="These hooks follow Cursor's documentation, and have not been run in Cursor.",
    )
