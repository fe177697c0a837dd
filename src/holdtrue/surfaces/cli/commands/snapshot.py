import click

from holdtrue.sharing.snapshot import Snapshot, snapshot
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("directory", metavar="DIR", type=click.Path())
@click.option("--include-memories", is_flag=True, help="Add the project's and the team's memories.")
@click.option("--include-private-memories", is_flag=True, help="Add all memories, and your private pages.")
@console.dry_run
@console.common
def command(directory: str, **options: bool) -> None:
    """Write a static site of the shared wiki.

    \b
    holdtrue snapshot site --include-memories
    """
    console.report(snapshot(console.session(), directory, **options), render)


def render(result: Snapshot) -> None:
    console.say("Would write " if result.dry_run else "Wrote ", (result.path, "bold"))
    console.say(f"  pages: {result.pages:,}, memories: {result.memories:,}")
    if result.home_pages:
        console.say((f"  private pages: {result.home_pages:,}. Read them before you publish.", "yellow"))
    if result.removed:
        console.say(f"  files of the earlier snapshot that go: {result.removed:,}")
    if result.next_step:
        console.say((f"  {result.next_step}", "yellow"))
    if result.redacted:
        console.say(f"  redacted: {', '.join(result.redacted)}")
