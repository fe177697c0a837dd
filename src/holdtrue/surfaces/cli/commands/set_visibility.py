import sys

import click

from holdtrue.core.session import Session
from holdtrue.sharing.moving import Moved, set_visibility
from holdtrue.surfaces.cli import console, several


@click.command()
@several.ids
@click.argument("visibility", metavar="private|project|team")
@click.option("--confirm", "--yes", "-y", is_flag=True, help="At a terminal, move it without asking first.")
@console.dry_run
@console.common
def command(ids: tuple[str, ...], visibility: str, confirm: bool, dry_run: bool) -> None:
    """Move a memory between private, project and team.

    At a terminal it shows the file that others would get, and asks.

    \b
    holdtrue set-visibility k3v9x0q2ab team --dry-run
    """
    session = console.session()
    asks = sys.stdin.isatty() and not (confirm or dry_run or console.wants_json())
    several.report(ids, lambda id: _move(session, id, visibility, asks=asks, dry_run=dry_run), render)


def _move(session: Session, id: str, visibility: str, *, asks: bool, dry_run: bool) -> Moved:
    version = None
    if asks:
        preview = set_visibility(session, id, visibility, dry_run=True)
        if version := preview.version or None:
            render(preview)
            if not click.confirm("Move it?"):
                click.get_current_context().exit(1)
    return set_visibility(session, id, visibility, version=version, dry_run=dry_run)


def render(result: Moved) -> None:
    if result.moved or result.dry_run:
        verb = "Moved" if result.moved else "Would move"
        console.say(f"{verb} {result.id} from {result.was} to {result.visibility}: {result.path}")
    if result.content:
        console.say((result.content, "dim"))
    if result.redacted:
        console.say(f"Redacted: {', '.join(result.redacted)}.")
    for warning in result.warnings:
        console.say((warning, "yellow"))
    if result.next_step:
        console.say(result.next_step)
