import click

from holdtrue.maintenance.backup import Migrated, migrate
from holdtrue.surfaces.cli import console


@click.command()
@console.dry_run
@console.common
def command(dry_run: bool) -> None:
    """Upgrade the store's format, after a backup.

    \b
    holdtrue migrate --dry-run
    """
    console.report(migrate(console.session(), dry_run=dry_run), render)


def render(result: Migrated) -> None:
    if not result.migrated:
        console.say(f"Everything is in format {result.format} already.")
    for tree in result.migrated:
        console.say(f"{'Would upgrade' if result.dry_run else 'Upgraded'} {tree} to format {result.format}.")
    if result.backup:
        console.say(f"The backup is {result.backup}")
