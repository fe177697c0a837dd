"""A job: first planned, which is cheap, then written out just before a reader gets it."""

from collections.abc import Callable
from dataclasses import field
from functools import cache
from importlib import resources
from typing import Any, Self

from holdtrue.learning.reader.material import Passage
from holdtrue.model.frozen import frozen
from holdtrue.model.records import id_from
from holdtrue.model.result import Result

ANSWER_TOKENS = 500  # allowed for in an estimate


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
