from typing import Any

import click

from holdtrue.retrieval.why import Why, why, why_reminded
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("query")
@click.argument("id")
@click.option("--budget", default="small", help="The budget that the recall had.")
@click.option("--add-alias", is_flag=True, help="Save the query's wording as an alias of the memory.")
@click.option("--moment", metavar="KIND", help="Explain a reminder instead: at a prompt, command, edit or failure.")
@console.common
def command(query: str, id: str, moment: str | None, **options: Any) -> None:
    """Explain why a memory did or did not come back for a query, or was shown at a moment.

    \b
    holdtrue why "when do we deploy?" k3v9x2m7qa
    holdtrue why --moment command "git push -f" k3v9x2m7qa
    """
    session = console.session()
    console.report(why_reminded(session, moment, query, id) if moment else why(session, query, id, **options), render)


def render(result: Why) -> None:
    if result.alias_added:
        console.say(("The alias was added.", "green"))
    console.say((result.title or result.id, "bold"), ": ", result.reason)
    signals = [f"{name} {value}" for name, value in result.signals.items()]
    for label, values in (
        ("has", result.matched_words),
        ("lacks", result.missing_words),
        ("signals", signals),
        ("behind", result.outranked_by),
    ):
        if values:
            console.say((f"  {label:8}", "dim"), ", ".join(values))
    for trial in result.cues_tried:
        console.say((f"  {trial.cue} ", "yellow" if trial.too_wide else "dim"), str(trial))
    if result.next_step:
        console.say(result.next_step)
