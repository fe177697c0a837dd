from typing import Any

import click

from holdtrue.learning.handoff import Handoff, handoff
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--text", help="Your own note, as TEXT is.")
@click.option("--transcript", metavar="PATH", help="Tell of this conversation instead of the last one.")
@click.option("--show", is_flag=True, help="Print the note that was left.")
@console.dry_run
@console.common
def command(words: tuple[str, ...], text: str | None, **options: Any) -> None:
    """Leave a note for the next conversation, in any client.

    It tells where this project's last conversation stands: the requests, the files changed, the last failure and
    the last answer. The next conversation in this checkout and branch gets it once, within a week.

    \b
    holdtrue handoff
    holdtrue handoff "The parser is done; its tests are not."
    holdtrue handoff --show
    """
    console.report(handoff(console.session(), " ".join(filter(None, (text, *words))), **options), _render)


def _render(result: Handoff) -> None:
    for line in result.text.splitlines():
        console.say(("| ", "dim"), line)
    if result.redacted:
        console.say((f"Secrets were left out: {', '.join(result.redacted)}.", "dim"))
    where = f"on {result.branch}" if result.branch else "here"
    if result.dry_run:
        console.say("Dry run: nothing was changed.")
    elif result.given:
        console.say(f"A conversation has had this note. It lapses on {result.lapses}.")
    else:
        console.say(f"The next conversation {where} gets this note, until {result.lapses}.")
