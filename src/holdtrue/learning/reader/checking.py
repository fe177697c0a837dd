"""Checking a finding against the job's material and the code. Nothing in an answer is taken on trust."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from holdtrue.checks import anchoring, evidence, paths
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.marking import open_cache
from holdtrue.core.session import Session
from holdtrue.core.store import provenance
from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.provenance import Provenance
from holdtrue.english import injection
from holdtrue.english.lasting.words import OF_THE_PERSON
from holdtrue.english.memory_types import guess_type
from holdtrue.guard.output import plain_words
from holdtrue.learning.reader.answer import ReaderFinding
from holdtrue.learning.reader.job import (
    AGENT,
    COMMIT,
    MISQUOTED,
    OUTPUT,
    PASTE,
    USER,
    Job,
    Passage,
    quoted_passage,
    rendered,
)
from holdtrue.model import citations, cues, dates
from holdtrue.model.citations import Citation
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPE_ALIASES, TYPES
from holdtrue.model.text import one_line, shorten
from holdtrue.writing.request import Request

_LONGEST_TEXT, _LONGEST_QUOTE, _LONGEST_TITLE, _LONGEST_CUE, _MOST_CUES = 3_000, 600, 120, 200, 6
_RUN_OF_WORDS, _MOSTLY = 4, 0.5

_MOST_CITATIONS, _FEW_LINES = 3, 20
_UNTIL_COMMITTED = timedelta(days=1)  # the code that a conversation wrote is taken to be committed by then
_HUNK = re.compile(r"^\+\+\+ b/([^\t\n]+)|^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.M)


class DroppedError(Exception):
    """The reason why a finding is not kept."""


def checked(finding: ReaderFinding, job: Job) -> tuple[Request, Provenance]:
    """Raises DroppedError."""
    if not finding.text or len(finding.text) > _LONGEST_TEXT:
        raise DroppedError(f"its text is empty, or over {_LONGEST_TEXT:,} characters")
    if not (passage := quoted_passage(finding.quote, job.passages)):
        raise DroppedError(MISQUOTED)
    request = _request(finding, job)
    origin = Provenance(
        quote=shorten(one_line(finding.quote), _LONGEST_QUOTE),
        speaker=passage.speaker,
        at=passage.at,
        client=passage.client,
        source=passage.source,
        job=job.id,
        wording=provenance.wording_of(request.text),
        waits_because=_why_it_waits(request, passage.speaker, job),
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
        raise DroppedError(f"it is malformed ({error.code})") from None


def _why_it_waits(request: Request, speaker: str, job: Job) -> str:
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


def baseline_of(session: Session, origin: Provenance) -> Baseline | None:
    if origin.speaker == COMMIT:
        return Baseline(commit=origin.source, predates_anchors=True)
    until = dates.stamp(datetime.fromisoformat(origin.at) + _UNTIL_COMMITTED)
    return Baseline(at=until, predates_anchors=True) if until < dates.now() else anchoring.baseline_now(session)


def pinned(session: Session, given: tuple[str, ...], origin: Provenance, baseline: Baseline | None) -> tuple[str, ...]:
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
