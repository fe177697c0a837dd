"""Everything that waits for a decision."""

from holdtrue.core.index.eligibility import View
from holdtrue.core.session import Session
from holdtrue.writing.inbox.kinds.base import Look, Waiting
from holdtrue.writing.inbox.kinds.confirmed import ConfirmedByAnAgent
from holdtrue.writing.inbox.kinds.dispute import Dispute
from holdtrue.writing.inbox.kinds.finding import WaitingFinding
from holdtrue.writing.inbox.kinds.from_git import FromGit
from holdtrue.writing.inbox.kinds.lost import LostEntry, LostMemory
from holdtrue.writing.inbox.kinds.outdated import HeldOutdated
from holdtrue.writing.inbox.kinds.proposal import Proposed
from holdtrue.writing.inbox.kinds.replaced import Replaced
from holdtrue.writing.inbox.kinds.rule_change import RuleChange
from holdtrue.writing.inbox.kinds.second_look import SecondLook

# In the order of the inbox. Where two kinds find one id, the first is listed, and the other once that is decided.
KINDS: tuple[type[Waiting], ...] = (
    Proposed,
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


def gather(session: Session, view: View, *, declined: bool = False) -> list[Waiting]:
    """All that waits. `declined` adds what the user turned down."""
    look = Look(session, view, declined=declined)
    by_id: dict[str, Waiting] = {}
    for kind in KINDS:
        for waiting in kind.find(look):
            by_id.setdefault(waiting.id, waiting)
    return list(by_id.values())
