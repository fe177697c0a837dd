import click

from holdtrue.maintenance.devices import sync
from holdtrue.model.text import counted
from holdtrue.sharing.sync import Synced
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("remote", required=False)
@console.dry_run
@console.common
def command(remote: str | None, dry_run: bool) -> None:
    """Sync private memories between your own devices.

    REMOTE is a git repository that is yours alone. It is remembered. Approvals, history and settings stay here.

    \b
    holdtrue sync git@example.com:me/memory.git
    holdtrue sync
    """
    console.report(sync(console.session(), remote, dry_run=dry_run), render)


def render(result: Synced) -> None:
    for tree in result.trees:
        console.say((tree.name, "bold"), f"  {tree.remote}")
    pulled, pushed = ("Would pull", "push") if result.dry_run else ("Pulled", "pushed")
    console.say(f"{pulled} {counted(result.pulled, 'file')}, and {pushed} {result.pushed}.")
    done = "Would be deleted" if result.dry_run else "Deleted"
    for path in result.deleted:
        console.say((f"{done} here, as on the remote: ", "yellow"), path)
    for path in result.deleted_remotely:
        console.say((f"{done} on the remote, as here: ", "yellow"), path)
    for conflict in result.conflicts:
        kept = f"the other version is {conflict.copy}" if conflict.copy else "one side deleted it; the edit is kept"
        console.say(("Changed on both sides: ", "yellow"), f"{conflict.path}; {kept}.")
    for path in result.skipped:
        console.say(("Left out: ", "yellow"), f"{path} is a link, is too large, or has a name that can't travel.")
    console.say_problems(result.findings)
    if result.waiting:
        console.say(f"Waiting for your approval: {counted(result.waiting, 'record')}.")
    if result.next_step:
        console.say(result.next_step)
