"""What approving or rejecting does to each kind of inbox item. review.py has checked who may."""

from collections.abc import Sequence
from dataclasses import replace

from holdtrue.graph.edges import plan_retraction
from holdtrue.guard.rules import parse_rule
from holdtrue.inbox.choices import Decision, Terms
from holdtrue.inbox.waiting import DECLINED, Item, Waiting
from holdtrue.index.entry import Entry
from holdtrue.lines.recency import plan_add
from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.records import Record
from holdtrue.session import Session
from holdtrue.sharing import quarantine
from holdtrue.sharing.quarantine import Held
from holdtrue.store import proposals
from holdtrue.store.plan import Plan
from holdtrue.store.proposals import Proposal
from holdtrue.writing.remember import plan_proposal
from holdtrue.writing.request import reviewed


def approve(session: Session, chosen: Sequence[Waiting], terms: Terms) -> tuple[Decision, ...]:
    """Records are approved together. Each proposal is a write of its own, so that the gates see those before it."""
    with session.writing(dry_run=terms.dry_run) as plan:
        decisions = [_approve_record(session, plan, w) for w in chosen if not isinstance(w.subject, Proposal)]
    save = _approve_as_line if terms.to_lines else _approve_proposal
    for waiting in chosen:
        if isinstance(proposal := waiting.subject, Proposal):
            try:
                decisions.append(save(_where_proposed(session, proposal), proposal, waiting.item, terms))
            except HoldtrueError as error:  # such as one whose project is gone, which must not hold up the rest
                if len(chosen) == 1 or isinstance(error, StoreError):
                    raise
                decisions.append(Decision(proposal.id, "not_approved", next_step=str(error)))
    return tuple(decisions)


def reject(session: Session, chosen: Sequence[Waiting], dry_run: bool) -> tuple[Decision, ...]:
    with session.writing(dry_run=dry_run) as plan:
        return tuple(_reject(session, plan, waiting) for waiting in chosen)


def _approved(item: Item, saved_as: str = "") -> Decision:
    released = tuple(rule for rule in item.rules_in_force if rule not in item.rules)
    return Decision(item.id, "released" if released and not item.rules else "approved", saved_as, item.rules, released)


def _approve_record(session: Session, plan: Plan, waiting: Waiting) -> Decision:
    item, entry = waiting.item, waiting.subject
    if isinstance(entry, Held):
        quarantine.plan_approve(session, plan, entry)
    elif item.kind == "rule":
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


def _approve_proposal(session: Session, proposal: Proposal, item: Item, terms: Terms) -> Decision:
    with session.writing(dry_run=terms.dry_run) as plan:
        # Unless its rules were shown, a proposal may do no more than the agent that made it could.
        author = session if item.has_rules else session.acting_as("agent")
        saved = plan_proposal(author, plan, proposal, terms.supersedes, terms.force)
        if saved.action == "conflict":
            next_step = f"It still waits. Run `holdtrue review approve {item.id}` with `--supersedes ID` or `--force`."
            return Decision(item.id, "conflict", candidates=saved.conflict_candidates, next_step=next_step)
        proposals.remove(plan, proposal.id)
        plan.log("approved", proposal.id, proposal.origin)
    if saved.action == "duplicate":
        return Decision(item.id, "duplicate", saved.id, candidates=saved.duplicate_candidates)
    kept = item.rules or (item.rules_in_force if saved.action == "updated" else ())
    return replace(
        _approved(replace(item, rules=kept), saved.id), possible_contradictions=saved.possible_contradictions
    )


def _approve_as_line(session: Session, proposal: Proposal, item: Item, terms: Terms) -> Decision:
    source = proposal.request.get("source") or f"proposal:{proposal.id}"
    with session.writing(dry_run=terms.dry_run) as plan:
        handle = plan_add(
            session, plan, proposal.text, source_ref=source, reviewer=plan.actor, capture=proposal.capture
        )
        proposals.remove(plan, proposal.id)
        plan.log("approved", proposal.id, f"as the line {handle}")
    return _approved(item, handle)


def _where_proposed(session: Session, proposal: Proposal) -> Session:
    if not proposal.project or (session.project and session.project.owns(proposal.label)):
        return session
    project = session.projects.named(proposal.label)
    return session.at(project.root if project and project.root.is_dir() else proposal.project)


def _reject(session: Session, plan: Plan, waiting: Waiting) -> Decision:
    item, subject = waiting.item, waiting.subject
    if isinstance(subject, Proposal):
        proposals.reject(plan, subject)
    elif isinstance(subject, Held):
        quarantine.plan_reject(session, plan, subject)
    elif isinstance(subject, Entry) and subject.record.kind == "edge" and not item.rules_in_force:
        plan_retraction(session, plan, [subject])  # such an edge is nothing but its rule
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
