from pathlib import Path

from holdtrue.clients.claude_code.hook import HOOKS, own
from holdtrue.clients.common.editing import setting
from holdtrue.clients.common.entries import Hook
from holdtrue.clients.common.hook import own_folder
from holdtrue.clients.common.settings import ByUrl, Client, Launch, bearer, hooks_off, matcher, skill_in

REMOTE = ByUrl(lambda url, name: {"type": "http", "url": url, **bearer(f"${{{name}}}")}, "Claude Code", ".mcp.json")


def client(launch: Launch) -> Client:
    folder, file = Path(own()), Path(own(), "settings.json")
    plugins = found if isinstance(found := setting(file, "enabledPlugins"), dict) else {}
    hooks = (
        Hook(file, event, launch.handler("claude-code", stage), matcher(stage, HOOKS.tools))
        for stage, event in (*HOOKS.events.items(), ("session-start", "SubagentStart"))
    )
    failure = Hook(file, "PostToolUseFailure", launch.handler("claude-code", "post-tool"), "Bash|PowerShell|Monitor")
    return Client(
        title="Claude Code",
        program="claude",
        folder=folder,
        server=launch.server(Path(own_folder("CLAUDE_CONFIG_DIR", "~"), ".claude.json"), type="stdio"),
        hooks=(*hooks, failure),
        skills=(skill_in(folder),),
        has_plugin=any(on and name.startswith("holdtrue@") for name, on in plugins.items()),
        obstacles=hooks_off(file, "disableAllHooks"),
        advice="Hooks run in a folder once you have accepted its trust dialog.",
    )
