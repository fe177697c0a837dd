import click

from holdtrue.cli import console
from holdtrue.cli.commands.connect import render
from holdtrue.clients.connect import disconnect


@click.command()
@click.argument("agent")
@console.dry_run
@click.option("--write", is_flag=True, hidden=True, expose_value=False)  # a habit from `connect`; it is the default
@console.common
def command(agent: str, dry_run: bool) -> None:
    """Take Holdtrue out of one agent's settings. Your memories stay.

    \b
    holdtrue disconnect codex
    """
    console.report(disconnect(console.session(), agent, dry_run=dry_run), render)
