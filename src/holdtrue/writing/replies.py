"""What `remember` answers."""

from holdtrue.core.index.past_work import Trial
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Candidate, Result

EXCERPT = 200


@frozen
class Contradiction(Result):
    name: str  # the memory's id
    title: str
    probability: float


@frozen(kw_only=True)
class Remembered(Result):
    action: str  # created, updated, consolidated, proposed, duplicate or conflict
    id: str
    title: str = ""
    type: str = ""
    scope: str = ""
    visibility: str = ""
    unreviewed: bool | None = None
    replaced: str = ""
    supersedes: tuple[str, ...] = ()
    crystallizes: tuple[str, ...] = ()
    anchors: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    not_found: tuple[str, ...] = ()  # files that the text names, and cited lines, that the checkout lacks
    redacted: tuple[str, ...] = ()
    duplicate_candidates: tuple[Candidate, ...] = ()
    conflict_candidates: tuple[Candidate, ...] = ()
    possible_contradictions: tuple[Contradiction, ...] = ()
    similar: tuple[Candidate, ...] = ()
    swept: tuple[str, ...] = ()  # archived by `auto.sweep` after this write
    cues_tried: tuple[Trial, ...] = ()  # on the project's recent conversations
    suggested_rule: str = ""  # one that `enforce` would take
    warning: str = ""
    next_step: str = ""
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return self.action not in ("duplicate", "conflict")
