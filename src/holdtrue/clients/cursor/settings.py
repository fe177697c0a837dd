from pathlib import Path

from holdtrue.clients.common.entries import Hook, Required
from holdtrue.clients.common.settings import HOOK_SECONDS, ByUrl, Client, Launch, bearer, skill_in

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
REMOTE = ByUrl(lambda url, name: {"url": url, **bearer(f"${{env:{name}}}")}, "Cursor", "~/.cursor/mcp.json")


def client(launch: Launch) -> Client:
    folder = Path.home() / ".cursor"
    file = folder / "hooks.json"

    def hook(event: str, stage: str, tools: str) -> Hook:
        handler = {"command": launch.command("cursor", stage), "timeout": HOOK_SECONDS[stage]}
        return Hook(file, event, handler, tools, grouped=False)

    return Client(
        title="Cursor",
        program="cursor",
        folder=folder,
        server=launch.server(folder / "mcp.json"),
        hooks=(Required(file, ("version",), 1), *(hook(*each) for each in _EVENTS)),
        skills=(skill_in(folder),),
        shell_tool="Shell",
        advice="These hooks follow Cursor's documentation, and have not been run in Cursor.",
    )
