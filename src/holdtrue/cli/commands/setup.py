import sys

import click

from holdtrue.cli import console
from holdtrue.cli.commands import import_
from holdtrue.cli.commands.connect import render_changes
from holdtrue.cli.commands.learn import learn_and_review
from holdtrue.clients.setup import Setup, setup
from holdtrue.importing.imports import import_instructions
from holdtrue.model.text import counted
from holdtrue.session import Session

_MODEL = {
    "ready": "The embedding model is ready.",
    "to_fetch": "Would download the embedding model.",
    "skipped": "No embedding model was fetched. `holdtrue semantic setup` does that.",
    "unavailable": "Recall is by words alone for now.",
}
_NLI = {
    "ready": "The model that spots contradictions is ready.",
    "to_fetch": "Would download the model that spots contradictions.",
    "unavailable": "Contradictions are found by word rules alone for now.",
}
_FILES_NAMED = 5


@click.command()
@click.option("--no-model", is_flag=True, help="Don't download the embedding model.")
@click.option("--nli", is_flag=True, help="Also download the model that spots contradictions.")
@click.option("--yes", "-y", is_flag=True, help="Connect without asking, and stop there. Only a terminal is asked.")
@console.dry_run
@console.common
def command(no_model: bool, nli: bool, yes: bool, dry_run: bool) -> None:
    """Connect every installed agent, and start this project's memory.

    At a terminal it asks before each step: connect the agents and fetch the models, import the project's instruction
    files, learn from its past conversations, and review what that proposes.

    \b
    holdtrue setup
    holdtrue setup --no-model --dry-run
    """
    session = console.session()
    asks = sys.stdin.isatty() and not (yes or dry_run or console.wants_json())
    if asks:
        nli = _agree_on_changes(session, model=not no_model, nli=nli)
    with console.progress("Setting up") as progress:
        result = setup(session, model=not no_model, nli=nli, dry_run=dry_run, progress=progress)
    console.report(result, lambda result: _render_and_go_on(session, result, asks=asks))


def _agree_on_changes(session: Session, *, model: bool, nli: bool) -> bool:
    """Stop unless the user agrees to what would change. Returns whether they want the NLI model too."""
    preview = setup(session, model=model, nli=nli, dry_run=True)
    if "to_fetch" in (preview.model, preview.nli) or any(agent.changed for agent in preview.agents):
        render(preview, entries=False)
        console.say(("This adds Holdtrue's MCP server, hooks and skill. `--dry-run` shows each entry.", "dim"))
        click.confirm("Go ahead?", default=True, abort=True)
    can_be_offered = model and not nli and setup(session, model=False, nli=True, dry_run=True).nli == "to_fetch"
    question = "Also download a model that spots when a new memory contradicts an old one?"
    return click.confirm(question, default=True) if can_be_offered else nli


def _render_and_go_on(session: Session, result: Setup, *, asks: bool) -> None:
    """Each further step is offered to a terminal, and otherwise only named."""
    render(result, entries=result.dry_run)
    if result.instruction_files:
        names = result.instruction_files
        more = f" and {len(names) - _FILES_NAMED:,} more" if len(names) > _FILES_NAMED else ""
        console.say(f"\nThis project has instructions in {', '.join(names[:_FILES_NAMED])}{more}.")
        if asks and click.confirm("Import them, so that each is checked and shown when it matters?", default=True):
            with console.progress("Importing") as progress:
                imported = import_instructions(session, progress=progress)
            import_.render(imported)
        else:
            console.say(f"`holdtrue import {names[0] if len(names) == 1 else '.'}` imports them.")
    if result.conversations:
        console.say(f"\nYour agents have kept {counted(result.conversations, 'conversation')} about this project.")
        if asks and click.confirm("Read them, and propose what is worth remembering?", default=True):
            learn_and_review(session)
        else:
            console.say("`holdtrue learn` reads them, and proposes what is worth remembering.")
    if not session.project:
        console.say("\nRun this again in a repository, to import its instructions and learn from its conversations.")
    elif not session.project_tree:
        console.say("\nThis project's memories are private. After `holdtrue init`, new ones travel with its commits.")
    if result.agents and not result.dry_run:
        console.say("`holdtrue doctor` tries the connections.")


def render(result: Setup, *, entries: bool) -> None:
    for agent in result.agents:
        render_changes(agent, entries=entries)
        if agent.next_step and agent.written:
            console.say(f"  {agent.next_step}")
    for name in result.with_plugin:
        console.say(f"{name} has Holdtrue as a plugin already.")
    if not result.agents and not result.with_plugin:
        console.say("No agent was found in your home or on the PATH. `holdtrue connect AGENT` sets one up anyway.")
    console.say(f"{_MODEL[result.model]} {result.model_problem}".rstrip())
    if result.nli in _NLI:
        console.say(f"{_NLI[result.nli]} {result.nli_problem}".rstrip())
