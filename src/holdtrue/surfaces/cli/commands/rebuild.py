import click

from holdtrue.maintenance.health import Rebuilt, rebuild
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console


@click.command()
@console.common
def command() -> None:
    """Make the index afresh from the files.

    \b
    holdtrue rebuild
    """
    with console.progress("Rebuilding") as progress:
        result = rebuild(console.session(), progress=progress)
    console.report(result, render)


def render(result: Rebuilt) -> None:
    console.say_problems(result.problems)
    console.say(f"Indexed {counted(result.records, 'record')}.")
