"""How the reader's cost and answers look in a terminal."""

from collections import Counter
from collections.abc import Callable, Sequence

import click

from holdtrue.learning.reader.job import WAITING, Applied, Dropped, KeptFinding, ReaderReport
from holdtrue.model.text import counted, one_line
from holdtrue.surfaces.cli import console, review_walk

_SHOWN = 20  # findings


def cost(jobs: int, tokens: int, recipient: str) -> str:
    if not jobs:
        return "There is nothing new to read."
    return f"{counted(jobs, 'job')} of about {tokens:,} tokens in all would go to {recipient}, with secrets removed."


def agree(jobs: int, tokens: int, recipient: str) -> None:
    """Stop unless the user agrees."""
    console.say(cost(jobs, tokens, recipient))
    click.confirm("Go ahead?", default=True, abort=True)


def with_consent(work: Callable[..., ReaderReport | None], *, yes: bool, dry_run: bool = False) -> ReaderReport | None:
    """Set the reader to work if the user agrees to the cost. Otherwise that cost is all there is to report."""
    if dry_run or not yes:
        estimate = work(dry_run=True)
        if dry_run or not (estimate and estimate.jobs and review_walk.is_interactive()):
            return estimate
        console.say(cost(estimate.jobs, estimate.tokens, estimate.recipient))
        if not click.confirm("Go ahead?", default=True):
            return None
    with console.progress("Reading") as progress:
        return work(progress=progress)


def report(result: ReaderReport | None) -> None:
    if not result:
        return
    answers(result.findings, result.verdicts, result.dropped)
    for failure in result.failures:
        console.say((failure, "yellow"))
    if result.is_an_estimate and result.jobs:
        console.say(f"{cost(result.jobs, result.tokens, result.recipient)} `--yes` sends them.")
    elif result.jobs:
        waiting = ([each.state for each in result.findings] + [each.state for each in result.verdicts]).count(WAITING)
        spent = f"{counted(result.jobs, 'job')} answered, for about {result.tokens:,} tokens."
        console.say(
            spent + (f" {counted(waiting, 'change waits', 'changes wait')} in `holdtrue review`." * bool(waiting))
        )
    if result.next_step:
        console.say(result.next_step)


def answers(findings: Sequence[KeptFinding], verdicts: Sequence[Applied], dropped: Sequence[Dropped]) -> None:
    for found in findings[:_SHOWN]:
        waits = f"  waits, since {found.reason}" if found.reason else ""
        console.say((found.id, "bold"), (f"  {found.type}, from {found.origin}", "dim"), (waits, "yellow"))
        console.say(f"  {one_line(found.text)}")
    if len(findings) > _SHOWN:
        console.say((f"and {len(findings) - _SHOWN} more", "dim"))
    if verdicts:
        counts = Counter(each.verdict.replace("_", " ") for each in verdicts)
        console.say((f"Of stored memories: {', '.join(f'{count} {what}' for what, count in counts.items())}.", "dim"))
    for reason, count in Counter(each.reason for each in dropped).items():
        console.say((f"{count} dropped, since {reason}.", "dim"))
