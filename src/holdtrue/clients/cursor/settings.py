from pathlib import Path

from holdtrue.clients.common.entries import Hook, Required, ServerEntry
from holdtrue.clients.common.settings import HOOK_SECONDS, SERVER_NAME, ByHand, Client, Launch, WorkspaceEntry, bearer

_FILE_TOOLS = "Read|Grep|Write|Edit|StrReplace|Delete"
_EVENTS = (
    ("sessionStart", "session-start", ""),
    ("beforeSubmitPrompt", "prompt", ""),
    ("beforeShellExecution", "pre-tool", ""),  # unlike preToolUse, it can ask
    ("preToolUse", "pre-tool", _FILE_TOOLS),
    ("postToolUse", "post-tool", f"Shell|{_FILE_TOOLS}"),
    ("postToolUseFailure", "post-tool", "Shell"),
    ("sessionEnd", "session-end", ""),
)
REMOTE = WorkspaceEntry(
    lambda url, name: {"url": url, **bearer(f"${{env:{name}}}")}, ByHand("Cursor", "~/.cursor/mcp.json", "mcpServers")
)


def client(launch: Launch) -> Client:
    folder = Path.home() / ".cursor"
    file = folder / "hooks.json"

    def hook(theirs: str, ours: str, tools: str) -> Hook:
        handler = {"command": launch.hook("cursor", ours, powershell=True), "timeout": HOOK_SECONDS[ours]}
        return Hook(file, theirs, handler, tools, grouped=False)

    return Client(
        title="Cursor",
        program="cursor",
        folder=folder,
        server=ServerEntry(folder / "mcp.json", ("mcpServers", SERVER_NAME), launch.server()),
        hooks=(Required(file, ("version",), 1), *(hook(*event) for event in _EVENTS)),
        reads_skills=True,
        shell_tool="Shell",
        advice="These hooks follow Cursor's documentation, and have not been run in Cursor.",
    )
