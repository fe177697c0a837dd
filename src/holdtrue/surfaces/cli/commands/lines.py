import os
from typing import Any

import click

from holdtrue.content import lines
from holdtrue.model.limits import NOTE_FILE_BYTES
from holdtrue.model.text import counted, one_line
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import F, reported, say, session
from holdtrue.writing.lines import add, promote

commands = console.Commands()
_line = click.argument("line")
_limit = click.option("--limit", type=int, default=lines.DEFAULT_LIMIT, show_default=True, help="At most this many.")
_touch = click.option("--touch/--no-touch", default=True, help="Whether what is returned becomes the newest.")


def _confirmed(command: F) -> F:
    reason = click.option("--reason", default="", help="Why, for the sidecar.")
    confirm = click.option("--confirm", is_flag=True, help="Needed to change anything.")
    return reason(confirm(console.dry_run(command)))


@commands.group()
def lines_group() -> None:
    """Keep short project facts, one to a line.

    \b
    holdtrue lines add "The staging bucket is acme-stg"
    holdtrue lines search bucket
    """


@lines_group.command()
@click.argument("text")
@click.option("--visibility", default="", help="`private` keeps it in your home.")
@console.dry_run
def add_command(**options: Any) -> None:
    """Add a fact as the newest line."""
    _report(add(session(), **options))


@lines_group.command()
@_line
def touch(line: str) -> None:
    """Make a fact the newest, by its handle or text."""
    _report(lines.touch(session(), line))


@lines_group.command()
@_limit
@_touch
def list_command(**options: Any) -> None:
    """Show the newest facts."""
    _report(lines.list_lines(session(), **options))


@lines_group.command()
@click.argument("query")
@_limit
@_touch
@click.option("--case-sensitive", is_flag=True, help="Mind the letter case.")
def search(**options: Any) -> None:
    """Show the newest facts that contain QUERY."""
    _report(lines.search(session(), **options))


@lines_group.command()
@console.dry_run
def prune(dry_run: bool) -> None:
    """Remove the oldest facts past lines.max_lines."""
    _report(lines.prune(session(), dry_run=dry_run))


@lines_group.command()
@click.argument("text")
@click.option("--source-ref", default="", help="Where the facts came from. Required.")
@click.option("--reviewer", default="", help="Who checked them. Required.")
@_confirmed
def import_command(text: str, **options: Any) -> None:
    """Add reviewed facts. TEXT is a fact, a file of them, or - for standard input."""
    if text == "-" or os.path.isfile(text):
        with click.open_file(text, "rb") as file:
            text = console.read_text(file, NOTE_FILE_BYTES)
    _report(lines.import_lines(session(), text, **options))


@lines_group.command()
@_line
@_confirmed
def archive(**options: Any) -> None:
    """Take a fact out, keeping its text in a tombstone."""
    _report(lines.archive(session(), **options))


@lines_group.command()
@_line
@_confirmed
def remove(**options: Any) -> None:
    """Take a fact out, keeping only its handle."""
    _report(lines.remove(session(), **options))


@lines_group.command()
@_line
@click.option("--by", required=True, help="A handle or other reference, or the new fact in words.")
@_confirmed
def supersede(**options: Any) -> None:
    """Replace a fact."""
    _report(lines.supersede(session(), **options))


@lines_group.command()
@_line
@click.option("--title", help="The memory's title.")
@console.dry_run
def promote_command(**options: Any) -> None:
    """Make a line a full memory."""
    _report(promote(session(), **options))


def _report(result: lines.Lines) -> None:
    for entry in reported(result).entries:
        say((f"{entry.handle}  ", "dim"), entry.text)
    for other in result.similar:
        say(("  similar: ", "dim"), f"{other.id}  {one_line(other.text)}")
    notes = {
        "dry run": result.dry_run,
        f"{result.handle} was already {result.action}": result.already_applied,
        f"{result.action} {result.handle}: {counted(result.removed or 0, 'line')} out": result.removed,
        f"now memory {result.memory}": result.memory,
        f"{len(result.pruned)} pruned": result.pruned,
        f"redacted {', '.join(result.redacted)}": result.redacted,
        f"{result.total} in {result.path}": True,
        f"{result.quarantined} more wait in `holdtrue review`": result.quarantined,
    }
    say(("; ".join(note for note, applies in notes.items() if applies), "dim"))
