import sys

import click

from holdtrue.cli import console
from holdtrue.cli.commands.connect import render_changes
from holdtrue.clients.setup import Setup, setup

_MODEL = {
    "ready": "The embedding model is ready.",
    "to_fetch": "Would download the embedding model.",
    "skipped": "No embedding model was fetched. `holdtrue semantic setup` does that.",
    "unavailable": "Recall is by words alone for now.",
}


@click.command()
@click.option("--no-model", is_flag=True, help="Don't download the embedding model.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask first. Only a terminal is ever asked.")
@console.dry_run
@console.common
def command(no_model: bool, yes: bool, dry_run: bool) -> None:
    """Connect every installed agent, and fetch the embedding model.

    \b
    holdtrue setup
    holdtrue setup --no-model --dry-run
    """
    session = console.session()
    if sys.stdin.isatty() and not (yes or dry_run or console.wants_json()):
        preview = setup(session, model=not no_model, dry_run=True)
        if preview.model == "to_fetch" or any(agent.changed for agent in preview.agents):
            render(preview)
            click.confirm("Go ahead?", default=True, abort=True)
    with console.progress("Setting up") as progress:
        result = setup(session, model=not no_model, dry_run=dry_run, progress=progress)
    console.report(result, render)


def render(result: Setup) -> None:
    for agent in result.agents:
        render_changes(agent, entries=result.dry_run)
        if agent.next_step and agent.written:
            console.say(f"  {agent.next_step}")
    if not result.agents:
        console.say("No agent was found in your home or on the PATH. `holdtrue connect AGENT` sets one up anyway.")
    console.say(f"{_MODEL[result.model]} {result.model_problem}".rstrip())
