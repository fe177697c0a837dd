"""What came of the answers of one run."""

from dataclasses import dataclass, field

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result

SAVED, WAITING = "saved", "waiting"
ON_RECORD, REJECTED, OVERRULED = KNOWN_ALREADY = (
    "it is on record already",
    "it was rejected before",
    "a later decision stands",
)


@frozen(kw_only=True)
class Found(Result):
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


@frozen(kw_only=True)
class Dropped(Result):
    id: str = ""  # that a verdict named
    text: str = ""  # of a finding
    reason: str


@frozen
class Applied(Result):
    """A verdict on a memory that was acted on."""

    id: str
    verdict: str  # helped, noise, cued, still_true, outdated or, of a line of a file, rewritten
    state: str = SAVED
    when: tuple[str, ...] = ()
    successor: str = ""


@frozen(kw_only=True)
class Report(Result):
    """A run as its caller sees it. Before anything is sent, `jobs` and `tokens` are those that are due."""

    findings: tuple[Found, ...] = ()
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


@dataclass(slots=True)
class Outcome:
    findings: dict[str, Found] = field(default_factory=dict)  # by id
    verdicts: list[Applied] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)
    answered: set[str] = field(default_factory=set)  # the keys of the jobs that were
    jobs: int = 0
    tokens: int = 0

    def note(self, result: Applied | Dropped) -> None:
        if isinstance(result, Applied):
            self.verdicts.append(result)
        else:
            self.dropped.append(result)
