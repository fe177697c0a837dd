import click

from holdtrue.cli import console
from holdtrue.importing.imports import Imported, import_path
from holdtrue.importing.sources import FORMATS
from holdtrue.model.records import VISIBILITIES


@click.command()
@click.argument("path", type=click.Path())
@click.option("--format", type=click.Choice(tuple(FORMATS)), help="Read it as this, instead of detecting it.")
@click.option("--visibility", type=click.Choice(VISIBILITIES), help="Put it in this tree, whatever the source says.")
@console.dry_run
@console.common
def command(path: str, format: str | None, visibility: str | None, dry_run: bool) -> None:
    """Import notes, decision records, rule files or another tool's store.

    The source is left untouched, and importing it again doubles nothing.

    \b
    holdtrue import CLAUDE.md
    holdtrue import docs/adr --dry-run
    holdtrue import ~/vault
    """
    with console.progress("Importing") as progress:
        session = console.session()
        result = import_path(session, path, format=format, visibility=visibility, dry_run=dry_run, progress=progress)
    console.report(result, render)


def render(result: Imported) -> None:
    for skipped in result.skipped:
        console.say(("skipped ", "yellow"), f"{skipped.origin}: {skipped.reason}")
    for warning in result.warnings:
        console.say(("warning ", "yellow"), f"{warning.origin}: {warning.reason}")
    counts = {
        "of them archived": result.archived,
        "in the edge log": result.edges,
        "updated": result.updated,
        "already here": result.unchanged,
        "skipped": len(result.skipped),
    }
    details = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
    console.say(
        f"{'Would import' if result.dry_run else 'Imported'} {result.imported:,} from {result.format}{details}."
    )
    for visibility, count in result.trees.items():
        console.say((f"{count:,} in the {visibility} tree.", "dim"))
    if result.redacted:
        console.say(("Redacted: ", "yellow"), ", ".join(result.redacted))
    if result.rules_waiting:
        console.say(f"Rules wait for your approval in {', '.join(result.rules_waiting)}. See `holdtrue review inbox`.")
