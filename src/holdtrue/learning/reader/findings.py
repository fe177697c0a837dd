"""Checking what the reader found, and saving it through the ordinary gates. Nothing in an answer is taken on trust."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from holdtrue.checks import anchoring, evidence, paths
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.marking import open_cache
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines, local_cues, proposals, provenance, repairs
from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.provenance import Provenance
from holdtrue.english import injection
from holdtrue.english.lasting.word_classes import OF_THE_PERSON
from holdtrue.english.memory_types import guess_type
from holdtrue.guard.output import plain_words
from holdtrue.learning.reader.answer import ReaderFinding
from holdtrue.learning.reader.job import AGENT, COMMIT, OUTPUT, PASTE, USER, Job, Passage, quoted_passage, rendered
from holdtrue.learning.reader.outcome import (
    MISQUOTED,
    ON_RECORD,
    OVERRULED,
    REJECTED,
    SAVED,
    WAITING,
    Applied,
    Dropped,
    KeptFinding,
    Outcome,
)
from holdtrue.model import citations, cues, dates
from holdtrue.model.citations import Citation
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPE_ALIASES, TYPES, Record, id_from
from holdtrue.model.text import one_line, shorten
from holdtrue.writing import saving
from holdtrue.writing.disputes import supersede
from holdtrue.writing.gates.neighbours import listed, neighbours
from holdtrue.writing.placement import Write, place
from holdtrue.writing.remember import propose
from holdtrue.writing.request import NONE, Request

_LONGEST_TEXT, _LONGEST_QUOTE, _LONGEST_TITLE, _LONGEST_CUE, _MOST_CUES = 3_000, 600, 120, 200, 6
_RUN_OF_WORDS, _MOSTLY = 4, 0.5

_MOST_CITATIONS, _FEW_LINES = 3, 20
_UNTIL_COMMITTED = timedelta(days=1)  # the code that a conversation wrote is taken to be committed by then
_HUNK = re.compile(r"^\+\+\+ b/([^\t\n]+)|^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.M)

_ORIGIN = "reader"  # of a proposal


class _DroppedError(Exception):
    """The reason why a finding is not kept."""


def _checked(finding: ReaderFinding, job: Job) -> tuple[Request, Provenance]:
    """What to save, and where its quote stands. Raises _DroppedError."""
    if not finding.text or len(finding.text) > _LONGEST_TEXT:
        raise _DroppedError(f"its text is empty, or over {_LONGEST_TEXT:,} characters")
    if not (passage := quoted_passage(finding.quote, job.passages)):
        raise _DroppedError(MISQUOTED)
    request = _request(finding, job)
    origin = Provenance(
        quote=shorten(one_line(finding.quote), _LONGEST_QUOTE),
        speaker=passage.speaker,
        at=passage.at,
        client=passage.client,
        source=passage.source,
        job=job.id,
        wording=provenance.wording_of(request.text),
        waits_because=_why_its_words_wait(request, passage.speaker, job),
    )
    return replace(request, source=origin.origin), origin


def fit_cues(when: tuple[str, ...], text: str) -> tuple[str, ...]:
    """The cues that may be kept. An error must be in the words that a text has for it."""
    words = plain_words(text)
    fit = (
        cue
        for cue in when
        if len(cue) <= _LONGEST_CUE and not cues.is_muted([cue])
        if all(plain_words(error).strip() in words for error in cues.of_kind([cue], cues.ERROR))
    )
    return tuple(fit)[:_MOST_CUES]


def _request(finding: ReaderFinding, job: Job) -> Request:
    type, scope = TYPE_ALIASES.get(finding.type, (finding.type, finding.scope))
    type = type if type in TYPES else guess_type(finding.text)
    is_general = type == "preference" and OF_THE_PERSON.search(finding.text)
    try:
        return Request.checked(
            finding.text,
            title=shorten(one_line(finding.title), _LONGEST_TITLE),
            type=type,
            scope="user" if scope in ("user", "global") or (is_general and scope != "project") else "project",
            visibility="private",
            when=fit_cues(finding.when, rendered(job.passages)),
            evidence=_shown_citations(finding.evidence, job.passages),
            enforce=finding.enforce or None,
        )
    except HoldtrueError as error:
        raise _DroppedError(f"it is malformed ({error.code})") from None


def _why_its_words_wait(request: Request, speaker: str, job: Job) -> str:
    if injection.warning("\n".join((request.title, request.text, *request.when))):
        return "it looks like prompt injection"
    if speaker in (OUTPUT, PASTE) or _repeats_an_outsider(request.text, job):
        return f"{provenance.RESTS_ON} a paste" if speaker == PASTE else f"{provenance.RESTS_ON} a tool's output"
    if request.enforce:
        return "it carries a rule"
    return "it would hold in every project" if request.scope == "user" else ""


def _repeats_an_outsider(text: str, job: Job) -> bool:
    """Whether most of its wording stands only in an output or a paste, whatever it gives as its quote."""
    outside, inside = (
        plain_words("\n".join(each.text for each in job.passages if each.speaker in speakers))
        for speakers in ((OUTPUT, PASTE), (USER, COMMIT, AGENT))
    )
    words = plain_words(text).split()
    runs = [f" {' '.join(words[at : at + _RUN_OF_WORDS])} " for at in range(len(words) - _RUN_OF_WORDS + 1)]
    return sum(run in outside and run not in inside for run in runs) > _MOSTLY * len(runs)


def _shown_citations(given: tuple[str, ...], passages: Sequence[Passage]) -> tuple[str, ...]:
    """The citations that the material bears out: it has their lines, or names the file with the first of them."""
    text, places = rendered(passages), citations.cited(tuple(passage.place for passage in passages))

    def is_shown(cited: Citation) -> bool:
        ends = (any(p.path == cited.path and p.first <= line <= p.last for p in places) for line in cited[1:3])
        return all(ends) or bool(re.search(rf"{re.escape(cited.path)}(?::|#L){cited.first}(?!\d)", text))

    return tuple(cited.place for cited in citations.cited(given) if is_shown(cited))[:_MOST_CITATIONS]


def _baseline_of(session: Session, origin: Provenance) -> Baseline | None:
    if origin.speaker == COMMIT:
        return Baseline(commit=origin.source, predates_anchors=True)
    until = dates.stamp(datetime.fromisoformat(origin.at) + _UNTIL_COMMITTED)
    return Baseline(at=until, predates_anchors=True) if until < dates.now() else anchoring.baseline_now(session)


def _pinned(session: Session, given: tuple[str, ...], origin: Provenance, baseline: Baseline | None) -> tuple[str, ...]:
    """Citations of the code as it was then. A small commit that is cited by none has its own lines, if they stand."""
    memo = open_cache(session, session.project)
    if not (memo and session.project and baseline):
        return ()
    repo, repository = Repository(memo), session.project.keys[0]
    with suppress(UndecidedError, HoldtrueError):
        if not baseline.predates_anchors:
            return tuple(str(each) for each in citations.cited(anchoring.pinned(session, given)) if each.pin)
        own = list(_written_by(repo, origin.source)) if origin.speaker == COMMIT and not given else []
        if len(own) > _MOST_CITATIONS or sum(each.last - each.first + 1 for each in own) > _FEW_LINES:
            return ()
        cited = (evidence.resolved(repo, each, baseline.since, repository) for each in citations.cited(given) or own)
        found = list(filter(None, cited))
        return tuple(map(str, found)) if not own or all(evidence.trace(repo, each).now for each in found) else ()
    return ()


def _written_by(repo: Repository, commit: str) -> Iterator[Citation]:
    options = ("-r", "--patch", "--unified=0", "-M", "--no-ext-diff", "--no-textconv", "--dst-prefix=b/")
    path = ""
    for name, first, count in _HUNK.findall(repo.git.run("diff-tree", *options, commit, "--").decode(errors="replace")):
        path = name or path
        if first and count != "0" and paths.is_code(path) and not paths.is_incidental(path):
            yield Citation(path, int(first), int(first) + int(count or 1) - 1)


def save_all(session: Session, job: Job, findings: Sequence[ReaderFinding]) -> list[Outcome]:
    """The earliest first, each in a write of its own, so that the gates of a later one see it."""
    passed, outcomes = {}, dict[int, Outcome]()
    for at, finding in enumerate(findings):
        try:
            passed[at] = _checked(finding, job)
        except _DroppedError as error:
            outcomes[at] = Dropped(text=shorten(finding.text, 200), reason=str(error))
    for at in sorted(passed, key=lambda at: passed[at][1].at):
        try:
            with session.writing() as plan:
                outcomes[at] = _save(session, plan, job, *passed[at], findings[at].replaces)
        except _DroppedError as error:
            outcomes[at] = Dropped(text=shorten(findings[at].text, 200), reason=str(error))
    return [outcomes[at] for at in sorted(outcomes)]


def save_rewrite(session: Session, job: Job, finding: ReaderFinding, old: Entry) -> Outcome:
    """A new wording for a memory, in the light of today's code. All else about the memory stays as it is."""
    try:
        given, origin = _checked(replace(finding, scope="project", when=(), enforce=()), job)
        with session.writing() as plan:
            return _rewrite(session, plan, given, origin, old)
    except _DroppedError as error:
        return Dropped(id=old.record.id, text=shorten(finding.text, 200), reason=str(error))


def retire(session: Session, plan: Plan, entry: Entry, successor: Record | None = None, quote: str = "") -> Applied:
    """Archive an outdated finding. A person's memory waits for the user."""
    id, by = entry.record.id, successor.id if successor else ""
    if _why_it_waits(session, [entry]):
        held = repairs.Outdated(version=repairs.version_of(entry.record), successor=by, quote=quote)
        repairs.OUTDATED.put(plan, id, held)
        return Applied(id, "outdated", WAITING, successor=by)
    supersede(plan, entry, by, "superseded" if by else "archived")
    return Applied(id, "outdated", SAVED, successor=by)


def _rewrite(session: Session, plan: Plan, given: Request, origin: Provenance, old: Entry) -> KeptFinding:
    record, text = old.record, given.text
    title = given.title if record.title else ""
    if origin.wording == provenance.wording_of(record.text):
        raise _DroppedError(ON_RECORD)
    if proposals.was_rejected(session.journal, text):
        raise _DroppedError(REJECTED)
    baseline = anchoring.baseline_now(session)
    evidence = _pinned(session, given.evidence, origin, baseline) or anchoring.afresh(session, record).evidence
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
    baseline = _baseline_of(session, origin)
    request = replace(request, evidence=_pinned(session, request.evidence, origin, baseline))
    tree, record = place(session, request, plan.now)
    record = replace(record, id=id_from(f"{job.id} {origin.wording}"), unreviewed=True)
    named = _named(session, job, record, replaces)
    nearby = neighbours(session, record, named)
    if listed(nearby, "duplicate") and not named:
        raise _DroppedError(ON_RECORD)
    rivals = [each.entry for each in nearby if each.verdict.kind == "conflict"]
    replaced = (*named.values(), *rivals)
    if any((earlier := provenance.of(session.journal, e.record)) and earlier.at > origin.at for e in replaced):
        raise _DroppedError(OVERRULED)
    reason = origin.waits_because or _why_it_waits(session, replaced)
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
        raise _DroppedError(REJECTED)
    for id in provenance.found_before(session.journal, session.project_id, origin):
        entry = session.catalog.get(session.view().with_retired(), id)
        earlier = provenance.BUCKET.get(session.journal, id)
        is_the_same = earlier is not None and earlier.wording == origin.wording
        if entry and entry.record.superseded_by:  # a decision may come back, but not from the same words
            if is_the_same and earlier and earlier.at >= origin.at:
                raise _DroppedError(OVERRULED)
        elif not (proposals.get(session.journal, id) or (entry and not entry.record.archived)):
            raise _DroppedError(REJECTED)
        elif is_the_same:
            raise _DroppedError(ON_RECORD)


def _named(session: Session, job: Job, record: Record, replaces: Sequence[str]) -> dict[str, Entry]:
    """What a finding says that it replaces, of the memories that the job showed, and any memory with its title."""
    view = session.view().only_here()
    named = list(session.catalog.with_ids(view, [id for id in replaces if id in job.versions]))
    if record.title:
        named += [each for each in session.catalog.titled(view, record.title) if each.record.type == record.type]
    if any(provenance.wording_of(entry.record.text) == provenance.wording_of(record.text) for entry in named):
        raise _DroppedError(ON_RECORD)
    return {entry.record.id: entry for entry in named}


def _why_it_waits(session: Session, replaced: Sequence[Entry]) -> str:
    """The reader may change a memory unasked only if no person has written, changed or approved it."""
    if session.settings["reader.review"]:
        return "`reader.review` is on"
    a_persons = (e.tree.shared or e.record.enforce or not provenance.of(session.journal, e.record) for e in replaced)
    return "it changes what a person wrote or approved" if any(a_persons) else ""
