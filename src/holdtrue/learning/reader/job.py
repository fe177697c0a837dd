"""A job: its material, how it is planned and written out, and what came of its answer."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from itertools import accumulate
from typing import Any, Self

from holdtrue.model.records import id_from
from holdtrue.model.result import Result, frozen

# Who said a passage, the most trusted first. Nobody answers for the last two, and a frame is our own wording.
USER, COMMIT, AGENT, PASTE, OUTPUT, FRAME = SPEAKERS = ("user", "commit", "agent", "paste", "output", "frame")
_SHORTEST_QUOTE = 6  # bytes, white space aside; a shorter one stands anywhere

ANSWER_TOKENS = 500  # allowed for in an estimate

SAVED, WAITING = "saved", "waiting"
ON_RECORD, REJECTED, OVERRULED = KNOWN_ALREADY = (
    "it is on record already",
    "it was rejected before",
    "a later decision stands",
)


@frozen(kw_only=True)
class Passage(Result):
    text: str  # past the secret gate
    speaker: str = FRAME
    label: str = ""  # opens its line. Without one, it goes on from the passage before
    at: str = ""
    client: str = ""
    source: str = ""  # the conversation's id, or the commit's
    topic: int | None = None  # of a failure or a request: a checksum that is the same when it recurs
    about: str = ""  # in a job with several notes, the one that it bears on
    place: str = ""  # of lines of code, as a citation


def rendered(passages: Sequence[Passage]) -> str:
    """Only a label starts a line, so that no text can pose as another speaker's."""
    return "".join(_opening(each) + "\n ".join(each.text.split("\n")) for each in passages).strip()


def tokens(text: str) -> int:
    return (len(text.encode(errors="replace")) + 3) // 4


def find(quote: str, passages: Sequence[Passage]) -> Passage | None:
    """The passage that a quote stands in, white space aside.

    A quote that runs over several is trusted as the least of them. Of several places, the most trusted counts, and
    then the latest.
    """
    wanted = _squeezed(quote)
    if len(wanted.encode(errors="replace")) < _SHORTEST_QUOTE:
        return None
    texts = [_squeezed(_opening(each) + each.text) for each in passages]
    ends = list(accumulate(map(len, texts)))
    places = [
        max(passages[bisect_right(ends, start) : bisect_right(ends, start + len(wanted) - 1) + 1], key=_distrust)
        for start in _starts(wanted, "".join(texts))
    ]
    best = max(places, key=lambda each: (-_distrust(each), each.at), default=None)
    return best if best and best.speaker != FRAME else None


def _starts(wanted: str, whole: str) -> Iterator[int]:
    start = whole.find(wanted)
    while start >= 0:
        yield start
        start = whole.find(wanted, start + len(wanted))


def _distrust(passage: Passage) -> int:
    return SPEAKERS.index(passage.speaker)


def _opening(passage: Passage) -> str:
    return f"\n{passage.label} " if passage.label else ""


def _squeezed(text: str) -> str:
    return "".join(text.split())


@frozen(kw_only=True)
class Job(Result):
    """All that it takes to check an answer, which may come to another process."""

    kind: str
    root: str  # of its project
    keys: tuple[str, ...]  # of the things that it deals with, each of which is paid for once
    text: str
    passages: tuple[Passage, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)  # of each memory that it names, by id
    reminded: dict[str, str] = field(default_factory=dict)  # the conversation that was shown each, by id
    lines: dict[str, str] = field(default_factory=dict)  # of documents, by the id that the job gives each

    @property
    def id(self) -> str:
        return id_from(" ".join((self.kind, *self.keys)))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        passages = tuple(Passage(**{"text": "", **each}) for each in data.get("passages", ()))
        return cls(**{**data, "keys": tuple(data["keys"]), "passages": passages})


@frozen(kw_only=True)
class Planned:
    kind: str
    keys: tuple[str, ...]
    tokens: int  # about, with its answer
    client: str  # the one that its material came from
    write: Callable[[], Job | None]  # None if its material has gone meanwhile
    at: str = ""  # of its newest material
    conversations: tuple[str, ...] = ()


@cache
def instructions(kind: str) -> str:
    return resources.files(__package__).joinpath("jobs", f"{kind}.md").read_text(encoding="utf-8").strip()


@frozen(kw_only=True)
class KeptFinding(Result):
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
class ReaderReport(Result):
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


@dataclass(slots=True)
class Outcome:
    findings: dict[str, KeptFinding] = field(default_factory=dict)  # by id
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
