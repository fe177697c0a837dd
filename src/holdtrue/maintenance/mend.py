"""Acting on a finding of `stale`: saving its rewrite, or saying that the memory is still true."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from holdtrue.checks import anchoring, anchors, drift, report
from holdtrue.checks.checker import Checker, confirmation
from holdtrue.checks.checkout.git import git_problem
from holdtrue.checks.marking import open_cache, subjects_of
from holdtrue.checks.marks import Checked
from holdtrue.checks.report import StaleFinding
from holdtrue.checks.stale import checkable
from holdtrue.content.lines import bury, file_of
from holdtrue.content.linking import plan_edge, plan_retraction
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import baselines, repairs
from holdtrue.core.store.baselines import Baseline, Confirmation
from holdtrue.core.store.plan import Plan
from holdtrue.model import citations
from holdtrue.model.errors import HoldtrueError, OutdatedError
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import as_list


class Confirmed(Result):
    action: str  # confirmed, or unchanged if there was no finding
    id: str
    title: str
    cleared: tuple[str, ...] = ()
    confirmed_by: str = ""  # user or agent
    next_step: str = ""


class _Look(NamedTuple):
    """A record against the code as it is now."""

    checked: Sequence[Checked]
    finding: StaleFinding | None
    has_drifted: bool = False


@operation
def accept_rewrite(session: Session, finding: StaleFinding) -> bool:
    """Save the rewrite offered for a memory, page, line or edge. False if it or the code has since changed."""
    session.require_user("accept a rewrite")
    session = session.at(None)
    with session.writing() as plan:
        entry = lookup.find(session, finding.id, session.view().of("memory", "page", "line", "edge"))
        if not entry or not finding.rewrite:
            return False
        look = _look(session, entry)
        if not look.finding or look.finding.offer != finding.offer:
            return False
        if entry.record.kind == "edge":
            _move_edge(session, plan, entry, finding.rewrite)
        elif entry.record.kind == "line":
            _replace_line(session, plan, entry, finding.rewrite)
        else:
            _reword(session, plan, entry, finding, look.checked)
        return True


@operation
def confirm(
    session: Session, id: str, *, seen: Collection[str] | None = None, project: Folder | None = None
) -> Confirmed:
    """Say that a memory is still true of the code as it is now. That clears its findings until the next change.

    `seen` lists the stale paths and the changes that were shown, and refuses if there are others.
    """
    session = session.at(project)
    with session.writing() as plan:
        entry = lookup.require(session, id)
        lookup.require_changeable(session, plan, entry)
        _require_checkout(session, entry.record)
        look, old = _look(session, entry), entry.record
        if not look.finding and not look.has_drifted:
            return Confirmed("unchanged", old.id, old.name)
        finding = look.finding or StaleFinding()
        found = (*(lost.path for lost in finding.stale_paths), *finding.changed)
        if seen is not None and (unseen := [one for one in found if one not in seen]):
            cause = f"The code changed again after that was shown: {'; '.join(unseen)}."
            raise OutdatedError("outdated", cause, "Look at the memory's findings again.")
        record = anchoring.afresh(session, baselines.in_force(session.journal, old)[0])
        remaining = [one for one in _look(session, replace(entry, record=record)).checked if _is_alarm(one)]
        record = replace(record, anchors=as_list((*record.anchors, *map(confirmation, remaining))), updated_at=plan.now)
        plan.save(entry.tree, record, "confirmed", entry.path)
        cleared = (*(f"{lost.path} {lost.symbol}".strip() for lost in finding.stale_paths), *finding.changed)
        is_shown = _note_confirmation(session, plan, old, cleared)
        next_step = "The user will see in the inbox that an agent confirmed it." if is_shown else ""
        return Confirmed("confirmed", record.id, record.name, cleared, session.actor, next_step)


def _note_confirmation(session: Session, plan: Plan, old: Record, cleared: tuple[str, ...]) -> bool:
    """Move the baseline up to today's code. Says whether the inbox will show it."""
    by = "" if session.actor == "user" else session.actor
    baselines.note(plan, old.id, old.text, replace(anchoring.baseline_now(session) or Baseline(), confirmed_by=by))
    baselines.forget_still_true(plan, old.id)
    held = repairs.outdated(session.journal, old)
    if held and not held.successor and not by:  # the user has answered the reader
        repairs.OUTDATED.drop(plan, old.id)
    if not by or old.unreviewed:
        baselines.CONFIRMATIONS.drop(plan, old.id)
        return False
    version, earlier = repairs.version_of(old), baselines.CONFIRMATIONS.get(session.journal, old.id)
    if not earlier or earlier.version != version:
        baseline = baselines.of(session.journal, old)
        earlier = Confirmation(version=version, anchors=old.anchors, evidence=old.evidence, baseline=baseline)
    baselines.CONFIRMATIONS.put(plan, old.id, replace(earlier, cleared=as_list((*earlier.cleared, *cleared))))
    return True


def _is_alarm(checked: Checked) -> bool:
    return bool(checked.finding.stale or checked.finding.value) and checked.finding.state != "followed"


def _require_checkout(session: Session, record: Record) -> None:
    memo = open_cache(session, session.project)
    if not memo or (record.project and session.project and not session.project.owns(record.project)):
        cause = f"The code that {record.id} speaks of is not at hand."
        raise HoldtrueError("no_repository", cause, "Run this in its git checkout, or give that as the project.")
    if problem := git_problem(memo.root):
        raise problem


def _look(session: Session, entry: Entry) -> _Look:
    memo = open_cache(session, session.project)
    subject = subjects_of(session, [entry]).get(entry.record.id)
    if not memo or not subject:
        return _Look((), None)
    checker = Checker(memo)
    checked = checker.check(subject)
    has_drifted = bool(subject.baseline and any(drift.of(checker.repo, subject.baseline, checked)))
    return _Look(checked, report.of_record(checker, entry.record, checked, fix=True), has_drifted)


def _reword(session: Session, plan: Plan, entry: Entry, finding: StaleFinding, checked: Sequence[Checked]) -> None:
    lookup.require_changeable(session, plan, entry)
    old, new = entry.record, {(edit.field, edit.old): edit.new for edit in finding.edits}
    title = new.get(("title", old.title), old.title)
    record = replace(
        old,
        text=finding.rewrite,
        title=title,
        when=tuple(new.get(("when", cue), cue) for cue in old.when),
        enforce=tuple(new.get(("enforce", rule), rule) for rule in old.enforce),
        aliases=old.aliases if title == old.title else as_list((*old.aliases, old.title)),  # links to it go on working
        anchors=anchors.followed(old.anchors, anchoring.anchors_for(session, finding.rewrite), checked),
        evidence=_evidence_after_a_rewrite(session, old, finding, checked),
        updated_at=plan.now,
    )
    if memo := open_cache(session, session.project):  # a new value vouches for its file, and for nothing else
        restated = (value.path for value in finding.values)
        baseline = anchoring.with_files(baselines.of(session.journal, old), memo.root, restated)
        baselines.note(plan, old.id, record.text, baseline)
    rules_hold = plan.rules_in_force().get(old.id, {}).get("rules") == list(old.enforce)
    record = plan.save(entry.tree, record, "updated", entry.path).record
    if rules_hold:
        plan.enforce(record)
    for edge in checkable(session):
        is_its_own = edge.record.kind == "edge" and edge.record.links[0] == old.id and not edge.record.enforce
        if is_its_own and (moved := _look(session, edge).finding) and moved.rewrite:
            _move_edge(session, plan, edge, moved.rewrite)


def _evidence_after_a_rewrite(
    session: Session, record: Record, finding: StaleFinding, checked: Sequence[Checked]
) -> tuple[str, ...]:
    """Citations follow their lines. Changed ones are taken afresh only around a value that the text now has."""
    held = {reference.detail for reference, found in checked if found.cited}
    evidence: list[str] = []
    for written in record.evidence:
        fresh = anchoring.afresh(session, replace(record, evidence=(written,))).evidence
        values = ((value, now) for value in finding.values for now in citations.cited(fresh))
        is_restated = any(value.path == now.path and now.first <= value.line <= now.last for value, now in values)
        evidence += fresh if written in held or is_restated else (written,)
    return tuple(evidence)


def _move_edge(session: Session, plan: Plan, entry: Entry, target: str) -> None:
    record = entry.record
    if record.enforce and record.id not in plan.rules_in_force():
        step = f"Approve or reject it first: `holdtrue review approve {record.id}`."
        raise HoldtrueError("not_approved", "The edge's rule still waits for approval.", step)
    plan_retraction(session, plan, [entry])
    plan_edge(session, plan, record.links[0], target, record.type, entry.tree.visibility)


def _replace_line(session: Session, plan: Plan, entry: Entry, text: str) -> None:
    file = file_of(session, plan, entry.record.id)
    bury(file, file.handle(entry.record.id), "superseded", reason="the code changed", by=text)
    file.close()
