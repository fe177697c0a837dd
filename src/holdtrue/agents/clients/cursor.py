from pathlib import Path

from holdtrue.agents.client import HOOK_SECONDS, SERVER_NAME, Client, Launch
from holdtrue.agents.entries import Hook, Required, Server

EVENTS = (
    ("sessionStart", "session-start"),
    ("beforeSubmitPrompt", "prompt"),
    ("beforeShellExecution", "pre-tool"),  # the only event for which Cursor enforces "ask"
    ("preToolUse", "pre-tool"),
    ("postToolUse", "post-tool"),
    ("sessionEnd", "session-end"),
)


def client(launch: Launch) -> Client:
    folder = Path.home() / ".cursor"
    file = folder / "hooks.json"
    hooks = (
        Hook(file, theirs, {"command": launch.hook("cursor", ours), "timeout": HOOK_SECONDS[ours]}, grouped=False)
        for theirs, ours in EVENTS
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
