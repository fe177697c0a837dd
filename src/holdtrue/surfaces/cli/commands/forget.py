import click

from holdtrue.surfaces.cli import console, several
from holdtrue.writing.forget import Forgotten, forget


@click.command()
@several.ids
@console.dry_run
@console.common
def command(ids: tuple[str, ...], dry_run: bool) -> None:
    """Archive a memory: out of recall, and restorable.

    \b
    holdtrue forget k3v9x0q2ab
    """
    session = console.session()
    several.report(ids, lambda id: forget(session, id, dry_run=dry_run), render)


def render(result: Forgotten) -> None:
    if not result.existed:
        console.say(f"No memory has the id {result.id}. Find its id with `holdtrue recall`.")
    elif not result.forgotten:
        console.say(f"{result.id} was already archived.")
    elif result.dry_run:
        console.say(f"Would archive {result.id}.")
    elif result.id.startswith("lm_"):
        console.say(f"Archived {result.id}. Its text is in the sidecar, and `holdtrue lines add` brings it back.")
    else:
        console.say(f"Archived {result.id}. `holdtrue review restore {result.id}` brings it back.")
    for warning in result.warnings:
        console.say((warning, "yellow"))
