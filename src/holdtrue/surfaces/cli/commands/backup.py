import click

from holdtrue.maintenance.backup import BackedUp, RestoredBackup, backup, restore_backup
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("path", required=False, type=click.Path())
@click.option(
    "--restore", metavar="ARCHIVE", type=click.Path(), help="Verify this backup, then make the store equal to it."
)
@console.dry_run
@console.common
def command(path: str | None, restore: str | None, dry_run: bool) -> None:
    """Write the whole store to one archive, or restore it.

    PATH is a folder or a new file; by default, backups/ in the home. A restore first backs up what is here.

    \b
    holdtrue backup ~/memory.tar.gz
    holdtrue backup --restore ~/memory.tar.gz --dry-run
    """
    if not restore and not dry_run:
        console.report(backup(console.session(), path), render)
        return
    if path or not restore:
        cause = "A restore takes no PATH." if restore else "--dry-run previews a restore; a backup changes nothing."
        raise HoldtrueError("usage", cause, "Use `holdtrue backup --restore ARCHIVE [--dry-run]`.")
    console.report(restore_backup(console.session(), restore, dry_run=dry_run), render_restored)


def render(result: BackedUp) -> None:
    console.say(f"Backed up {result.files:,} files ({result.bytes:,} bytes) to {result.path}")
    for path in result.skipped:
        console.say(("Left out: ", "yellow"), f"{path} is a link, is too large, or has a name that can't travel.")


def render_restored(result: RestoredBackup) -> None:
    verb = "Restored" if result.restored else "Would restore"
    written = counted(result.written, "file")
    console.say(f"{verb} the backup of {result.made_at}: {written} written, {result.deleted} deleted.")
    if result.left_to_git:
        console.say(f"Left as committed, since git has the older versions: {counted(result.left_to_git, 'file')}.")
    if result.other_projects:
        console.say(f"It also has the trees of: {', '.join(result.other_projects)}. Restore it there to get those.")
    if result.previous:
        console.say(f"What was here before is in {result.previous}")
