"""Learning from past conversations, and setting the reader to work once the user has seen the cost."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import click

from holdtrue.learning.handoff import handoff
from holdtrue.learning.learn import ONE_SITTING, Learned, forget_conversations, learn
from holdtrue.learning.reader.outcome import WAITING, ReaderReport
from holdtrue.learning.reader.undo import undo_learning
from holdtrue.model.text import counted, one_line
from holdtrue.surfaces.cli import console, inbox
from holdtrue.surfaces.cli.console import note, reported, say, session, warn, with_progress

commands = console.Commands()
_FINDINGS_SHOWN = 20


@commands.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--since", metavar="DATE", help="Only what was said and done from this day on.")
@click.option("--all-projects", is_flag=True, help="Every project's conversations, each for its own project.")
@click.option("--yes", "-y", is_flag=True, help="Send the jobs to the reader without asking.")
@click.option("--retry", is_flag=True, help="Also send the jobs that have failed too often.")
@click.option("--undo", is_flag=True, help="Take back the reader's last run, and read nothing.")
@click.option("--keep", is_flag=True, help="Also make them searchable, by `recall --mode conversations`.")
@click.option("--forget", is_flag=True, help="Drop all that --keep kept, and read nothing.")
@console.dry_run
def learn_command(forget: bool, undo: bool, yes: bool, dry_run: bool, **options: Any) -> None:
    """Learn from past conversations and commits.

    It reads this project's transcripts in your agents' own folders, or those at PATH. With a reader (the setting
    `reader.use`) it shows the cost and asks, and the findings work at once. Without one it proposes fixes, and what
    you plainly worded to last.

    \b
    holdtrue learn
    holdtrue learn --since 2026-03-01 --keep
    holdtrue learn --undo
    """
    if not (forget or undo):
        learn_and_review(yes=yes, dry_run=dry_run, **options)
    elif (forget and undo) or any(options.values()):
        raise click.UsageError(f"{'--forget' if forget else '--undo'} reads nothing, and takes nothing else.")
    elif forget:
        dropped = reported(forget_conversations(session(), dry_run=dry_run)).forgotten
        say(f"{'Would drop' if dry_run else 'Dropped'} {counted(dropped, 'kept conversation')}.")
    else:
        undone = reported(undo_learning(session(), dry_run=dry_run))
        removed, restored = counted(len(undone.removed), "finding"), counted(len(undone.restored), "memory", "memories")
        say(f"{'Would take' if dry_run else 'Took'} back {removed}, and put back {restored}.")
        if undone.kept:
            say(f"Left as they are, since you have decided on them: {', '.join(undone.kept)}")


def learn_and_review(*, yes: bool, **options: Any) -> None:
    """At a terminal it asks before anything is sent, and then puts what waits to the user."""
    result = with_progress("Reading", learn, session(), yes=yes, **options)
    if result.not_agreed and console.is_interactive():
        say(_cost(result))
        click.confirm("Go ahead?", default=True, abort=True)
        result = with_progress("Reading", learn, session(), yes=True, **options)
    if not (reported(result).to_review and console.is_interactive()):
        _say_proposals(result)
        _say_learned(result)
        return
    _say_learned(result)
    if click.confirm(f"Go through the best {len(result.to_review)} now?", default=True):
        inbox.walk(session(), result.to_review)


def _say_proposals(result: Learned) -> None:
    for proposal in result.proposals[:ONE_SITTING]:
        where = f" of {proposal.project}" if proposal.project else ""
        seen = f"  {proposal.kind}, seen in {counted(proposal.seen, 'conversation')}{where}"
        say((proposal.id, "bold"), (seen, "dim"))
        say(f"  {one_line(proposal.text)}")
        if proposal.warning:
            warn(f"  {proposal.warning}")
    if len(result.proposals) > ONE_SITTING:
        say((f"and {len(result.proposals) - ONE_SITTING} more", "dim"))


def _say_learned(result: Learned) -> None:
    _say_answers(result)
    if result.jobs is None:
        earlier = result.conversations - result.read
        unchanged = f" ({earlier:,} more unchanged since last time)" if earlier else ""
        if result.conversations:
            made = counted(len(result.proposals), "new proposal")
            say(f"Read {counted(result.read, 'conversation')}{unchanged}: {made}.")
    elif result.dry_run or result.not_agreed:
        say(_cost(result))
    elif result.jobs or result.failures:
        waiting = sum(each.state == WAITING for each in result.findings)
        at_work = counted(len(result.findings) - waiting, "finding")
        say(f"{_spent(result)}: {at_work} at work, {waiting} waiting for you.")
        if result.findings:
            say("`holdtrue review` approves, corrects or rejects them. `holdtrue learn --undo` takes them back.")
        if result.backlog:
            say(f"{counted(result.backlog, 'job is', 'jobs are')} left. Run `holdtrue learn` again for the rest.")
    elif not result.next_step:  # or that says why, as when jobs have failed too often
        say("There is nothing new to read.")
    console.say_redacted(result.redacted)
    if result.kept and result.conversations:
        say("Search them with `holdtrue recall --mode conversations QUERY`.")
    if result.has_more:
        say("There may be more: run `holdtrue learn` again once these are decided.")
    note(console.DRY_RUN if result.dry_run else "", result.next_step)


def with_consent(work: Callable[..., ReaderReport | None], *, yes: bool, dry_run: bool = False) -> ReaderReport | None:
    """Set the reader to work if the user agrees to the cost. Otherwise that cost is all there is to report."""
    if dry_run or not yes:
        estimate = work(dry_run=True)
        if dry_run or not (estimate and estimate.jobs and console.is_interactive()):
            return estimate
        say(_cost(estimate))
        if not click.confirm("Go ahead?", default=True):
            return None
    return with_progress("Reading", work)


def say_reading(result: ReaderReport | None) -> None:
    if not result:
        return
    _say_answers(result)
    if result.is_an_estimate and result.jobs:
        say(f"{_cost(result)} `--yes` sends them.")
    elif result.jobs:
        waiting = ([each.state for each in result.findings] + [each.state for each in result.verdicts]).count(WAITING)
        waits = f" {counted(waiting, 'change waits', 'changes wait')} in `holdtrue review`." if waiting else ""
        say(f"{_spent(result)}.{waits}")
    note(result.next_step)


def _say_answers(result: Learned | ReaderReport) -> None:
    for found in result.findings[:_FINDINGS_SHOWN]:
        waits = f"  waits, since {found.reason}" if found.reason else ""
        say((found.id, "bold"), (f"  {found.type}, from {found.origin}", "dim"), (waits, "yellow"))
        say(f"  {one_line(found.text)}")
    if len(result.findings) > _FINDINGS_SHOWN:
        say((f"and {len(result.findings) - _FINDINGS_SHOWN} more", "dim"))
    if counts := Counter(each.verdict.replace("_", " ") for each in result.verdicts):
        say((f"Of stored memories: {', '.join(f'{count} {what}' for what, count in counts.items())}.", "dim"))
    for reason, count in Counter(each.reason for each in result.dropped).items():
        say((f"{count} dropped, since {reason}.", "dim"))
    warn(*result.failures)


def _cost(result: Learned | ReaderReport) -> str:
    if not result.jobs:
        return "There is nothing new to read."
    jobs = f"{counted(result.jobs, 'job')} of about {result.tokens or 0:,} tokens in all"
    return f"{jobs} would go to {result.recipient}, with secrets removed."


def _spent(result: Learned | ReaderReport) -> str:
    return f"{counted(result.jobs or 0, 'job')} answered, for about {result.tokens or 0:,} tokens"


@commands.command()
@click.argument("words", nargs=-1, metavar="[TEXT]")
@click.option("--text", help="Your own note, as TEXT is.")
@click.option("--transcript", metavar="PATH", help="Tell of this conversation instead of the last one.")
@click.option("--show", is_flag=True, help="Print the note that was left.")
@console.dry_run
def handoff_command(words: tuple[str, ...], text: str | None, **options: Any) -> None:
    """Leave a note for the next conversation, in any client.

    It tells where this project's last conversation stands: the requests, the files changed, the last failure and
    the last answer. The next conversation in this checkout and branch gets it once, within a week.

    \b
    holdtrue handoff
    holdtrue handoff "The parser is done; its tests are not."
    holdtrue handoff --show
    """
    result = reported(handoff(session(), " ".join(filter(None, (text, *words))), **options))
    console.say_quoted(result.text)
    console.say_redacted(result.redacted)
    where = f"on {result.branch}" if result.branch else "here"
    if result.dry_run:
        say(console.DRY_RUN)
    elif result.given:
        say(f"A conversation has had this note. It lapses on {result.lapses}.")
    else:
        say(f"The next conversation {where} gets this note, until {result.lapses}.")
