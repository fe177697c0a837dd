"""What approving or rejecting does to each kind of inbox item. ops/inbox.py has checked who may."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from holdtrue.guard.rules import parse_rule
from holdtrue.index.entry import Entry
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.ops.candidates import Candidate
from holdtrue.ops.session import Session
from holdtrue.ops.waiting import DECLINED, Item, Waiting
from holdtrue.store import proposals
from holdtrue.store.plan import Plan
from holdtrue.store.proposals import Proposal


@dataclass(frozen=True, slots=True)
class Terms:
    """How the user wants proposals saved."""

    to_lines: bool
    supersedes: tuple[str, ...]
    force: bool
    dry_run: bool


@dataclass(frozen=True, slots=True)
class Decision(Result):
    id: str
    action: str  # approved, released, rejected, archived, duplicate, or conflict, which stays in the inbox
    saved_as: str = ""  # the memory or line that a proposal became
    rules: tuple[str, ...] = ()  # now in force
    released: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    next_step: str = ""

    @property
    def ok(self) -> bool:
        return self.action != "conflict"


def approve(session: Session, chosen: Sequence[Waiting], terms: Terms) -> tuple[Decision, ...]:
    """Records are approved together. Each proposal is a write of its own, so that the gates see those before it."""
    with session.writing(dry_run=terms.dry_run) as plan:
        decisions = [_approve_record(session, plan, w) for w in chosen if not isinstance(w.subject, Proposal)]
    for waiting in chosen:
        if isinstance(waiting.subject, Proposal):
            decisions.append(_approve_proposal(session, waiting.subject, waiting.item, terms))
    return tuple(decisions)


def reject(session: Session, chosen: Sequence[Waiting], dry_run: bool) -> tuple[Decision, ...]:
    with session.writing(dry_run=dry_run) as plan:
        return tuple(_reject(session, plan, waiting) for waiting in chosen)


def _approved(item: Item, saved_as: str = "") -> Decision:
    released = tuple(rule for rule in item.rules_in_force if rule not in item.rules)
    return Decision(item.id, "released" if released and not item.rules else "approved", saved_as, item.rules, released)


def _approve_record(session: Session, plan: Plan, waiting: Waiting) -> Decision:
    item, entry = waiting.item, waiting.subject
    if item.kind == "rule":
        for rule in item.rules:  # a hand-written one may be malformed
            parse_rule(rule)
        record = entry.record if isinstance(entry, Entry) else Record(id=item.id)
        plan.enforce(replace(record, enforce=item.rules))
        plan.put(DECLINED, item.id, None)
        plan.log("rules approved" if item.rules else "rules released", item.id)
    elif isinstance(entry, Entry):
        session.require_changeable(plan, entry)
        plan.save(entry.tree, reviewed(entry.record, plan.now), "reviewed", entry.path)
    return _approved(item)


def reviewed(record: Record, now: str) -> Record:
    """The record once somebody has looked at it: no note, no flag, and no review date that has come."""
    review_after = record.review_after if record.review_after[:10] > now[:10] else ""
    return replace(record, unreviewed=False, review_note="", review_after=review_after)


def _approve_proposal(session: Session, proposal: Proposal, item: Item, terms: Terms) -> Decision:
    from holdtrue.ops.remember import plan_proposal  # a brief reads the inbox, and must not load the gates

    session = _where_proposed(session, proposal)
    with session.writing(dry_run=terms.dry_run) as plan:
        # Unless its rules were shown, a proposal may do no more than the agent that made it could.
        author = session if item.has_rules or terms.supersedes else session.acting_as("agent")
        saved = plan_proposal(author, plan, proposal, terms.supersedes, terms.force)
        if saved.action == "conflict":
            next_step = f"It still waits. Run `holdtrue review approve {item.id}` with `--supersedes ID` or `--force`."
            return Decision(item.id, "conflict", candidates=saved.conflict_candidates, next_step=next_step)
        proposals.remove(plan, proposal.id)
        plan.log("approved", proposal.id, proposal.origin)
    if saved.action == "duplicate":
        return Decision(item.id, "duplicate", saved.id, candidates=saved.duplicate_candidates)
    return _approved(item, saved.id)


def _where_proposed(session: Session, proposal: Proposal) -> Session:
    if not proposal.project or (session.project and session.project.owns(proposal.label)):
        return session
    project = session.library.projects.named(proposal.label)
    return session.at(project.root if project and project.root.is_dir() else proposal.project)


def _reject(session: Session, plan: Plan, waiting: Waiting) -> Decision:
    item, subject = waiting.item, waiting.subject
    if isinstance(subject, Proposal):
        proposals.reject(plan, subject)
    elif item.kind == "rule":
        plan.put(DECLINED, item.id, item.version)
        plan.log("rules declined", item.id)
    elif isinstance(subject, Entry):
        session.require_changeable(plan, subject)
        archived = subject.record.archive(plan.now)
        plan.save(subject.tree, archived, "archived", subject.path)
        plan.enforce(archived)
        return Decision(item.id, "archived", released=item.rules_in_force)
    return Decision(item.id, "rejected", rules=item.rules_in_force)
