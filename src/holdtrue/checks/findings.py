"""A thing that a text names, and what became of it."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

from holdtrue.checks.marks import StalePath


class Reference(NamedTuple):
    kind: str
    name: str
    detail: str = ""  # whatever else its kind needs to check it
    at: int = 0  # where `name` starts in the text

    @property
    def question(self) -> str:
        return f"{self.kind}\0{self.name}\0{self.detail}"


class Finding(NamedTuple):
    state: str  # held, gone, changed, silent, hidden or undecided
    stale: StalePath | None = None
    place: str = ""  # of a changed definition
    renamed_to: str = ""  # an anchored symbol's new name

    def to_json(self) -> list[Any]:
        return [self.state, self.stale and self.stale.to_json(), self.place, self.renamed_to]

    @classmethod
    def from_json(cls, data: list[Any]) -> Self:
        return cls(data[0], data[1] and StalePath(**data[1]), *data[2:])


HELD = Finding("held")
SILENT = Finding("silent")
"""The repository never had it, which proves nothing either way."""
HIDDEN = Finding("hidden")
"""It may be gone, but this checkout can't show that. Nothing verifies beside it."""


def gone(stale: StalePath, what: str, commit: str) -> Finding:
    """A loss, with `what` happened and in which commit as its evidence."""
    when = f"in {commit[:7]}" if commit else "in an uncommitted change"
    return Finding("gone", replace(stale, evidence=f"{what} {when}", commit=commit[:12]))
