from pathlib import Path

from holdtrue.clients.common.entries import Hook
from holdtrue.clients.common.settings import ByUrl, Client, Launch, bearer, hooks_off, matcher, skill_in
from holdtrue.clients.gemini.hook import HOOKS, own

REMOTE = ByUrl(lambda url, name: {"httpUrl": url, **bearer(f"${{{name}}}")}, "Gemini CLI", "~/.gemini/settings.json")


def client(launch: Launch) -> Client:
    folder, file = Path(own()), Path(own(), "settings.json")

    def hook(stage: str, event: str) -> Hook:
        handler, tools = launch.handler("gemini", stage, never_failing=True), matcher(stage, HOOKS.tools)
        return Hook(file, event, handler | {"timeout": handler["timeout"] * 1000}, tools and f"^({tools})$")

    return Client(
        title="Gemini CLI",
        program="gemini",
        folder=folder,
        server=launch.server(file),
        hooks=tuple(hook(*names) for names in HOOKS.events.items()),
        skills=(skill_in(folder),),
        shell_tool="run_shell_command",
        has_plugin=(folder / "extensions" / "holdtrue").is_dir(),
        obstacles=hooks_off(file, "hooksConfig", "enabled", when=False),
        advice="Hooks and MCP servers run only in folders that you trust.",
    )
