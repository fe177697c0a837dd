from typing import Any

import click

from holdtrue.maintenance.devices import team_sync
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.commands.sync import render


@click.command()
@click.argument("remote", required=False)
@click.option("--name", help="The team's name on this machine; by default, the repository's.")
@click.option("--token-variable", metavar="NAME", help="Where a workspace's token is; by default, HOLDTRUE_TOKEN.")
@click.option("--insecure", is_flag=True, help="Join a workspace over plain HTTP beyond loopback.")
@console.dry_run
@console.common
def command(remote: str | None, **options: Any) -> None:
    """Join a team, or pull, merge and push its memories.

    REMOTE is the team's git repository, its workspace's URL, or its name; without it, every team is synced. Nothing
    is pushed while a private record or a secret would be shared.

    \b
    holdtrue team-sync git@example.com:acme/memory.git
    holdtrue team-sync https://memory.example.com
    holdtrue team-sync --dry-run
    """
    console.report(team_sync(console.session(), remote, **options), render)
