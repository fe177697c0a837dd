"""Turning what the person said into proposals. Nothing here saves a memory."""

import os
from collections.abc import Iterable
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from holdtrue.clients.common.events import Event, Typed
from holdtrue.core.index.catalog import claim_key
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import proposals
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import transcripts
from holdtrue.learning.mining.statements import statements
from holdtrue.learning.proposing import why_not_new
from holdtrue.learning.transcripts import Transcript
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import id_from
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import as_list, digest
from holdtrue.writing.remember import propose
from holdtrue.writing.request import Request

BUCKET: Bucket[dict[str, Any]] = Bucket("captures", erase_if=never)  # a capture keeps ids, and no text
# By transcript, digests of the turns already read. It outlives a purged capture.
_SEEN: Bucket[list[str]] = Bucket("captured", erase_if=never)
_LISTED = 20
_TO_APPROVE = "Nothing is saved yet. Show these to the user, who can approve them in `holdtrue review`."
_NOTHING_FOUND = "Nothing new here will still hold next month. To save something anyway, use `remember`."


class Proposed(Result, kw_only=True):
    id: str
    text: str = ""
    type: str = ""
    state: str = "waiting"  # or accepted, or closed
    redacted: tuple[str, ...] = ()
    warning: str = ""


class SkippedStatement(Result):
    text: str
    reason: str


class Captured(Result, kw_only=True):
    capture: str = ""
    proposals: tuple[Proposed, ...] = field(default=(), metadata=ALWAYS)
    skipped: tuple[SkippedStatement, ...] = ()
    redacted: tuple[str, ...] = ()
    next_step: str = ""


class Capture(Result, kw_only=True):
    """Where some proposals came from. It keeps no conversation text."""

    id: str
    at: str = ""
    agent: str = ""
    session: str = ""
    project: str = ""
    proposals: tuple[Proposed, ...] = ()
    redacted: tuple[str, ...] = ()
    purged: dict[str, Any] | None = None


class Captures(Result):
    captures: tuple[Capture, ...] = field(metadata=ALWAYS)  # newest first
    has_more: bool = False


@operation
def propose_memories(
    session: Session,
    text: str | None = None,
    *,
    transcript: Folder | None = None,
    project: Folder | None = None,
    dry_run: bool = False,
) -> Captured:
    """Propose what will last from some `text`, or from what the person typed in a client's `transcript`."""
    if bool(text and text.strip()) == bool(transcript):
        raise HoldtrueError("bad_input", "There must be one thing to read.", "Give either `text` or `transcript`.")
    session = session.at(project)
    if text and not transcript:
        capture = Capture(id=id_from(f"capture {Redactor()(limits.check_text('text', text))}"))
        capture, requests = _heard(session, capture, [text])
        with session.writing(dry_run=dry_run) as plan:
            return _propose(session, plan, capture, requests)
    path = Path(os.path.expanduser(transcript or ""))
    if not transcripts.exists(path):
        cause = f"There is no file {shown(path, 200)}."
        raise HoldtrueError("not_found", cause, "Give the transcript's absolute path.")
    if not (agent := transcripts.agent_of(path)):
        cause = f"{shown(path, 200)} is not a transcript of {', '.join(transcripts.FORMATS)}."
        raise HoldtrueError("bad_transcript", cause, "Give the words as `text` instead.")
    return _from_transcript(session, agent, path, transcripts.events(path, agent), "", dry_run)


@operation
def capture_conversation(session: Session, transcript: Transcript, session_id: str = "") -> Captured:
    """At a conversation's end: propose from the turns not read before."""
    return _from_transcript(session, transcript.client, transcript.path, transcript.events(), session_id, False)


@operation
def captures(session: Session, *, limit: int | None = None) -> Captures:
    """The captures, newest first, each with its proposals and what became of them."""
    if limit is not None and limit < 1:
        raise HoldtrueError("bad_limit", f"The limit is {limit}.", "Make it 1 or more, or leave it out.")
    kept = list(BUCKET.items(session.journal).items())[::-1]
    listed = tuple(
        Capture.from_json({**data, "id": id, "proposals": [_fate(session, each) for each in data.get("proposals", ())]})
        for id, data in kept[: limit or _LISTED]
    )
    return Captures(listed, has_more=len(listed) < len(kept))


def _from_transcript(
    session: Session, agent: str, path: Path, events: Iterable[Event], session_id: str, dry_run: bool
) -> Captured:
    """The slow part runs before the lock is taken. What another process proposes meanwhile is found waiting."""
    capture = Capture(id=id_from(f"capture {os.path.realpath(path)}"), agent=agent, session=Redactor()(session_id))
    typed = (event.text for event in events if isinstance(event, Typed))
    turns = {digest(Redactor()(turn))[:12]: turn for turn in typed}
    seen = set(_SEEN.get(session.journal, capture.id) or ())
    capture, requests = _heard(session, capture, [turn for key, turn in turns.items() if key not in seen])
    with session.writing(dry_run=dry_run) as plan:
        if turns.keys() - seen:
            _SEEN.put(plan, capture.id, sorted(seen.union(turns)))
        return _propose(session, plan, capture, requests)


def _heard(session: Session, capture: Capture, turns: Iterable[str]) -> tuple[Capture, list[Request]]:
    """What will last from these turns, past the secret gate, and the capture with the kinds that the gate removed."""
    redactor = Redactor()
    requests = [
        Request.checked(
            statement.text,
            type=statement.type,
            scope="project" if statement.about_the_project and session.project else "",
            source=f"said in {capture.agent}" if capture.agent else "",
        )
        for turn in turns
        for statement in statements(redactor(turn))
    ]
    return replace(capture, redacted=redactor.kinds), requests


def _propose(session: Session, plan: Plan, capture: Capture, requests: Iterable[Request]) -> Captured:
    waiting = {claim_key(proposal.text) for proposal in proposals.waiting(session.journal) if _here(session, proposal)}
    made, skipped = [], []
    for request in requests:
        if reason := "already proposed" if claim_key(request.text) in waiting else why_not_new(session, request.text):
            skipped.append(SkippedStatement(request.text, reason))
            continue
        waiting.add(claim_key(request.text))
        kinds = tuple(kind for kind in capture.redacted if f":{kind}]" in request.text)
        reply = propose(session, plan, request, "capture", kinds, capture=capture.id)
        made.append(Proposed(id=reply.id, text=request.text, type=request.type, redacted=kinds, warning=reply.warning))
    if made:
        _keep(session, plan, replace(capture, proposals=tuple(made)))
    return Captured(
        capture=capture.id if made else "",
        proposals=tuple(made),
        skipped=tuple(dict.fromkeys(skipped)),
        redacted=capture.redacted,
        next_step=_TO_APPROVE if made else _NOTHING_FOUND,
    )


def _here(session: Session, proposal: proposals.Proposal) -> bool:
    """Whether approving this proposal would cover the current project."""
    everywhere = proposal.request.get("type") == "preference" and proposal.request.get("scope") != "project"
    return everywhere or not proposal.label or bool(session.project and session.project.owns(proposal.label))


def _keep(session: Session, plan: Plan, capture: Capture) -> None:
    """A conversation that is resumed adds to its capture. The statements themselves are kept in the proposals."""
    earlier = BUCKET.get(session.journal, capture.id) or {}
    now = replace(capture, at=plan.now, project=session.project.name if session.project else "").to_json()
    now["proposals"] = as_list([*earlier.get("proposals", ()), *(proposal.id for proposal in capture.proposals)])
    now["redacted"] = as_list([*earlier.get("redacted", ()), *capture.redacted])
    BUCKET.put(plan, capture.id, {**earlier, **now})
    plan.log("captured", capture.id)


def _fate(session: Session, id: str) -> Proposed:
    if proposal := proposals.get(session.journal, id):
        type = proposal.request.get("type", "")
        return Proposed(id=id, text=proposal.text, type=type, redacted=proposal.redacted, warning=proposal.warning)
    if entry := session.catalog.get(session.view().with_retired(), id):
        return Proposed(id=id, text=entry.record.text, type=entry.record.type, state="accepted")
    return Proposed(id=id, state="closed")
