"""What came of the answers of a run."""

from holdtrue.model.result import Result

UNASKED, MISQUOTED = "the job asked for no such verdict", "its quote is not in the job's material"
SAVED, WAITING = "saved", "waiting"
ON_RECORD, REJECTED, OVERRULED = "it is on record already", "it was rejected before", "a later decision stands"


class KeptFinding(Result, kw_only=True):
    id: str
    state: str  # saved, and so at work; or waiting in the inbox
    reason: str = ""  # why it waits
    title: str = ""
    text: str
    type: str
    when: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    quote: str
    origin: str
    replaces: tuple[str, ...] = ()
    project: str = ""
    warning: str = ""


class Dropped(Result, kw_only=True):
    id: str = ""  # that a verdict named
    text: str = ""  # of a finding
    reason: str


class Applied(Result):
    """A verdict on a memory that was acted on."""

    id: str
    verdict: str  # helped, noise, cued, still_true, outdated or, of a line of a file, rewritten
    state: str = SAVED
    when: tuple[str, ...] = ()
    successor: str = ""


Outcome = KeptFinding | Applied | Dropped


class ReaderReport(Result, kw_only=True):
    """A run as its caller sees it. Before anything is sent, `jobs` and `tokens` are those that are due."""

    findings: tuple[KeptFinding, ...] = ()
    verdicts: tuple[Applied, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    read: int = 0  # conversations
    jobs: int
    tokens: int
    recipient: str = ""
    backlog: int | None = None  # jobs that are still due
    failures: tuple[str, ...] = ()
    redacted: tuple[str, ...] = ()
    is_an_estimate: bool | None = None
    next_step: str = ""
