"""A thing that a text names, and what became of it."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

from holdtrue.checks.marks import ChangedValue, StalePath


class Reference(NamedTuple):
    kind: str
    name: str
    detail: str = ""  # whatever else its kind needs to check it
    at: int = 0  # where `name` starts in the text
    field: str = "text"  # of the record: text, title, when or enforce

    @property
    def question(self) -> str:
        return f"{self.kind}\0{self.name}\0{self.detail}"


class CheckResult(NamedTuple):
    """What a check found. The constants below explain the states that carry no details."""

    state: str  # held, gone, changed, moved, followed, on a branch, or that of a constant
    stale: StalePath | None = None
    value: ChangedValue | None = None
    place: str = ""  # `path:line symbol` of a changed definition, or what became of cited lines
    new_name: str = ""  # what a rewrite would put in the reference's place
    branch: str = ""
    commit: str = ""  # that changed cited lines
    cited: str = ""  # where cited lines stand now
    source: str = ""  # the file of code in which a stated value is in place

    def to_json(self) -> list[Any]:
        return [self.state, self.stale and self.stale.to_json(), self.value and self.value.to_json(), *self[3:]]

    @classmethod
    def from_json(cls, data: list[Any]) -> Self:
        state, stale, value, *rest = data
        return cls(state, stale and StalePath(**stale), value and ChangedValue(**value), *rest)


class Checked(NamedTuple):
    reference: Reference
    finding: CheckResult


HELD = CheckResult("held")
SILENT = CheckResult("silent")
"""The words prove nothing either way."""
NEVER_HAD = CheckResult("never had")
"""This branch never had it. That proves nothing, unless another branch has it."""
HIDDEN = CheckResult("hidden")
"""It may be gone, but this checkout can't show that. Nothing verifies beside it."""
DIFFERS = CheckResult("differs")
"""This branch says otherwise, and always did. That is no alarm, but nothing verifies beside it."""
UNDECIDED = CheckResult("undecided")
"""Time ran out, or git failed."""


def gone(stale: StalePath, what: str, commit: str) -> CheckResult:
    """A loss, with `what` happened and in which commit as its evidence."""
    when = f"in {commit[:7]}" if commit else "in an uncommitted change"
    return CheckResult("gone", replace(stale, evidence=f"{what} {when}", commit=commit[:12]))
