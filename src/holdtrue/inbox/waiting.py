"""Everything that waits for a decision."""

from holdtrue.inbox.kinds.base import Look, Waiting
from holdtrue.inbox.kinds.confirmed import ConfirmedByAnAgent
from holdtrue.inbox.kinds.dispute import Dispute
from holdtrue.inbox.kinds.finding import WaitingFinding
from holdtrue.inbox.kinds.from_git import FromGit
from holdtrue.inbox.kinds.lost import LostEntry, LostMemory
from holdtrue.inbox.kinds.outdated import HeldOutdated
from holdtrue.inbox.kinds.proposal import Proposed
from holdtrue.inbox.kinds.replaced import Replaced
from holdtrue.inbox.kinds.rule_change import RuleChange
from holdtrue.inbox.kinds.second_look import SecondLook
from holdtrue.index.eligibility import View
from holdtrue.session import Session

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
