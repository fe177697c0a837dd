"""Saving a memory: check, redact, place, compare, decide, save."""

from dataclasses import replace
from typing import Unpack

from holdtrue.checks import anchoring
from holdtrue.core.index import past_work
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import proposals
from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.plan import Plan
from holdtrue.english import injection
from holdtrue.model.records import id_from
from holdtrue.model.result import compact
from holdtrue.model.text import fold
from holdtrue.writing import placement, saving
from holdtrue.writing.disputes import absorbing
from holdtrue.writing.gates import neighbours
from holdtrue.writing.gates.neighbours import Neighbour
from holdtrue.writing.gates.word_rules import says_no_more
from holdtrue.writing.placement import Write
from holdtrue.writing.request import OPTIONS, Options, Remembered, Request, same_project, spelt_out
from holdtrue.writing.sweep import sweep_if_due

_LISTED = 5  # duplicates or conflicts, in a reply


@operation
@spelt_out()
def remember(
    session: Session, text: str, *, project: Folder | None = None, dry_run: bool = False, **options: Unpack[Options]
) -> Remembered:
    """Save a memory, or revise the one with this `id` or `title`. A duplicate or conflict is not saved."""
    for name in options.keys() - OPTIONS.keys():
        raise TypeError(f"remember() got an unexpected keyword argument {name!r}")
    request, session = Request.checked(text, **options), session.at(project)
    with session.writing(dry_run=dry_run) as plan:
        reply = plan_request(session, plan, request)
    if reply.ok and request.when and session.project:
        when = request.redacted(plan.redactor(plan.home)).when
        reply = replace(reply, cues_tried=past_work.try_cues(session.home, session.project.id, when))
    if dry_run:
        return replace(reply, dry_run=True)
    return replace(reply, swept=sweep_if_due(session)) if reply.action == "created" else reply


def plan_request(session: Session, plan: Plan, request: Request, new_id: str = "") -> Remembered:
    """Add to `plan` whatever a checked request comes to: a new memory, a revision, a proposal, or nothing."""
    # Redact
    request = request.redacted(plan.redactor(plan.home))
    request = replace(request, evidence=anchoring.pinned(session, request.evidence))

    # Place
    write = placement.resolve(session, plan, request, new_id)
    if write.tree.shared and not request.learned:
        # A shared tree holds no email address, and the gates must compare what will be stored.
        write = replace(write, record=plan.redactor(write.tree).record(write.record, already_stored=write.before))

    # Compare
    nearby = _compare(session, write)
    write = _private_if_it_restates_one(plan, request, write, nearby)

    # Decide
    if not (request.force or write.retired):
        write = _replacing_near_duplicates(session, plan, request, write, nearby)
        nearby = [neighbour for neighbour in nearby if neighbour.entry not in write.retired]
        if refusal := _refusal(nearby):
            return replace(refusal, redacted=plan.redacted)
    origin = _why_it_must_wait(session, request, write)
    if (origin or request.learned) and _was_rejected(session, request, write):
        next_step = "Not saved: the user has rejected this before. If they want it after all, they can save it."
        return Remembered(action="duplicate", id="", redacted=plan.redacted, next_step=next_step)
    if origin:
        baseline = anchoring.baseline_for(session, write.record) if write.changes_text else None
        baseline = baseline and replace(baseline, predates_anchors=True)
        return propose(session, plan, _with_resolved_ids(request, write), origin, plan.redacted, baseline=baseline)
    if request.learned:
        write = replace(write, tree=plan.home, record=replace(write.record, unreviewed=True, visibility="private"))

    # Save
    return saving.save(session, plan, request, write, nearby)


def propose(
    session: Session,
    plan: Plan,
    request: Request,
    origin: str,
    redacted: tuple[str, ...],
    capture: str = "",
    baseline: Baseline | None = None,
) -> Remembered:
    """Put a redacted request in the inbox. The same request twice is one proposal."""
    arguments = replace(request, learned=False, author=session.member).to_json()
    project, label = (str(session.project.root), session.project.label) if session.project else ("", "")
    id = id_from(compact([label, arguments]))
    while session.journal.revisions(id):  # it was approved once before, and that memory has the id
        id = id_from(id)
    proposal = proposals.Proposal(
        id=id,
        request=arguments,
        origin=origin,
        at=plan.now,
        project=project,
        label=label,
        capture=capture,
        warning=injection.warning(f"{request.title}\n{request.text}"),
        redacted=redacted,
        baseline=baseline.to_json() if baseline else {},
    )
    proposals.add(plan, proposal)
    next_step = f"Not saved yet. The user can approve it with `holdtrue review approve {id}`."
    return Remembered(action="proposed", id=id, redacted=redacted, warning=proposal.warning, next_step=next_step)


def _compare(session: Session, write: Write) -> list[Neighbour]:
    if not write.changes_text or (write.before and write.before.archived):
        return []
    named = {entry.record.id for entry in (*write.touched, *write.sources)}
    return neighbours.neighbours(session.as_read_in(write.tree), write.record, named, write.before)


def _private_if_it_restates_one(plan: Plan, request: Request, write: Write, nearby: list[Neighbour]) -> Write:
    """A new memory that repeats, extends or changes a private one would give that one away."""
    restated = (n.entry for n in nearby if n.verdict.kind in ("duplicate", "extends", "conflict"))
    if write.revised or request.visibility or all(entry.tree.shared for entry in restated):
        return write
    return replace(write, tree=plan.home, record=replace(write.record, visibility="private"))


def _replacing_near_duplicates(
    session: Session, plan: Plan, request: Request, write: Write, nearby: list[Neighbour]
) -> Write:
    """With `auto.consolidate`, a new memory supersedes near-duplicates, where that loses nothing."""
    close = [n.entry for n in nearby if n.verdict.kind in ("duplicate", "extends")]
    is_a_plain_new_memory = not (write.revised or request.learned or request.enforce)
    if not (close and is_a_plain_new_memory and session.settings["auto.consolidate"]):
        return write
    record, absorbed = write.record, []
    for entry in close:
        old = entry.record
        may_archive = entry.trust == "trusted" and not old.enforce and old.id not in plan.rules_in_force()
        same_place = entry.tree == write.tree and old.type == record.type and same_project(session, old, record)
        if may_archive and same_place and fold(old.text) != fold(record.text) and says_no_more(old, record):
            record = absorbing(record, old)
            absorbed.append(entry)
    return replace(write, record=record, retired=tuple(absorbed), consolidates=bool(absorbed))


def _refusal(nearby: list[Neighbour]) -> Remembered | None:
    if twins := neighbours.listed(nearby, "duplicate")[:_LISTED]:
        step = "Not saved. Revise that memory by its `id`. If this says something else, pass `supersedes` or `force`."
        return Remembered(action="duplicate", id=twins[0].id, duplicate_candidates=twins, next_step=step)
    if rivals := neighbours.listed(nearby, "conflict")[:_LISTED]:
        next_step = "Not saved. The user decides: `supersedes` replaces the stored memory, and `force` keeps both."
        return Remembered(action="conflict", id=rivals[0].id, conflict_candidates=rivals, next_step=next_step)
    return None


def _was_rejected(session: Session, request: Request, write: Write) -> bool:
    says_something = bool(request.text and (write.changes_text or request.enforce))
    return says_something and proposals.was_rejected(session.journal, request.text, request.enforce or ())


def _why_it_must_wait(session: Session, request: Request, write: Write) -> str:
    """Why this write needs the user's approval, or "" if it does not."""
    if request.enforce and (session.actor != "user" or request.learned):
        return "rule"
    if not request.learned:
        return ""
    if request.visibility not in ("", "private"):
        return "learned"
    users_own = any(entry.tree.shared or not entry.record.unreviewed for entry in write.touched)
    needs_a_look = write.record.type == "preference" or injection.warning(f"{request.title}\n{request.text}")
    return "learned" if users_own or needs_a_look or session.settings["writes"] == "ask" else ""


def _with_resolved_ids(request: Request, write: Write) -> Request:
    """A proposal names what it would replace by id, so that the inbox shows it and approval can't hit another."""
    return replace(
        request,
        id=write.revised.record.id if write.revised else "",
        supersedes=tuple(entry.record.id for entry in write.retired),
        crystallizes=tuple(entry.record.id for entry in write.sources),
    )
