import sys
from dataclasses import replace

import click

from holdtrue.agents.setup import Setup, setup
from holdtrue.core.session import Session
from holdtrue.core.store.settings import checked
from holdtrue.learning.learn import estimate, learn
from holdtrue.learning.reader.readers import AUTO, OFF, Reader
from holdtrue.maintenance.config import config_set
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.commands.connect import render_changes
from holdtrue.surfaces.cli.commands.learn import learn_and_review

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


@click.command()
@click.option("--no-model", is_flag=True, help="Don't download the embedding model.")
@click.option("--nli", is_flag=True, help="Also download the model that spots contradictions.")
@click.option("--yes", "-y", is_flag=True, help="Connect without asking. It learns only if you have a reader.")
@click.option("--reader", metavar="WHO", help="Set `reader.use`, such as to auto, and learn with it.")
@console.dry_run
@console.common
def command(no_model: bool, nli: bool, yes: bool, reader: str | None, dry_run: bool) -> None:
    """Connect every installed agent, and start this project's memory.

    At a terminal it asks before it connects the agents and fetches the models, and before your own model reads the
    project's past. Elsewhere it changes nothing without --yes.

    \b
    holdtrue setup
    holdtrue setup --yes --reader auto
    holdtrue setup --no-model --dry-run
    """
    asks = sys.stdin.isatty() and not (yes or dry_run or console.wants_json())
    is_preview = dry_run or not (asks or yes)
    session = console.session(makes_no_store=is_preview)
    if reader:
        checked("reader.use", reader, in_repository=False)
    if asks:
        nli = _agree_on_changes(session, model=not no_model, nli=nli)
    with console.progress("Setting up") as progress:
        result = setup(session, model=not no_model, nli=nli, dry_run=is_preview, progress=progress)
    if reader and not is_preview:
        config_set(session, "reader.use", reader)
    learns = yes and not dry_run and Reader.of(session).runs and bool(session.project) and session.settings["active"]
    if learns and console.wants_json():
        result = replace(result, learned=learn(session))
    if is_preview and not dry_run:
        result = replace(result, next_step="Nothing was changed, since nobody could be asked. Add `--yes` to go ahead.")
    console.report(result, lambda result: _render_and_go_on(session, result, asks=asks, learns=learns))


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


def _render_and_go_on(session: Session, result: Setup, *, asks: bool, learns: bool) -> None:
    render(result, entries=result.dry_run)
    if result.next_step:
        console.say((result.next_step, "yellow"))
    if result.agents and not result.dry_run:
        console.say("Restart each agent. `holdtrue doctor` tries the connections.")
    if not session.project:
        console.say("\nRun this again in a repository, to learn from its conversations and commits.")
        return
    if not session.project_tree:
        console.say("This project's memories are private. After `holdtrue init`, new ones travel with its commits.")
    if result.conversations:
        console.say(f"\nYour agents have kept {counted(result.conversations, 'conversation')} about this project.")
    if asks and session.settings["active"]:
        is_new = Reader.of(session).use == OFF
        if not is_new or _agrees_to_a_reader(session):
            learn_and_review(session, yes=is_new)
            return
    if learns:
        learn_and_review(session, yes=True)
    elif result.conversations:
        console.say("`holdtrue learn` reads them. It finds most with a reader: `holdtrue config set reader.use auto`.")


def _agrees_to_a_reader(session: Session) -> bool:
    with console.progress("Counting") as progress:
        cost = estimate(session, AUTO, progress)
    if not cost.jobs:
        return False
    console.say(
        f"Your own model can read them and the commit messages, and write down what was decided. With secrets removed, "
        f"they would go to {cost.recipient} under your login: {counted(cost.jobs, 'job')}, about {cost.tokens:,} "
        f"tokens. After that it reads each new conversation of any project as it ends, in the client that it came "
        f"from, for at most {session.settings['reader.daily_tokens']:,} tokens a day."
    )
    if agreed := click.confirm("Let your model read them?", default=False):
        config_set(session, "reader.use", AUTO)
    return agreed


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
