"""What the checks say about one text."""

from typing import Any, Self

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result

CONFIRMED = "still-true:"
"""Starts the entry in a memory's `anchors` that silences one finding."""


@frozen
class Verified(Result):
    """At this commit, so many named things are in place, none is gone, and the code behind them is unchanged."""

    commit: str
    references_checked: int
    confirmed_by: str = ""  # the agent or the reader, where it rests on their word since the code changed


@frozen
class StalePath(Result):
    """Something that the repository once had, and no longer has."""

    path: str  # a file, or the name of a symbol, script, target, dependency and so on
    kind: str
    reason: str  # removed, renamed or replaced
    symbol: str = ""  # an anchor's
    successor: str = ""
    evidence: str = ""
    commit: str = ""  # the one that broke it, unless the change is uncommitted


@frozen
class ChangedValue(Result):
    """A value that the text states, as the tree had it and has it now."""

    path: str
    line: int
    key: str
    was: str
    now: str = ""  # empty if the key is gone
    commit: str = ""  # the one that changed it, unless the change is uncommitted

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line} {self.key}"

    def __str__(self) -> str:
        when = f"commit {self.commit[:7]}" if self.commit else "uncommitted"
        return f"{self.place} was {self.was}, now {self.now or 'not set'} ({when})"


@frozen
class OnBranch(Result):
    """Something that this branch never had, and another has."""

    path: str  # as in `StalePath`
    kind: str
    branch: str


@frozen
class Marks(Result):
    """False when there is no mark."""

    verified: Verified | None = None
    stale_paths: tuple[StalePath, ...] = ()
    changed: tuple[str, ...] = ()  # each changed value or citation, and `path:line symbol` of each changed definition
    evidence: tuple[str, ...] = ()  # where the cited lines that are unchanged stand now
    other_branch: tuple[OnBranch, ...] = ()
    unfinished: bool | None = None  # it has something to check, and time ran out

    def __bool__(self) -> bool:
        return bool(self.verified or self.is_doubted or self.unfinished or self.evidence)

    @property
    def is_stale(self) -> bool:
        return bool(self.stale_paths or self.changed)

    @property
    def is_doubted(self) -> bool:
        """Whether it is stale, or true only of another branch."""
        return self.is_stale or bool(self.other_branch)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            Verified(**data["verified"]) if "verified" in data else None,
            tuple(StalePath(**stale) for stale in data.get("stale_paths", ())),
            tuple(data.get("changed", ())),
            tuple(data.get("evidence", ())),
            tuple(OnBranch(**thing) for thing in data.get("other_branch", ())),
        )
