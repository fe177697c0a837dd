import click

from holdtrue.cli import console
from holdtrue.ops.transfer import Imported, import_path


@click.command()
@click.argument("path", type=click.Path())
@console.dry_run
@console.common
def command(path: str, dry_run: bool) -> None:
    """Import memories; the source is left untouched.

    \b
    holdtrue import memories.jsonl
    """
    with console.progress("Importing") as progress:
        result = import_path(console.session(), path, dry_run=dry_run, progress=progress)
    console.report(result, render)


def render(result: Imported) -> None:
    for skipped in result.skipped:
        console.say(("skipped ", "yellow"), f"{skipped.origin}: {skipped.reason}")
    verb = "Would import" if result.dry_run else "Imported"
    console.say(f"{verb} {result.imported:,} from {result.format}; {result.unchanged:,} already here.")
