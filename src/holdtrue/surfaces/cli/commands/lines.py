import os
import sys
from pathlib import Path
from typing import Any

import click

from holdtrue.content import lines
from holdtrue.content.lines import DEFAULT_LIMIT, Lines
from holdtrue.model.limits import NOTE_FILE_BYTES
from holdtrue.model.text import counted, one_line
from holdtrue.surfaces.cli import console
from holdtrue.writing import lines as add_line
from holdtrue.writing.lines import promote as promote_line

_limit = click.option("--limit", type=int, default=DEFAULT_LIMIT, show_default=True, help="At most this many.")
_touch = click.option("--touch/--no-touch", default=True, help="Whether what is returned becomes the newest.")
_reason = click.option("--reason", default="", help="Why, for the sidecar.")
_confirm = click.option("--confirm", is_flag=True, help="Needed to change anything.")


@click.group()
def command() -> None:
    """Keep short project facts, one to a line.

    \b
    holdtrue lines add "The staging bucket is acme-stg"
    holdtrue lines search bucket
    """


@command.command()
@click.argument("text")
@click.option("--visibility", default="", help="`private` keeps it in your home.")
@console.dry_run
@console.common
def add(text: str, **options: Any) -> None:
    """Add a fact as the newest line."""
    console.report(add_line.add(console.session(), text, **options), render)


@command.command()
@click.argument("line")
@console.common
def touch(line: str) -> None:
    """Make a fact the newest, by its handle or text."""
    console.report(lines.touch(console.session(), line), render)


@command.command("list")
@_limit
@_touch
@console.common
def list_(**options: Any) -> None:
    """Show the newest facts."""
    console.report(lines.list_lines(console.session(), **options), render)


@command.command()
@click.argument("query")
@_limit
@_touch
@click.option("--case-sensitive", is_flag=True, help="Mind the letter case.")
@console.common
def search(query: str, **options: Any) -> None:
    """Show the newest facts that contain QUERY."""
    console.report(lines.search(console.session(), query, **options), render)


@command.command()
@console.dry_run
@console.common
def prune(dry_run: bool) -> None:
    """Remove the oldest facts past lines.max_lines."""
    console.report(lines.prune(console.session(), dry_run=dry_run), render)


@command.command("import")
@click.argument("text")
@click.option("--source-ref", default="", help="Where the facts came from. Required.")
@click.option("--reviewer", default="", help="Who checked them. Required.")
@_reason
@_confirm
@console.dry_run
@console.common
def import_(text: str, **options: Any) -> None:
    """Add reviewed facts. TEXT is a fact, a file of them, or - for standard input."""
    if text == "-" or os.path.isfile(text):
        with sys.stdin.buffer if text == "-" else Path(text).open("rb") as file:
            text = console.read_text(file, NOTE_FILE_BYTES)
    console.report(lines.import_lines(console.session(), text, **options), render)


@command.command()
@click.argument("line")
@_reason
@_confirm
@console.dry_run
@console.common
def archive(line: str, **options: Any) -> None:
    """Take a fact out, keeping its text in a tombstone."""
    console.report(lines.archive(console.session(), line, **options), render)


@command.command()
@click.argument("line")
@_reason
@_confirm
@console.dry_run
@console.common
def remove(line: str, **options: Any) -> None:
    """Take a fact out, keeping only its handle."""
    console.report(lines.remove(console.session(), line, **options), render)


@command.command()
@click.argument("line")
@click.option("--by", required=True, help="A handle or other reference, or the new fact in words.")
@_reason
@_confirm
@console.dry_run
@console.common
def supersede(line: str, **options: Any) -> None:
    """Replace a fact."""
    console.report(lines.supersede(console.session(), line, **options), render)


@command.command()
@click.argument("line")
@click.option("--title", help="The memory's title.")
@console.dry_run
@console.common
def promote(line: str, **options: Any) -> None:
    """Make a line a full memory."""
    console.report(promote_line(console.session(), line, **options), render)


def render(result: Lines) -> None:
    for entry in result.entries:
        console.say((f"{entry.handle}  ", "dim"), entry.text)
    for other in result.similar:
        console.say(("  similar: ", "dim"), f"{other.id}  {one_line(other.text)}")
    notes = [
        "dry run" * bool(result.dry_run),
        f"{result.handle} was already {result.action}" * bool(result.already_applied),
        f"{result.action} {result.handle}: {counted(result.removed or 0, 'line')} out" * bool(result.removed),
        f"now memory {result.memory}" * bool(result.memory),
        f"{len(result.pruned)} pruned" * bool(result.pruned),
        f"redacted {', '.join(result.redacted)}" * bool(result.redacted),
        f"{result.total} in {result.path}",
        f"{result.quarantined} more wait in `holdtrue review`" * bool(result.quarantined),
    ]
    console.say(("; ".join(filter(None, notes)), "dim"))
