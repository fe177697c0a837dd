import click

from holdtrue.cli import console
from holdtrue.writing.history import Edited, History, history, revert


@click.command()
@click.argument("id")
@click.option("--restore", type=int, metavar="N", help="Bring back revision N, as a new revision.")
@console.common
def command(id: str, restore: int | None) -> None:
    """Show a memory's revisions, or restore one.

    \b
    holdtrue history k3v9x0q2ab --restore 1
    """
    if restore is None:
        console.report(history(console.session(), id), render)
    else:
        console.report(revert(console.session(), id, restore), lambda result: _restored(result, restore))


def _restored(result: Edited, revision: int) -> None:
    out_of_recall = f" The memory is {result.state}, so recall leaves it out." if result.state else ""
    console.say(f"Restored revision {revision}.{out_of_recall}")


def render(result: History) -> None:
    for revision in result.revisions:
        console.say((f"revision {revision.revision}", "bold"), f"  {revision.at}  by {revision.actor}")
        console.say_diff(revision.diff)
        console.say()
