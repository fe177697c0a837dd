"""What a sync has done so far, over all of its trees."""

from dataclasses import dataclass, field

from holdtrue.model.result import Problem, Result, frozen
from holdtrue.sharing.merge import Conflict


@frozen
class SyncedTree(Result):
    name: str
    path: str
    remote: str


@dataclass(slots=True)
class SyncTally:
    trees: list[SyncedTree] = field(default_factory=list)
    pulled: int = 0
    pushed: int = 0
    deleted: list[str] = field(default_factory=list)
    deleted_remotely: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    findings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user should know, or ask of somebody
