from pathlib import Path

from holdtrue.clients.common.entries import Hook, Required
from holdtrue.clients.common.settings import ByUrl, Client, Launch, bearer, hooks_off, matcher, skill_in
from holdtrue.clients.copilot.hook import HOOKS, own

_EVENTS = (
    ("sessionStart", "session-start"),
    ("subagentStart", "session-start"),
    ("userPromptTransformed", "prompt"),  # what userPromptSubmitted answers is documented to be dropped
    ("preToolUse", "pre-tool"),
    ("postToolUse", "post-tool"),
    ("sessionEnd", "session-end"),
)
REMOTE = ByUrl(
    lambda url, name: {"type": "http", "url": url, "tools": ["*"], **bearer(f"${{{name}}}")},
    "Copilot CLI",
    "~/.copilot/mcp-config.json",
)


def client(launch: Launch) -> Client:
    folder, file = Path(own()), Path(own(), "hooks", "holdtrue.json")

    def hook(event: str, stage: str) -> Hook:
        handler = launch.handler("copilot", stage, never_failing=True)
        return Hook(file, event, handler, matcher(stage, HOOKS.tools), grouped=False)

    return Client(
        title="Copilot CLI",
        program="copilot",
        folder=folder,
        server=launch.server(folder / "mcp-config.json", type="local", tools=["*"]),
        hooks=(Required(file, ("version",), 1), *(hook(*names) for names in _EVENTS)),
        skills=(skill_in(folder),),
        shell_tool="bash",
        obstacles=hooks_off(folder / "settings.json", "disableAllHooks") + hooks_off(file, "disableAllHooks"),
    )
