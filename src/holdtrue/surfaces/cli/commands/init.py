import click

from holdtrue.model.text import counted
from holdtrue.sharing.init import Initialized, init
from holdtrue.surfaces.cli import console


@click.command()
@click.option("--same-as", metavar="PATH", help="Make this one project with the one at PATH, as for a fork.")
@console.common
def command(same_as: str | None) -> None:
    """Keep this project's memories in its repository.

    A folder without git becomes a project too.

    \b
    holdtrue init && git add .holdtrue
    holdtrue init --same-as ../upstream
    """
    console.report(init(console.session(), same_as=same_as), render)


def render(result: Initialized) -> None:
    if result.same_as:
        console.say(f"This and {result.same_as} are now one project, {result.project}.")
    if result.created:
        console.say(f"Made {result.tree}. This project's new memories go there; commit them to share them.")
    else:
        console.say(f"{result.tree} is already there.")
    if result.lines_moved:
        console.say(f"Moved {counted(result.lines_moved, 'line')} there from your home. Read them before you commit.")
