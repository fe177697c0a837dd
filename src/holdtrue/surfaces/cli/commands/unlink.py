import click

from holdtrue.content.linking import unlink
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.commands.link import render


@click.command()
@click.argument("subject")
@click.argument("target")
@click.option("--rel", metavar="LABEL", help="The label; relates-to unless given.")
@console.dry_run
@console.common
def command(subject: str, target: str, rel: str | None, dry_run: bool) -> None:
    """Retract an edge that `link` recorded.

    \b
    holdtrue unlink "Retry policy" ADR-7 --rel derived-from
    """
    console.report(unlink(console.session(), subject, target, rel, dry_run=dry_run), render)
