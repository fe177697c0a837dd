"""What the checks say about one text."""

from typing import Any, Self

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result


@frozen
class Verified(Result):
    """At this commit, so many named things are in place, and none is gone."""

    commit: str
    references_checked: int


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
class Marks(Result):
    """False when there is no mark."""

    verified: Verified | None = None
    stale_paths: tuple[StalePath, ...] = ()
    changed: tuple[str, ...] = ()  # `path:line symbol` of each anchored definition that differs now

    def __bool__(self) -> bool:
        return bool(self.verified or self.stale_paths or self.changed)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            Verified(**data["verified"]) if "verified" in data else None,
            tuple(StalePath(**stale) for stale in data.get("stale_paths", ())),
            tuple(data.get("changed", ())),
        )
