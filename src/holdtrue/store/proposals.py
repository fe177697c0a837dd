"""Proposals: what would be remembered if the user agreed. They wait in the journal, not in a tree."""

from typing import Any

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import digest, fold
from holdtrue.store.journal import Journal
from holdtrue.store.plan import Plan

SHELF = "proposals"
_REJECTED = "rejected"  # keyed by digest, so that nothing of a rejected text is kept


@frozen(kw_only=True)
class Proposal(Result):
    id: str
    request: dict[str, Any]  # the arguments of `remember`, past the secret gate
    origin: str  # "learned", "rule" or "capture"
    at: str
    project: str = ""  # the root of the project that it was made in
    label: str = ""  # that project's label, which outlives a worktree or a move
    capture: str = ""  # the capture that it came from
    warning: str = ""
    redacted: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return str(self.request.get("text", ""))

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(self.request.get("enforce", ()))


def waiting(journal: Journal) -> list[Proposal]:
    """Oldest first."""
    return [_proposal(data) for _, data in journal.shelf(SHELF)]


def get(journal: Journal, id: str) -> Proposal | None:
    data = journal.get(SHELF, id)
    return _proposal(data) if data else None


def add(plan: Plan, proposal: Proposal) -> None:
    plan.put(SHELF, proposal.id, proposal.to_json())
    plan.log("proposed", proposal.id, proposal.origin)


def remove(plan: Plan, id: str) -> None:
    plan.put(SHELF, id, None)


def reject(plan: Plan, proposal: Proposal) -> None:
    remove(plan, proposal.id)
    plan.put(_REJECTED, _fingerprint(proposal.text), plan.now)
    plan.log("rejected", proposal.id)


def was_rejected(journal: Journal, text: str) -> bool:
    return journal.get(_REJECTED, _fingerprint(text)) is not None


def _fingerprint(text: str) -> str:
    return digest(fold(text).rstrip(".!"))


def _proposal(data: dict[str, Any]) -> Proposal:
    return Proposal(**{**data, "redacted": tuple(data.get("redacted", ()))})
