"""Approve and reject: their options and results."""

from collections.abc import Mapping
from dataclasses import field

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Candidate, Result
from holdtrue.model.text import Strings
from holdtrue.writing.replies import Contradiction


@frozen(kw_only=True)
class Terms:
    """The options of one `approve`."""

    to_lines: bool = False
    to_project: bool = False  # share a finding
    supersedes: tuple[str, ...] = ()
    force: bool = False
    corrections: Mapping[str, Strings] = field(default_factory=dict)  # by the argument of `remember`
    rivals: Mapping[str, str] | None = None  # the versions of the memories that a conflict showed
    shown: bool = False  # whether the caller named the version that the user saw


@frozen
class Decision(Result):
    id: str
    action: str  # approved, released, rejected, archived, duplicate, or else conflict or not_approved: it still waits
    saved_as: str = ""  # the memory or line that a proposal became
    rules: tuple[str, ...] = ()  # now in force
    released: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    possible_contradictions: tuple[Contradiction, ...] = ()
    next_step: str = ""

    @property
    def ok(self) -> bool:
        return self.action not in ("conflict", "not_approved")
