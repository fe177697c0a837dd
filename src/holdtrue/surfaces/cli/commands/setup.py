"""Connecting agents."""

import os
import textwrap
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from holdtrue import clients
from holdtrue.agents.compile import compile_conventions
from holdtrue.agents.connect import CLIENTS, Connection, connect, disconnect
from holdtrue.agents.doctor import doctor
from holdtrue.agents.setup import Setup, setup
from holdtrue.core.store.settings import checked
from holdtrue.learning.learn import estimate, learn
from holdtrue.learning.reader.readers import AUTO, OFF, Reader
from holdtrue.maintenance.config import config_set
from holdtrue.model.home import home_path
from holdtrue.model.text import counted
from holdtrue.sharing.workspace_wire import TOKEN_VARIABLE
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.commands.learn import learn_and_review
from holdtrue.surfaces.cli.console import note, reported, say, session, with_progress

commands = console.Commands()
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
# For each action on a file: how it reads in a preview, and once it is done.
_ACTIONS = {
    "create": ("Would create", "Created"),
    "update": ("Would change", "Changed"),
    "delete": ("Would delete", "Deleted"),
    "unchanged": ("No change to", "No change to"),
}
_WITH_HOOKS = clients.having("hook")
_CONNECT_HELP = f"""Add Holdtrue to one agent's settings.

With hooks: {", ".join(_WITH_HOOKS)}. MCP only: {", ".join(name for name in CLIENTS if name not in _WITH_HOOKS)}.

\b
holdtrue connect claude-code --hooks
holdtrue connect claude-code --hooks --write
holdtrue connect codex --workspace https://memory.example.com --write
"""


@commands.command()
@click.option("--no-model", is_flag=True, help="Don't download the embedding model.")
@click.option("--nli", is_flag=True, help="Also download the model that spots contradictions.")
@click.option("--yes", "-y", is_flag=True, help="Connect without asking. It learns only if you have a reader.")
@click.option("--reader", metavar="WHO", help="Set `reader.use`, such as to auto, and learn with it.")
@console.dry_run
def setup_command(no_model: bool, nli: bool, yes: bool, reader: str | None, dry_run: bool) -> None:
    """Connect every installed agent, and start this project's memory.

    At a terminal it asks before it connects the agents and fetches the models, and before your own model reads the
    project's past. Elsewhere it changes nothing without --yes.

    \b
    holdtrue setup
    holdtrue setup --yes --reader auto
    holdtrue setup --no-model --dry-run
    """
    asks = console.can_ask() and not (yes or dry_run)
    is_preview = dry_run or not (asks or yes)
    if is_preview and not os.path.exists(home_path()):  # a preview makes no store, so an empty one stands in
        session(click.get_current_context().with_resource(TemporaryDirectory())).home = Path(home_path())
    here = session()
    if reader:
        checked("reader.use", reader, in_repository=False)
    if asks:
        nli = _agree_on_changes(model=not no_model, nli=nli)
    result = with_progress("Setting up", setup, here, model=not no_model, nli=nli, dry_run=is_preview)
    if reader and not is_preview:
        config_set(here, "reader.use", reader)
    learns = yes and not dry_run and Reader.of(here).runs and bool(here.project) and here.settings["active"]
    if learns and console.given("--json"):
        result = replace(result, learned=learn(here))
    if is_preview and not dry_run:
        result = replace(result, next_step="Nothing was changed, since nobody could be asked. Add `--yes` to go ahead.")
    _say_setup(reported(result), entries=result.dry_run)
    console.warn(result.next_step)
    if result.agents and not result.dry_run:
        say("Restart each agent. `holdtrue doctor` tries the connections.")
    if here.project:
        _offer_to_learn(result.conversations, asks=asks, learns=learns)
    else:
        say("\nRun this again in a repository, to learn from its conversations and commits.")


def _agree_on_changes(*, model: bool, nli: bool) -> bool:
    """Stop unless the user agrees to what would change. Returns whether they want the NLI model too."""
    preview = setup(session(), model=model, nli=nli, dry_run=True)
    if "to_fetch" in (preview.model, preview.nli) or any(agent.changed for agent in preview.agents):
        _say_setup(preview, entries=False)
        say(("This adds Holdtrue's MCP server, hooks and skill. `--dry-run` shows each entry.", "dim"))
        click.confirm("Go ahead?", default=True, abort=True)
    can_be_offered = model and not nli and setup(session(), model=False, nli=True, dry_run=True).nli == "to_fetch"
    question = "Also download a model that spots when a new memory contradicts an old one?"
    return click.confirm(question, default=True) if can_be_offered else nli


def _offer_to_learn(conversations: int, *, asks: bool, learns: bool) -> None:
    if not session().project_tree:
        say("This project's memories are private. After `holdtrue init`, new ones travel with its commits.")
    if conversations:
        say(f"\nYour agents have kept {counted(conversations, 'conversation')} about this project.")
    asks = asks and session().settings["active"]
    if asks and Reader.of(session()).use != OFF:
        learn_and_review(yes=False)
    elif learns or (asks and _agrees_to_a_reader()):
        learn_and_review(yes=True)
    elif conversations:
        say("`holdtrue learn` reads them. It finds most with a reader: `holdtrue config set reader.use auto`.")


def _agrees_to_a_reader() -> bool:
    cost = with_progress("Counting", estimate, session(), AUTO)
    say("Your own model can read conversations and commit messages, and write down what was decided.")
    if cost.jobs:
        price = f"{counted(cost.jobs, 'job')}, about {cost.tokens:,} tokens"
        say(f"With secrets removed, this project's would go to {cost.recipient} under your login: {price}.")
    say(
        "From then on it reads each new conversation of any project as it ends, with secrets removed, in the client "
        f"that it came from, for at most {session().settings['reader.daily_tokens']:,} tokens a day."
    )
    if agreed := click.confirm("Let your model read them?", default=False):
        config_set(session(), "reader.use", AUTO)
    return agreed


def _say_setup(result: Setup, *, entries: bool) -> None:
    for agent in result.agents:
        _say_changes(agent, entries=entries)
        if agent.next_step and agent.written:
            say(f"  {agent.next_step}")
    for name in result.with_plugin:
        say(f"{name} has Holdtrue as a plugin already.")
    if not result.agents and not result.with_plugin:
        say("No agent was found in your home or on the PATH. `holdtrue connect AGENT` sets one up anyway.")
    say(f"{_MODEL[result.model]} {result.model_problem}".rstrip())
    if result.nli in _NLI:
        say(f"{_NLI[result.nli]} {result.nli_problem}".rstrip())


def _say_changes(result: Connection, *, entries: bool) -> None:
    say((result.title, "bold"))
    for change in result.changes:
        if change.problem:
            say(("  Left alone ", "yellow"), f"{change.path}: {change.problem}")
            if change.entry:
                say("  Or merge this into it by hand:")
        else:
            say(f"  {_ACTIONS[change.action][result.written]} {change.path}")
        if change.entry and (entries or change.problem):
            say((textwrap.indent(change.entry, "    "), "green"))


@commands.command(help=_CONNECT_HELP)
@click.argument("agent")
@click.option("--hooks", is_flag=True, help="Add the hooks too: the brief, rules, reminders and capture.")
@click.option("--skill", is_flag=True, help="Install the skill file too.")
@click.option("--write", is_flag=True, help="Apply the change. Without this, it is only shown.")
@click.option("--workspace", metavar="URL", help="Call the tools at this workspace, and not on this machine.")
@click.option("--token-variable", metavar="NAME", default=TOKEN_VARIABLE, help="Where the workspace's token will be.")
@click.option("--insecure", is_flag=True, help="Reach the workspace over plain HTTP beyond loopback.")
def connect_command(**options: Any) -> None:
    result = reported(connect(session(), **options))
    _say_changes(result, entries=not result.written)
    note(result.next_step)


@commands.command()
@click.argument("agent")
@console.dry_run
def disconnect_command(**options: Any) -> None:
    """Take Holdtrue out of one agent's settings. Your memories stay.

    \b
    holdtrue disconnect codex
    """
    result = reported(disconnect(session(), **options))
    _say_changes(result, entries=not result.written)
    note(result.next_step)


@commands.command()
def doctor_command() -> None:
    """Try each agent's connection, and say how to mend what is wrong.

    It starts the server and fires the hooks as the agent would, and checks git, SQLite and the models.

    \b
    holdtrue doctor
    """
    result = reported(with_progress("Trying the connections", doctor, session()))
    for check in result.checks:
        say(("ok      ", "green") if check.passed else ("problem ", "red"), f"{check.subject}: {check.detail}")
        if check.remedy:
            say(f"        {check.remedy}")
    say(f"{counted(len(result.problems), 'problem')}." if result.problems else "Nothing is wrong.")


@commands.command()
@click.argument("file", type=click.Path(dir_okay=False), required=False)
@click.option("--skills/--no-skills", default=None, help="Write procedures as skill folders. Kept for next time.")
@click.option("--budget", metavar="CHARS", help="The block's greatest length (8,000 at first). Kept for next time.")
@click.option("--check", is_flag=True, help="Change nothing, and exit 1 if it is out of date. Needs no approvals.")
@console.dry_run
def compile_command(**options: Any) -> None:
    """Write the shared conventions into AGENTS.md, for agents without Holdtrue.

    They go in a marked block. The rest of the file is untouched, and nothing private is written.

    \b
    holdtrue compile
    holdtrue compile CLAUDE.md --skills
    holdtrue compile --check
    """
    result = reported(compile_conventions(session(), **options))
    for name in result.changed:
        say("Out of date: " if result.check else "Would change " if result.dry_run else "Changed ", name)
    left_out = {
        "over the budget; raise --budget": result.over_budget,
        "stale; see `holdtrue stale`": result.stale,
        "disputed; see `holdtrue review inbox`": result.disputed,
        "not approved; see `holdtrue review inbox`": result.unapproved,
    }
    for why, ids in left_out.items():
        if ids:
            say(("Left out ", "yellow"), f"{counted(len(ids), 'memory', 'memories')}: {why}.")
    if not result.ok:
        say("Run `holdtrue compile`, and commit what it changes.")
    elif result.memories or result.skills:
        skills = f" and {counted(len(result.skills), 'skill')}" if result.skills else ""
        state = f"{result.file} is up to date: " if result.up_to_date else ""
        count = counted(len(result.memories), "memory", "memories")
        say(f"{state}{count} in {result.chars:,} of {result.budget:,} characters{skills}.")
    else:
        say(f"The project's shared memories have nothing to add to {result.file}.")
