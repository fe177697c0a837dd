import click

from holdtrue.maintenance.health import Validation, validate
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console


@click.command()
@console.common
def command() -> None:
    """Check every file; exit 1 on any finding.

    \b
    holdtrue validate
    """
    console.report(validate(console.session()), render)


def render(result: Validation) -> None:
    console.say_problems(result.findings)
    console.say(f"{result.checked:,} checked, {counted(len(result.findings), 'finding')}.")
