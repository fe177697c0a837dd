import click

from holdtrue.surfaces.cli import console, several
from holdtrue.writing.history import Edited, History, history, revert


@click.command()
@several.ids
@click.option("--restore", type=int, metavar="N", help="Bring back revision N, as a new revision.")
@console.common
def command(ids: tuple[str, ...], restore: int | None) -> None:
    """Show a memory's revisions, or restore one.

    \b
    holdtrue history k3v9x0q2ab --restore 1
    """
    session = console.session()
    if restore is None:
        several.report(ids, lambda id: history(session, id), render)
    elif len(ids) > 1:
        raise click.UsageError("--restore takes one id.")
    else:
        console.report(revert(session, ids[0], restore), lambda result: _restored(result, restore))


def _restored(result: Edited, revision: int) -> None:
    out_of_recall = f" The memory is {result.state}, so recall leaves it out." if result.state else ""
    console.say(f"Restored revision {revision}.{out_of_recall}")
    if result.warning:
        console.say(("warning: ", "yellow"), result.warning)


def render(result: History) -> None:
    for revision in result.revisions:
        committed = f"  committed by {revision.author} in {revision.commit}" if revision.commit else ""
        console.say((f"revision {revision.revision}", "bold"), f"  {revision.at}  by {revision.actor}{committed}")
        console.say_diff(revision.diff)
        console.say()
