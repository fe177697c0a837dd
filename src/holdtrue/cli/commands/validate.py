import click

from holdtrue.cli import console
from holdtrue.model.text import counted
from holdtrue.upkeep.validate import Validation, validate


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
