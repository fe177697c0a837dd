from typing import Any

import click

from holdtrue.content.lines import DISPOSITIONS
from holdtrue.maintenance.purge import Purged, purge
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console, several


@click.command()
@several.ids
@click.option("--disposition", help=f"For lines that came from a capture: {', '.join(DISPOSITIONS)}.")
@click.option("--by", help="What supersedes those lines.")
@console.dry_run
@console.common
def command(ids: tuple[str, ...], **options: Any) -> None:
    """Erase a memory, line or capture for good.

    \b
    holdtrue purge k3v9x0q2ab --dry-run
    """
    session = console.session()
    several.report(ids, lambda id: purge(session, id, **options), render)


def render(result: Purged) -> None:
    revisions = counted(result.revisions, "revision")
    console.say(f"{'Erased' if result.purged else 'Would erase'} {result.id} and {revisions}.")
    for handle in result.lines:
        console.say(f"  {handle}: {result.disposition}")
    for edge in result.rules_kept:
        console.say(f"  Its edge still enforces a rule; `holdtrue rules release {edge}` ends that.")
    for place in result.may_remain_in:
        console.say(f"  It may remain in {place}.")
