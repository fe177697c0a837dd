"""Proposals: what would be remembered if the user agreed. They wait in the journal, not in a tree."""

from dataclasses import field
from typing import Any

from holdtrue.core.store.journal import Bucket, Journal, Purging, never
from holdtrue.core.store.plan import Plan
from holdtrue.model.result import Result
from holdtrue.model.text import digest, fold


class Quote(Result, kw_only=True):
    """A moment of a past conversation that a proposal rests on. It never becomes part of the memory."""

    client: str = ""
    date: str = ""
    conversation: str = ""  # the id by which the client resumes it
    text: str  # past the secret gate


class Proposal(Result, kw_only=True):
    id: str
    request: dict[str, Any]  # the arguments of `remember`, past the secret gate
    origin: str  # "learned", "rule", "capture" or "conversations"
    at: str
    project: str = ""  # the root of the project that it was made in
    label: str = ""  # that project's label, which outlives a worktree or a move
    capture: str = ""  # the capture that it came from
    warning: str = ""
    redacted: tuple[str, ...] = ()
    seen: int | None = None  # in how many past conversations
    evidence: tuple[Quote, ...] = ()
    baseline: dict[str, Any] = field(default_factory=dict)  # the code that it speaks of

    @property
    def text(self) -> str:
        return str(self.request.get("text", ""))

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(self.request.get("enforce", ()))


def _proposal(data: dict[str, Any]) -> Proposal:
    evidence = tuple(Quote(**each) for each in data.get("evidence", ()))
    return Proposal(**{**data, "redacted": tuple(data.get("redacted", ())), "evidence": evidence})


def _is_or_repeats(purging: Purging, id: str, proposal: Proposal) -> bool:
    return purging.id in (id, proposal.request.get("id")) or proposal.text in purging.texts


BUCKET: Bucket[Proposal] = Bucket("proposals", read=_proposal, write=Proposal.to_json, erase_if=_is_or_repeats)
_REJECTED: Bucket[str] = Bucket("rejected", erase_if=never)  # when, by digest: nothing of a rejected text is kept


def waiting(journal: Journal) -> list[Proposal]:
    """Oldest first."""
    return list(BUCKET.items(journal).values())


def get(journal: Journal, id: str) -> Proposal | None:
    return BUCKET.get(journal, id)


def add(plan: Plan, proposal: Proposal) -> None:
    BUCKET.put(plan, proposal.id, proposal)
    plan.log("proposed", proposal.id, proposal.origin)


def remove(plan: Plan, id: str) -> None:
    BUCKET.drop(plan, id)


def reject(plan: Plan, proposal: Proposal) -> None:
    remove(plan, proposal.id)
    for rules in {(), proposal.rules}:
        _REJECTED.put(plan, _fingerprint(proposal.text, rules), plan.now)
    plan.log("rejected", proposal.id)


def was_rejected(journal: Journal, text: str, rules: tuple[str, ...] = ()) -> bool:
    """With `rules`, only if it had those very ones."""
    return _REJECTED.get(journal, _fingerprint(text, rules)) is not None


def _fingerprint(text: str, rules: tuple[str, ...]) -> str:
    return digest("\0".join((fold(text).rstrip(".!"), *rules)))
