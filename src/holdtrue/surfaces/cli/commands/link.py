import click

from holdtrue.content.linking import Linked, link
from holdtrue.model.records import VISIBILITIES
from holdtrue.surfaces.cli import console

_VERBS = {
    "linked": "Linked",
    "proposed": "Proposed",
    "exists": "Already linked:",
    "retracted": "Retracted",
    "not_linked": "There is no edge",
}


@click.command()
@click.argument("subject")
@click.argument("target")
@click.option("--rel", metavar="LABEL", help="The label; relates-to unless given.")
@click.option("--visibility", type=click.Choice(VISIBILITIES), help="The tree that keeps the edge.")
@console.dry_run
@console.common
def command(subject: str, target: str, rel: str | None, visibility: str | None, dry_run: bool) -> None:
    """Record a labelled edge between two memories.

    An end is an id, a title or ADR-n. Under governs, asks-for-a-person and refuses-a-write the target is a
    path or glob, and the last two are enforced.

    \b
    holdtrue link "Retry policy" ADR-7 --rel derived-from
    holdtrue link ADR-7 "db/migrations/**" --rel refuses-a-write
    """
    console.report(link(console.session(), subject, target, rel, visibility=visibility, dry_run=dry_run), render)


def render(result: Linked) -> None:
    verb = f"Dry run. {_VERBS[result.action]}" if result.dry_run else _VERBS[result.action]
    console.say(f"{verb} {result.subject} ", (result.rel, "cyan"), f" {result.target}")
    if result.tree:
        console.say((f"In the {result.tree} tree. Published: {result.published}", "dim"))
    if result.action == "linked":
        for name in result.unresolved:
            console.say(f"Nothing is called {name} yet; the edge connects when something is.")
    if result.redacted:
        console.say(("Redacted: ", "yellow"), ", ".join(result.redacted))
    if result.warning:
        console.say((result.warning, "yellow"))
    if result.next_step:
        console.say(result.next_step)
