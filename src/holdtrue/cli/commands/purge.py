import click

from holdtrue.cli import console
from holdtrue.ops.purge import Purged, purge


@click.command()
@click.argument("id")
@console.dry_run
@console.common
def command(id: str, dry_run: bool) -> None:
    """Erase a memory for good, with its history.

    \b
    holdtrue purge k3v9x0q2ab --dry-run
    """
    console.report(purge(console.session(), id, dry_run=dry_run), render)


def render(result: Purged) -> None:
    console.say(f"{'Erased' if result.purged else 'Would erase'} {result.id} and {result.revisions} revision(s).")
    for place in result.may_remain_in:
        console.say(f"  It may remain in {place}.")
