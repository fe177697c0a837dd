import click

from holdtrue.agents.connect import disconnect
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.commands.connect import render


@click.command()
@click.argument("agent")
@console.dry_run
@console.common
def command(agent: str, dry_run: bool) -> None:
    """Take Holdtrue out of one agent's settings. Your memories stay.

    \b
    holdtrue disconnect codex
    """
    console.report(disconnect(console.session(), agent, dry_run=dry_run), render)
