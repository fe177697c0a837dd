"""The stored memories that a reply points to."""

from dataclasses import dataclass

from holdtrue.model.result import Result


@dataclass(frozen=True, slots=True)
class Candidate(Result):
    """A stored memory that stands in the way of a new one."""

    id: str
    title: str
    text: str
    reason: str = ""
