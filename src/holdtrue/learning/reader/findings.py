"""Saving what the reader found: through the ordinary gates, at once or into the inbox."""

import re
from collections.abc import Sequence
from dataclasses import replace

from holdtrue.checks import anchoring
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines, local_cues, proposals, provenance, repairs
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.provenance import Provenance
from holdtrue.english import injection
from holdtrue.learning.reader import checking
from holdtrue.learning.reader.answer import ReaderFinding
from holdtrue.learning.reader.checking import DroppedError
from holdtrue.learning.reader.job import (
    ON_RECORD,
    OVERRULED,
    REJECTED,
    SAVED,
    WAITING,
    Applied,
    Dropped,
    Job,
    KeptFinding,
    Outcome,
)
from holdtrue.model import citations
from holdtrue.model.records import Record, id_from
from holdtrue.model.sentences import assertions
from holdtrue.model.text import shorten
from holdtrue.writing import saving
from holdtrue.writing.disputes import supersede
from holdtrue.writing.gates.neighbours import listed, neighbours
from holdtrue.writing.placement import Write, place
from holdtrue.writing.remember import propose
from holdtrue.writing.request import NONE, Request

_ORIGIN = "reader"  # of a proposal
_JOINS_TWO_FACTS = r",? (?:and|but) "


def save_all(session: Session, job: Job, findings: Sequence[ReaderFinding]) -> list[Outcome]:
    """The earliest first, each in a write of its own, so that the gates of a later one see it."""
    passed, outcomes = {}, dict[int, Outcome]()
    for at, finding in enumerate(findings):
        try:
            passed[at] = checking.checked(finding, job)
        except DroppedError as error:
            outcomes[at] = Dropped(text=shorten(finding.text, 200), reason=str(error))
    for at in sorted(passed, key=lambda at: passed[at][1].at):
        try:
            with session.writing() as plan:
                outcomes[at] = _save(session, plan, job, *passed[at], findings[at].replaces)
        except DroppedError as error:
            outcomes[at] = Dropped(text=shorten(findings[at].text, 200), reason=str(error))
    return [outcomes[at] for at in sorted(outcomes)]


def save_rewrite(session: Session, job: Job, finding: ReaderFinding, old: Entry) -> Outcome:
    """A new wording for a memory, in the light of today's code. All else about the memory stays as it is."""
    try:
        given, origin = checking.checked(replace(finding, scope="project", when=(), enforce=()), job)
        with session.writing() as plan:
            return _rewrite(session, plan, given, origin, old)
    except DroppedError as error:
        return Dropped(id=old.record.id, text=shorten(finding.text, 200), reason=str(error))


def retire(session: Session, plan: Plan, entry: Entry, successor: Record | None = None, quote: str = "") -> Applied:
    """Archive an outdated finding. A person's memory waits for the user, and so does one that may be true in part."""
    id, by = entry.record.id, successor.id if successor else ""
    if _why_it_waits(session, [entry]) or (successor and _has_another_fact(entry.record, successor)):
        held = repairs.Outdated(version=repairs.version_of(entry.record), successor=by, quote=quote)
        repairs.OUTDATED.put(plan, id, held)
        return Applied(id, "outdated", WAITING, successor=by)
    supersede(plan, entry, by, "superseded" if by else "archived")
    return Applied(id, "outdated", SAVED, successor=by)


def _has_another_fact(old: Record, new: Record) -> bool:
    """Whether it says several things, and the new memory has at most half the words of one of them."""
    parts = [set(terms(part)) for sentence in assertions(old.text) for part in re.split(_JOINS_TWO_FACTS, sentence)]
    return len(parts) > 1 and any(2 * len(part.intersection(terms(new.text))) <= len(part) > 1 for part in parts)


def _rewrite(session: Session, plan: Plan, given: Request, origin: Provenance, old: Entry) -> KeptFinding:
    record, text = old.record, given.text
    title = given.title if record.title else ""
    if origin.wording == provenance.wording_of(record.text):
        raise DroppedError(ON_RECORD)
    if proposals.was_rejected(session.journal, text):
        raise DroppedError(REJECTED)
    baseline = anchoring.baseline_now(session)
    evidence = checking.pinned(session, given.evidence, origin, baseline) or anchoring.afresh(session, record).evidence
    new = replace(record, text=text, title=title or record.title, evidence=evidence, anchors=(), supersedes=())
    if reason := origin.waits_because or _why_it_waits(session, [old]):
        request = Request(id=record.id, text=text, title=title, evidence=evidence or (NONE,) * bool(record.evidence))
        id = propose(session, plan, request, _ORIGIN, plan.redacted, baseline=baseline).id
    else:
        id = id_from(f"{origin.job} {record.id} {origin.wording}")
        new = replace(new, id=id, source=origin.origin, date_captured=plan.now, updated_at=plan.now)
        saving.save(session, plan, Request(text=text), Write(old.tree, new, retired=(old,)), ())
    return _noted(session, plan, replace(new, id=id), replace(origin, waits_because=reason), [old])


def _save(
    session: Session, plan: Plan, job: Job, request: Request, origin: Provenance, replaces: Sequence[str]
) -> KeptFinding:
    _require_new(session, request.text, origin)
    baseline = checking.baseline_of(session, origin)
    request = replace(request, evidence=checking.pinned(session, request.evidence, origin, baseline))
    tree, record = place(session, request, plan.now)
    record = replace(record, id=id_from(f"{job.id} {origin.wording}"), unreviewed=True)
    named = _named(session, job, record, replaces)
    nearby = neighbours(session, record, named)
    if listed(nearby, "duplicate") and not named:
        raise DroppedError(ON_RECORD)
    rivals = [each.entry for each in nearby if each.verdict.kind == "conflict"]
    replaced = (*named.values(), *rivals)
    if any((earlier := provenance.of(session.journal, e.record)) and earlier.at > origin.at for e in replaced):
        raise DroppedError(OVERRULED)
    reason = origin.waits_because or _why_it_waits(session, replaced)
    if not reason and any(_has_another_fact(rival.record, record) for rival in rivals):
        reason = "it changes only a part of another finding"
    if reason:
        request = replace(request, source=origin.for_others, supersedes=tuple(entry.record.id for entry in replaced))
        record = replace(record, id=propose(session, plan, request, _ORIGIN, plan.redacted, baseline=baseline).id)
    else:
        rest = [each for each in nearby if each.entry not in replaced and not _is_from(session, job, each.entry)]
        saving.save(session, plan, request, Write(tree, record, retired=replaced), rest)
        if baseline:
            baselines.note(plan, record.id, record.text, baseline)
        if not record.when:  # it has been asked for cues, and had none
            local_cues.BUCKET.put(plan, record.id, local_cues.LocalCues(local_cues.version_of(record)))
    return _noted(session, plan, record, replace(origin, waits_because=reason), replaced)


def _noted(session: Session, plan: Plan, record: Record, origin: Provenance, replaced: Sequence[Entry]) -> KeptFinding:
    """Keep a finding's origin, and say what became of it."""
    provenance.note(plan, session.project_id, record.id, origin)
    return KeptFinding(
        id=record.id,
        state=WAITING if origin.waits_because else SAVED,
        reason=origin.waits_because,
        title=record.title,
        text=record.text,
        type=record.type,
        when=record.when,
        evidence=citations.places(record.evidence),
        quote=origin.quote,
        origin=origin.origin,
        replaces=tuple(entry.record.id for entry in replaced),
        project=session.project.name if session.project and record.project else "",
        warning=injection.warning(f"{record.title}\n{record.text}"),
    )


def _is_from(session: Session, job: Job, entry: Entry) -> bool:
    """The reader means all findings of one answer to hold, so no guess of ours sets two of them against each other."""
    origin = provenance.of(session.journal, entry.record)
    return origin is not None and origin.job == job.id


def _require_new(session: Session, text: str, origin: Provenance) -> None:
    if proposals.was_rejected(session.journal, text):
        raise DroppedError(REJECTED)
    for id in provenance.found_before(session.journal, session.project_id, origin):
        entry = session.catalog.get(session.view().with_retired(), id)
        earlier = provenance.BUCKET.get(session.journal, id)
        is_the_same = earlier is not None and earlier.wording == origin.wording
        if entry and entry.record.superseded_by:  # a decision may come back, but not from the same words
            if is_the_same and earlier and earlier.at >= origin.at:
                raise DroppedError(OVERRULED)
        elif not (proposals.get(session.journal, id) or (entry and not entry.record.archived)):
            raise DroppedError(REJECTED)
        elif is_the_same:
            raise DroppedError(ON_RECORD)


def _named(session: Session, job: Job, record: Record, replaces: Sequence[str]) -> dict[str, Entry]:
    """What a finding says that it replaces, of the memories that the job showed, and any memory with its title."""
    view = session.view().only_here()
    named = list(session.catalog.with_ids(view, [id for id in replaces if id in job.versions]))
    if record.title:
        named += [each for each in session.catalog.titled(view, record.title) if each.record.type == record.type]
    if any(provenance.wording_of(entry.record.text) == provenance.wording_of(record.text) for entry in named):
        raise DroppedError(ON_RECORD)
    return {entry.record.id: entry for entry in named}


def _why_it_waits(session: Session, replaced: Sequence[Entry]) -> str:
    """The reader may change a memory unasked only if no person has written, changed or approved it."""
    if session.settings["reader.review"]:
        return "`reader.review` is on"
    a_persons = (e.tree.shared or e.record.enforce or not provenance.of(session.journal, e.record) for e in replaced)
    return "it changes what a person wrote or approved" if any(a_persons) else ""
