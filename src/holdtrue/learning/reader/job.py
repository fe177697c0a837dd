"""A job: first planned, which is cheap, then written out just before a reader gets it. Its material is passages."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import field
from functools import cache, partial
from importlib import resources
from itertools import accumulate
from typing import Any, Self, TypeVar

from holdtrue.core.session import Session
from holdtrue.core.store.secrets import Redactor
from holdtrue.model.records import id_from
from holdtrue.model.result import Frozen, Result

# Who said a passage, the most trusted first. Nobody answers for the last two, and a frame is our own wording.
USER, COMMIT, AGENT, PASTE, OUTPUT, FRAME = SPEAKERS = ("user", "commit", "agent", "paste", "output", "frame")
_SHORTEST_QUOTE = 6  # bytes, white space aside; a shorter one stands anywhere

ANSWER_TOKENS = 500  # allowed for in an estimate
T = TypeVar("T")


class Passage(Result, kw_only=True):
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


def quoted_passage(quote: str, passages: Sequence[Passage]) -> Passage | None:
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
        max(passages[bisect_right(ends, found.start()) : bisect_right(ends, found.end() - 1) + 1], key=_distrust)
        for found in re.finditer(re.escape(wanted), "".join(texts))
    ]
    best = max(places, key=lambda each: (-_distrust(each), each.at), default=None)
    return best if best and best.speaker != FRAME else None


def _distrust(passage: Passage) -> int:
    return SPEAKERS.index(passage.speaker)


def _opening(passage: Passage) -> str:
    return f"\n{passage.label} " if passage.label else ""


def _squeezed(text: str) -> str:
    return "".join(text.split())


class Job(Result, kw_only=True):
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
    def of(cls, session: Session, kind: str, sections: Iterable[str], **fields: Any) -> Self:
        """A job in the session's project. Its text is its kind's instructions and these sections."""
        root = str(session.project.root) if session.project else ""
        return cls(kind=kind, root=root, text=Redactor()("\n\n".join((instructions(kind), *sections))), **fields)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        passages = tuple(Passage(**{"text": "", **each}) for each in data.get("passages", ()))
        return cls(**{**data, "keys": tuple(data["keys"]), "passages": passages})


class Planned(Frozen, kw_only=True):
    keys: tuple[str, ...]
    tokens: int  # about, with its answer
    write: Callable[[], Job | None]  # None if its material has gone meanwhile
    client: str = ""  # the one that its material came from
    at: str = ""  # of its newest material
    conversations: tuple[str, ...] = ()


def in_portions(
    items: Sequence[T], size: int, write: Callable[[Sequence[T]], Job | None], answer_tokens: int = ANSWER_TOKENS
) -> Iterator[Planned]:
    """A job for each `size` of the items. It is written again when its turn comes, since they may have changed."""
    for some in (items[at : at + size] for at in range(0, len(items), size)):
        if job := write(some):
            yield Planned(keys=job.keys, tokens=tokens(job.text) + answer_tokens, write=partial(write, some))


@cache
def instructions(kind: str) -> str:
    return resources.files(__package__).joinpath("jobs", f"{kind}.md").read_text(encoding="utf-8").strip()
