import textwrap
from typing import Any

import click

from holdtrue import clients
from holdtrue.agents.connect import CLIENTS, Connection, connect
from holdtrue.sharing.workspace_wire import TOKEN_VARIABLE
from holdtrue.surfaces.cli import console

# For each action: how it reads in a preview, and once it is done.
_WORDS = {
    "create": ("Would create", "Created"),
    "update": ("Would change", "Changed"),
    "delete": ("Would delete", "Deleted"),
    "unchanged": ("No change to", "No change to"),
}
_WITH_HOOKS = clients.having("hook")
_HELP = f"""Add Holdtrue to one agent's settings.

With hooks: {", ".join(_WITH_HOOKS)}. MCP only: {", ".join(name for name in CLIENTS if name not in _WITH_HOOKS)}.

\b
holdtrue connect claude-code --hooks
holdtrue connect claude-code --hooks --write
holdtrue connect codex --workspace https://memory.example.com --write
"""


@click.command(help=_HELP)
@click.argument("agent")
@click.option("--hooks", is_flag=True, help="Add the hooks too: the brief, rules, reminders and capture.")
@click.option("--skill", is_flag=True, help="Install the skill file too.")
@click.option("--write", is_flag=True, help="Apply the change. Without this, it is only shown.")
@click.option("--workspace", metavar="URL", help="Call the tools at this workspace, and not on this machine.")
@click.option("--token-variable", metavar="NAME", default=TOKEN_VARIABLE, help="Where the workspace's token will be.")
@click.option("--insecure", is_flag=True, help="Reach the workspace over plain HTTP beyond loopback.")
@console.common
def command(agent: str, **options: Any) -> None:
    console.report(connect(console.session(), agent, **options), render)


def render(result: Connection) -> None:
    render_changes(result, entries=not result.written)
    if result.next_step:
        console.say(result.next_step)


def render_changes(result: Connection, *, entries: bool = False) -> None:
    console.say((result.title, "bold"))
    for change in result.changes:
        if change.problem:
            console.say(("  Left alone ", "yellow"), f"{change.path}: {change.problem}")
            if change.entry:
                console.say("  Or merge this into it by hand:")
        else:
            console.say(f"  {_WORDS[change.action][result.written]} {change.path}")
        if change.entry and (entries or change.problem):
            console.say((textwrap.indent(change.entry, "    "), "green"))
