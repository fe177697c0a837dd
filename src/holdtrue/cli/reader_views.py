"""How the reader's cost and answers look in a terminal."""

from collections import Counter
from collections.abc import Sequence

import click

from holdtrue.cli import console
from holdtrue.learning.reader.outcome import Applied, Dropped, Found
from holdtrue.model.text import counted, one_line

_SHOWN = 20  # findings


def cost(jobs: int, tokens: int, recipient: str) -> str:
    if not jobs:
        return "There is nothing new to read."
    return f"{counted(jobs, 'job')} of about {tokens:,} tokens in all would go to {recipient}, with secrets removed."


def agree(jobs: int, tokens: int, recipient: str) -> None:
    """Stop unless the user agrees."""
    console.say(cost(jobs, tokens, recipient))
    click.confirm("Go ahead?", default=True, abort=True)


def answers(findings: Sequence[Found], verdicts: Sequence[Applied], dropped: Sequence[Dropped]) -> None:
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
