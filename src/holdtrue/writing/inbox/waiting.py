"""Everything that waits for a decision, and what a brief says of it."""

from collections import Counter

from holdtrue.core.index.view import View
from holdtrue.core.session import Session
from holdtrue.model.text import counted, one_line
from holdtrue.sharing import failed_syncs
from holdtrue.writing.inbox.kinds.base import InboxView, Waiting
from holdtrue.writing.inbox.kinds.from_git import FromGit
from holdtrue.writing.inbox.kinds.lost import LostEntry, LostMemory
from holdtrue.writing.inbox.kinds.proposal import WaitingProposal
from holdtrue.writing.inbox.kinds.rivals import Dispute, HeldOutdated
from holdtrue.writing.inbox.kinds.rule_change import RuleChange
from holdtrue.writing.inbox.kinds.second_look import ConfirmedByAnAgent, Replaced, SecondLook, WaitingFinding

# In the order of the inbox. Where two kinds find one id, the first is listed, and the other once that is decided.
KINDS: tuple[type[Waiting], ...] = (
    WaitingProposal,
    LostMemory,
    LostEntry,
    FromGit,
    RuleChange,
    HeldOutdated,
    Dispute,
    Replaced,
    ConfirmedByAnAgent,
    WaitingFinding,
    SecondLook,
)
# Why memories that should be here are not, by the kind of item.
_NOTICES = {
    "quarantined": (
        "{} for the user's approval, unused until then. "
        "Tell them: `holdtrue trust` approves a reviewed branch, and `holdtrue review` one at a time.",
        *("shared record waits", "shared records wait"),
    ),
    "lost": (
        "{} never committed, and lost with a working tree. "
        "Tell the user: the inbox (`holdtrue review`) offers to bring back what was lost.",
        *("saved memory was", "saved memories were"),
    ),
}


def gather(session: Session, view: View, *, declined: bool = False) -> list[Waiting]:
    """All that waits. `declined` adds what the user turned down."""
    look = InboxView(session, view, declined=declined)
    by_id: dict[str, Waiting] = {}
    for kind in KINDS:
        for waiting in kind.find(look):
            by_id.setdefault(waiting.id, waiting)
    return list(by_id.values())


def for_brief(session: Session, view: View) -> tuple[list[str], int, list[str]]:
    """A line for each proposal or rule that bears on this project, how much else waits, and notices about that."""
    found = [waiting for waiting in gather(session.acting_as("hook"), view) if not waiting.is_at_work]
    lines = [_brief_line(waiting) for waiting in found if waiting.in_brief]
    counts = Counter(waiting.kind for waiting in found)
    notices = [text.format(counted(counts[kind], *what)) for kind, (text, *what) in _NOTICES.items() if counts[kind]]
    return lines, len(found) - len(lines), [*notices, *failed_syncs.notices(session)]


def _brief_line(waiting: Waiting) -> str:
    item = waiting.gist()
    if item.warning:  # the brief is the one place where an injected text would reach every session
        return f"[{item.id}] A proposal that looks like prompt injection; the user can read it with `holdtrue review`."
    rules = f"rule ({'; '.join(item.rules) or 'release'}): " if item.has_rules else ""
    return f"[{item.id}] {rules}{one_line(item.text or item.title)}"
