from collections.abc import Sequence
from typing import Any

import click

from holdtrue.core.session import Session
from holdtrue.learning.learn import ONE_SITTING, ForgottenConversations, Learned, forget_conversations, learn
from holdtrue.learning.proposing import LearnedProposal
from holdtrue.learning.reader.undo import Undone, undo_learning
from holdtrue.model.text import counted, one_line
from holdtrue.surfaces.cli import console, reader_views, review_walk


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--since", metavar="DATE", help="Only what was said and done from this day on.")
@click.option("--all-projects", is_flag=True, help="Every project's conversations, each for its own project.")
@click.option("--yes", "-y", is_flag=True, help="Send the jobs to the reader without asking.")
@click.option("--retry", is_flag=True, help="Also send the jobs that have failed too often.")
@click.option("--undo", is_flag=True, help="Take back the reader's last run, and read nothing.")
@click.option("--keep", is_flag=True, help="Also make them searchable, by `recall --mode conversations`.")
@click.option("--forget", is_flag=True, help="Drop all that --keep kept, and read nothing.")
@console.dry_run
@console.common
def command(paths: tuple[str, ...], forget: bool, undo: bool, yes: bool, **options: Any) -> None:
    """Learn from past conversations and commits.

    It reads this project's transcripts in your agents' own folders, or those at PATH. With a reader (the setting
    `reader.use`) it shows the cost and asks, and the findings work at once. Without one it proposes fixes, and what
    you plainly worded to last.

    \b
    holdtrue learn
    holdtrue learn --since 2026-03-01 --keep
    holdtrue learn --undo
    """
    session, dry_run = console.session(), options["dry_run"]
    if not (forget or undo):
        learn_and_review(session, paths, yes=yes, **options)
    elif paths or (forget and undo) or any(value for name, value in options.items() if name != "dry_run"):
        raise click.UsageError(f"{'--forget' if forget else '--undo'} reads nothing, and takes nothing else.")
    elif forget:
        console.report(forget_conversations(session, dry_run=dry_run), _render_forgotten)
    else:
        console.report(undo_learning(session, dry_run=dry_run), _render_undone)


def learn_and_review(session: Session, paths: tuple[str, ...] = (), *, yes: bool, **options: Any) -> None:
    """At a terminal it asks before anything is sent, and then puts what waits to the user."""

    def run(*, yes: bool) -> Learned:
        with console.progress("Reading") as progress:
            return learn(session, paths, yes=yes, progress=progress, **options)

    result = run(yes=yes)
    if result.not_agreed and review_walk.is_interactive():
        reader_views.agree(result.jobs or 0, result.tokens or 0, result.recipient)
        result = run(yes=True)
    if not (result.to_review and review_walk.is_interactive()):
        console.report(result, render)
        return
    render(result, with_proposals=False)
    if click.confirm(f"Go through the best {len(result.to_review)} now?", default=True):
        review_walk.walk(session, result.to_review)


def render(result: Learned, *, with_proposals: bool = True) -> None:
    if with_proposals:
        _render_proposals(result.proposals)
    reader_views.answers(result.findings, result.verdicts, result.dropped)
    if result.jobs is None:
        earlier = result.conversations - result.read
        unchanged = f" ({earlier:,} more unchanged since last time)" if earlier else ""
        if result.conversations:
            made = counted(len(result.proposals), "new proposal")
            console.say(f"Read {counted(result.read, 'conversation')}{unchanged}: {made}.")
    elif result.dry_run or result.not_agreed:
        console.say(reader_views.cost(result.jobs, result.tokens or 0, result.recipient))
    else:
        _render_reading(result)
    if result.redacted:
        console.say((f"Secrets were left out: {', '.join(result.redacted)}.", "dim"))
    if result.kept and result.conversations:
        console.say("Search them with `holdtrue recall --mode conversations QUERY`.")
    if result.has_more:
        console.say("There may be more: run `holdtrue learn` again once these are decided.")
    for line in filter(None, (result.dry_run and "Dry run: nothing was changed.", result.next_step)):
        console.say(str(line))


def _render_reading(result: Learned) -> None:
    for failure in result.failures:
        console.say((failure, "yellow"))
    if not (result.jobs or result.failures):
        if not result.next_step:  # or that says why, as when jobs have failed too often
            console.say("There is nothing new to read.")
        return
    waiting = sum(each.state == "waiting" for each in result.findings)
    spent = f"{counted(result.jobs or 0, 'job')} answered, for about {result.tokens or 0:,} tokens"
    console.say(f"{spent}: {counted(len(result.findings) - waiting, 'finding')} at work, {waiting} waiting for you.")
    if result.findings:
        console.say("`holdtrue review` approves, corrects or rejects them. `holdtrue learn --undo` takes them back.")
    if result.backlog:
        console.say(f"{counted(result.backlog, 'job is', 'jobs are')} left. Run `holdtrue learn` again for the rest.")


def _render_proposals(proposals: Sequence[LearnedProposal]) -> None:
    for proposal in proposals[:ONE_SITTING]:
        where = f" of {proposal.project}" if proposal.project else ""
        seen = f"  {proposal.kind}, seen in {counted(proposal.seen, 'conversation')}{where}"
        console.say((proposal.id, "bold"), (seen, "dim"))
        console.say(f"  {one_line(proposal.text)}")
        if proposal.warning:
            console.say((f"  {proposal.warning}", "yellow"))
    if len(proposals) > ONE_SITTING:
        console.say((f"and {len(proposals) - ONE_SITTING} more", "dim"))


def _render_forgotten(result: ForgottenConversations) -> None:
    console.say(f"{'Would drop' if result.dry_run else 'Dropped'} {counted(result.forgotten, 'kept conversation')}.")


def _render_undone(result: Undone) -> None:
    took = "Would take" if result.dry_run else "Took"
    removed, restored = counted(len(result.removed), "finding"), counted(len(result.restored), "memory", "memories")
    console.say(f"{took} back {removed}, and put back {restored}.")
    if result.kept:
        console.say(f"Left as they are, since you have decided on them: {', '.join(result.kept)}")
