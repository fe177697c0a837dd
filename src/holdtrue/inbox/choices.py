"""What the user may say of an inbox item, and what came of it."""

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.writing.replies import Candidate, Contradiction


@frozen
class Terms:
    """How the user wants proposals saved."""

    to_lines: bool
    supersedes: tuple[str, ...]
    force: bool
    dry_run: bool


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
