"""What a brief says of the inbox."""

from collections.abc import Sequence

from holdtrue.inbox.kinds.base import Waiting
from holdtrue.model.text import counted


def about(found: Sequence[Waiting]) -> list[str]:
    """A sentence for each reason why memories that should be here are not."""
    from_git = sum(waiting.kind == "quarantined" for waiting in found)
    lost = sum(waiting.kind == "lost" for waiting in found)
    return [*([not_yet_trusted(from_git)] if from_git else ()), *([went_missing(lost)] if lost else ())]


def not_yet_trusted(count: int) -> str:
    return (
        f"{counted(count, 'shared record waits', 'shared records wait')} for the user's approval, unused until then. "
        "Tell them: `holdtrue trust` approves a reviewed branch, and `holdtrue review` one at a time."
    )


def went_missing(count: int) -> str:
    return (
        f"{counted(count, 'saved memory was', 'saved memories were')} never committed, and lost with a working tree. "
        "Tell the user: the inbox (`holdtrue review`) offers to bring back what was lost."
    )
