import click

from holdtrue.cli import console
from holdtrue.config.init import Initialized, init


@click.command()
@console.common
def command() -> None:
    """Keep this project's memories in its repository.

    \b
    holdtrue init && git add .holdtrue
    """
    console.report(init(console.session()), render)


def render(result: Initialized) -> None:
    if result.created:
        console.say(f"Made {result.tree}. This project's new memories go there; commit them to share them.")
    else:
        console.say(f"{result.tree} is already there.")
