from typing import Any

import click

from holdtrue.cli import console, review_walk
from holdtrue.learning.learn import ONE_SITTING, Forgotten, Learned, forget_conversations, learn
from holdtrue.model.text import counted, one_line
from holdtrue.session import Session


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--since", metavar="DATE", help="Only what was said and done from this day on.")
@click.option("--all-projects", is_flag=True, help="Every project's conversations, each for its own project.")
@click.option("--keep", is_flag=True, help="Also make them searchable, by `recall --mode conversations`.")
@click.option("--forget", is_flag=True, help="Drop all that --keep kept, and read nothing.")
@console.dry_run
@console.common
def command(paths: tuple[str, ...], forget: bool, **options: Any) -> None:
    """Propose memories from past conversations.

    It reads this project's transcripts in the folders of Claude Code, Codex, Gemini CLI and Cursor, or those at
    PATH, for standing statements, corrections that you had to repeat, and fixes. Nothing is saved until you approve.

    \b
    holdtrue learn
    holdtrue learn --since 2026-03-01 --keep
    """
    if not forget:
        learn_and_review(console.session(), paths, **options)
    elif paths or any(value for name, value in options.items() if name != "dry_run"):
        raise click.UsageError("--forget drops every kept conversation, and takes nothing else.")
    else:
        console.report(forget_conversations(console.session(), dry_run=options["dry_run"]), _render_forgotten)


def learn_and_review(session: Session, paths: tuple[str, ...] = (), **options: Any) -> None:
    """At a terminal, the best proposals are then put to the user one by one."""
    with console.progress("Reading conversations") as progress:
        result = learn(session, paths, progress=progress, **options)
    if not (result.to_review and review_walk.is_interactive()):
        console.report(result, _render)
        return
    _render_summary(result)
    if click.confirm(f"Go through the best {len(result.to_review)} now?", default=True):
        review_walk.walk(session, result.to_review)
    else:
        console.say(result.next_step)


def _render(result: Learned) -> None:
    for proposal in result.proposals[:ONE_SITTING]:
        where = f" of {proposal.project}" if proposal.project else ""
        seen = f"  {proposal.kind}, seen in {counted(proposal.seen, 'conversation')}{where}"
        console.say((proposal.id, "bold"), (seen, "dim"))
        console.say(f"  {one_line(proposal.text)}")
        if proposal.warning:
            console.say((f"  {proposal.warning}", "yellow"))
    if len(result.proposals) > ONE_SITTING:
        console.say((f"and {len(result.proposals) - ONE_SITTING} more", "dim"))
    _render_summary(result)
    if result.dry_run or result.next_step:
        console.say("Dry run: nothing was changed." if result.dry_run else result.next_step)


def _render_summary(result: Learned) -> None:
    earlier = result.conversations - result.read
    unchanged = f" ({earlier:,} more unchanged since last time)" if earlier else ""
    made = counted(len(result.proposals), "new proposal")
    if result.conversations:
        console.say(f"Read {counted(result.read, 'conversation')}{unchanged}: {made}.")
    if result.redacted:
        console.say((f"Secrets were left out: {', '.join(result.redacted)}.", "dim"))
    if result.kept and result.conversations:
        console.say("Search them with `holdtrue recall --mode conversations QUERY`.")
    if result.has_more:
        console.say("There may be more: run `holdtrue learn` again once these are decided.")


def _render_forgotten(result: Forgotten) -> None:
    console.say(f"{'Would drop' if result.dry_run else 'Dropped'} {counted(result.forgotten, 'kept conversation')}.")
