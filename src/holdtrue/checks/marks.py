"""What the checks say of a whole text, and of each thing that it names."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

from holdtrue.model.result import Result

CONFIRMED = "still-true:"  # starts the entry in a memory's `anchors` that silences one finding


class Verified(Result):
    """At this commit, so many named things are in place, none is gone, and the code behind them is unchanged."""

    commit: str
    references_checked: int
    confirmed_by: str = ""  # the agent or the reader, where it rests on their word since the code changed


class StalePath(Result):
    """Something that the repository once had, and no longer has."""

    path: str  # a file, or the name of a symbol, script, target, dependency and so on
    kind: str
    reason: str  # removed, renamed or replaced
    symbol: str = ""  # an anchor's
    successor: str = ""
    evidence: str = ""
    commit: str = ""  # the one that broke it, unless the change is uncommitted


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


class OnBranch(Result):
    """Something that this branch never had, and another has."""

    path: str  # as in `StalePath`
    kind: str
    branch: str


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
SILENT = CheckResult("silent")  # the words prove nothing either way
NEVER_HAD = CheckResult("never had")  # this branch never had it, which proves nothing unless another branch has it
HIDDEN = CheckResult("hidden")  # it may be gone, but this checkout can't show that. Nothing verifies beside it
DIFFERS = CheckResult("differs")  # this branch always said otherwise. That is no alarm, but nothing verifies beside it
UNDECIDED = CheckResult("undecided")  # time ran out, or git failed


def gone(stale: StalePath, what: str, commit: str) -> CheckResult:
    """A loss, with `what` happened and in which commit as its evidence."""
    when = f"in {commit[:7]}" if commit else "in an uncommitted change"
    return CheckResult("gone", replace(stale, evidence=f"{what} {when}", commit=commit[:12]))
