import click

from holdtrue.content.importing.export import Exported, export, export_to
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@console.common
def command(file: str) -> None:
    """Write the whole store as JSON Lines, private memories included.

    \b
    holdtrue export memories.jsonl
    """
    if file == "-":
        click.echo("".join(f"{line}\n" for line in export(console.session())).encode(), nl=False)
    else:
        console.report(export_to(console.session(), file), render)


def render(result: Exported) -> None:
    console.say(f"Exported {result.records:,} records to {result.path}.")
