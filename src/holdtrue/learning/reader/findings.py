"""Saving the reader's findings: through the ordinary gates, at once or into the inbox."""

from dataclasses import replace

from holdtrue.checks import anchoring
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines, local_cues, proposals, provenance
from holdtrue.core.store.plan import Plan
from holdtrue.english import injection
from holdtrue.learning.reader import checking
from holdtrue.learning.reader.answer import ReaderFinding
from holdtrue.learning.reader.checking import Checked, DroppedError, checked
from holdtrue.learning.reader.job import (
    ON_RECORD,
    OVERRULED,
    REJECTED,
    SAVED,
    WAITING,
    Dropped,
    Job,
    KeptFinding,
    Outcome,
)
from holdtrue.model import citations
from holdtrue.model.records import Record, id_from
from holdtrue.model.text import shorten
from holdtrue.writing import saving
from holdtrue.writing.gates import neighbours
from holdtrue.writing.gates.neighbours import Neighbour
from holdtrue.writing.placement import Write, place
from holdtrue.writing.remember import propose
from holdtrue.writing.request import NONE, Request

ORIGIN = "reader"  # of a proposal


def save_all(session: Session, job: Job, findings: tuple[ReaderFinding, ...], outcome: Outcome) -> None:
    """The earliest first, each in a write of its own, so that the gates of a later one see it."""
    passed = []
    for finding in findings:
        try:
            passed.append((checked(finding, job), finding))
        except DroppedError as error:
            outcome.dropped.append(Dropped(text=shorten(finding.text, 200), reason=str(error)))
    saved: dict[str, KeptFinding] = {}
    for each, finding in sorted(passed, key=lambda pair: pair[0].provenance.at):
        try:
            with session.writing() as plan:
                saved[finding.text] = _save(session, plan, job, each, finding.replaces)
        except DroppedError as error:
            outcome.dropped.append(Dropped(text=shorten(finding.text, 200), reason=str(error)))
    outcome.findings |= {saved[each.text].id: saved[each.text] for each in findings if each.text in saved}
    for id in (id for found in saved.values() if found.state == SAVED for id in found.replaces):
        outcome.findings.pop(id, None)


def save_rewrite(session: Session, job: Job, finding: ReaderFinding, old: Entry, outcome: Outcome) -> None:
    """A new wording for a memory, in the light of today's code. All else about the memory stays as it is."""
    try:
        given = checked(replace(finding, scope="project", when=(), enforce=()), job)
        with session.writing() as plan:
            found = _rewrite(session, plan, given, old)
        outcome.findings[found.id] = found
    except DroppedError as error:
        outcome.dropped.append(Dropped(id=old.record.id, text=shorten(finding.text, 200), reason=str(error)))


def _rewrite(session: Session, plan: Plan, given: Checked, old: Entry) -> KeptFinding:
    record, origin, text = old.record, given.provenance, given.request.text
    title = given.request.title if record.title else ""
    if origin.wording == provenance.wording_of(record.text):
        raise DroppedError(ON_RECORD)
    if proposals.was_rejected(session.journal, text):
        raise DroppedError(REJECTED)
    baseline = anchoring.baseline_now(session)
    evidence = checking.pinned(session, given.request.evidence, origin, baseline)
    evidence = evidence or anchoring.afresh(session, record).evidence
    if reason := origin.waits_because or _why_it_waits(session, (old,)):
        request = Request(id=record.id, text=text, title=title, evidence=evidence or (NONE,) * bool(record.evidence))
        id = propose(session, plan, request, ORIGIN, plan.redacted, baseline=baseline).id
    else:
        id = id_from(f"{origin.job} {record.id} {origin.wording}")
        new = replace(
            record, id=id, text=text, title=title or record.title, evidence=evidence, anchors=(), supersedes=()
        )
        new = replace(new, source=origin.origin, date_captured=plan.now, updated_at=plan.now)
        saving.save(session, plan, Request(text=text), Write(old.tree, new, None, (old,), (), False), ())
    provenance.note(plan, session.project_id, id, replace(origin, waits_because=reason))
    return KeptFinding(
        id=id,
        state=WAITING if reason else SAVED,
        reason=reason,
        text=text,
        type=record.type,
        evidence=citations.places(evidence),
        quote=origin.quote,
        origin=origin.origin,
        replaces=(record.id,),
        warning=injection.warning(text),
    )


def is_the_readers(session: Session, entry: Entry) -> bool:
    """Whether the reader may change a memory unasked: no person has written, changed or approved it."""
    record = entry.record
    if entry.tree.shared or record.enforce or session.settings["reader.review"]:
        return False
    return provenance.of(session.journal, record) is not None


def _save(session: Session, plan: Plan, job: Job, finding: Checked, replaces: tuple[str, ...]) -> KeptFinding:
    request, origin = finding.request, finding.provenance
    project = session.project_id
    _require_new(session, project, finding)
    baseline = checking.baseline_of(session, origin)
    request = replace(request, evidence=checking.pinned(session, request.evidence, origin, baseline))
    tree, record = place(session, request, plan.now)
    record = replace(record, id=id_from(f"{job.id} {origin.wording}"), unreviewed=True)
    named = _named(session, job, record, replaces)
    nearby = neighbours.neighbours(session, record, {entry.record.id for entry in named})
    replaced = (*named, *_outdated(nearby, has_named=bool(named)))
    for earlier in filter(None, (provenance.of(session.journal, entry.record) for entry in replaced)):
        if earlier.at > origin.at:
            raise DroppedError(OVERRULED)
    reason = origin.waits_because or _why_it_waits(session, replaced)
    if reason:
        request = replace(request, source=origin.for_others, supersedes=tuple(entry.record.id for entry in replaced))
        id = propose(session, plan, request, ORIGIN, plan.redacted, baseline=baseline).id
    else:
        rest = [each for each in nearby if each.entry not in replaced and not _is_from(session, job, each.entry)]
        id = saving.save(session, plan, request, Write(tree, record, None, replaced, (), False), rest).id
        if baseline:
            baselines.note(plan, id, record.text, baseline)
        if not record.when:  # it has been asked for cues, and had none
            local_cues.BUCKET.put(plan, id, local_cues.LocalCues(local_cues.version_of(record)))
    provenance.note(plan, project, id, replace(origin, waits_because=reason))
    return KeptFinding(
        id=id,
        state=WAITING if reason else SAVED,
        reason=reason,
        title=record.title,
        text=record.text,
        type=record.type,
        when=record.when,
        evidence=citations.places(record.evidence),
        quote=origin.quote,
        origin=origin.origin,
        replaces=tuple(entry.record.id for entry in replaced),
        project=session.project.name if session.project and record.project else "",
        warning=injection.warning(f"{request.title}\n{request.text}"),
    )


def _is_from(session: Session, job: Job, entry: Entry) -> bool:
    """The reader means all findings of one answer to hold, so no guess of ours sets two of them against each other."""
    origin = provenance.of(session.journal, entry.record)
    return origin is not None and origin.job == job.id


def _require_new(session: Session, project: str, finding: Checked) -> None:
    if proposals.was_rejected(session.journal, finding.request.text):
        raise DroppedError(REJECTED)
    for id in provenance.found_before(session.journal, project, finding.provenance):
        entry, earlier = (
            session.catalog.get(session.view().with_retired(), id),
            provenance.BUCKET.get(session.journal, id),
        )
        is_the_same = earlier is not None and earlier.wording == finding.provenance.wording
        if entry and entry.record.superseded_by:  # a decision may come back, but not from the same words
            if is_the_same and earlier and earlier.at >= finding.provenance.at:
                raise DroppedError(OVERRULED)
        elif not (proposals.get(session.journal, id) or (entry and not entry.record.archived)):
            raise DroppedError(REJECTED)
        elif is_the_same:
            raise DroppedError(ON_RECORD)


def _named(session: Session, job: Job, record: Record, replaces: tuple[str, ...]) -> tuple[Entry, ...]:
    """What a finding says that it replaces, of the memories that the job showed, and any memory with its title."""
    view = session.view().only_here()
    shown = session.catalog.with_ids(view, [id for id in replaces if id in job.versions])
    titled = session.catalog.titled(view, record.title) if record.title else ()
    named = {
        entry.record.id: entry for entry in (*shown, *(each for each in titled if each.record.type == record.type))
    }
    if any(provenance.wording_of(entry.record.text) == provenance.wording_of(record.text) for entry in named.values()):
        raise DroppedError(ON_RECORD)
    return tuple(named.values())


def _outdated(nearby: list[Neighbour], *, has_named: bool) -> tuple[Entry, ...]:
    """The neighbours that it conflicts with. Raises DroppedError if it only repeats one."""
    if neighbours.listed(nearby, "duplicate") and not has_named:
        raise DroppedError(ON_RECORD)
    return tuple(each.entry for each in nearby if each.verdict.kind == "conflict")


def _why_it_waits(session: Session, replaced: tuple[Entry, ...]) -> str:
    if session.settings["reader.review"]:
        return "`reader.review` is on"
    return (
        ""
        if all(is_the_readers(session, entry) for entry in replaced)
        else "it changes what a person wrote or approved"
    )
