"""Noting where a conversation stands, for the next one in any client."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from holdtrue.clients.common.events import Chosen, Event, Ran, Replied, Touched, Typed
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import handoff_note, transcripts, typed
from holdtrue.learning.handoff_note import LIFE_SECONDS, HandoffNote
from holdtrue.learning.mining import commands
from holdtrue.learning.mining.commands import Command, error_line
from holdtrue.learning.transcripts import Transcript
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Result
from holdtrue.model.text import one_line, shorten

LONGEST = 2_000  # characters
# The room of each part of a note that we write. With its label, the whole stays within LONGEST.
_FOR_A_REQUEST, _LATEST_REQUESTS, _FOR_FILES, _FOR_A_COMMAND, _FOR_THE_ANSWER = 170, 3, 260, 100, 400


class Handoff(Result, kw_only=True):
    text: str
    client: str = ""
    conversation: str = ""
    branch: str = ""
    lapses: str  # the day
    given: bool = False  # whether a conversation has got it
    redacted: tuple[str, ...] = ()
    dry_run: bool | None = None


@operation
def handoff(
    session: Session,
    text: str | None = None,
    *,
    transcript: Folder | None = None,
    show: bool = False,
    project: Folder | None = None,
    dry_run: bool = False,
    writer: str = "",
) -> Handoff:
    """Leave a note for the next conversation in this checkout and branch: `text`, or where the last one stands.

    `show` gives the note that was left, and changes nothing. `writer` names the conversation that leaves it.
    """
    session = session.at(project)
    if session.member or not session.project:
        raise HoldtrueError("no_project", "A handoff belongs to a checkout.", "Run it inside one, or give `project`.")
    if show and (text or transcript):
        raise HoldtrueError("bad_argument", "`show` only reads the note.", "Leave it out to write a new one.")
    if show:
        if note := handoff_note.current(session):
            return _reply(note)
        raise HoldtrueError("not_found", "No handoff was left on this branch this week.", "Run `holdtrue handoff`.")
    root, redactor = str(session.project.root), Redactor()
    note = HandoffNote(text="", at=dates.now(), root=root, branch=handoff_note.branch_of(root), writer=writer)
    if text and text.strip():
        if len(text := limits.check_text("text", text).strip()) > LONGEST:
            cause = f"The note has {len(text):,} characters, and the limit is {LONGEST:,}."
            raise HoldtrueError("too_large", cause, "Shorten it. What should last belongs in `remember`.")
        note = replace(note, text=redactor(text))
    else:
        last, standing = _last_conversation(session, root, transcript, redactor)
        note = replace(note, text=standing, client=last.client, conversation=last.conversation)
    with session.writing(dry_run=dry_run) as plan:
        handoff_note.put(session, plan, note)
    kinds = tuple(kind for kind in redactor.kinds if f":{kind}]" in note.text)
    return replace(_reply(note), redacted=kinds, dry_run=dry_run or None)


def _reply(note: HandoffNote) -> Handoff:
    lapses = dates.from_epoch(datetime.fromisoformat(note.at).timestamp() + LIFE_SECONDS)[:10]
    return Handoff(
        text=note.text,
        client=note.client,
        conversation=note.conversation,
        branch=note.branch,
        lapses=lapses,
        given=note.given,
    )


def _last_conversation(session: Session, root: str, path: Folder | None, redactor: Redactor) -> tuple[Transcript, str]:
    """The latest in which something was asked: in this checkout if there is one, else in another of the project's."""
    for transcript in sorted(transcripts.find(session, path), key=lambda each: each.checkout(session) != root):
        if not transcript.delegated and (standing := _where_it_stands(transcript.events(), root, redactor)):
            return transcript, standing
    raise HoldtrueError("not_found", "This project has no past conversation.", "Write the note yourself, as `text`.")


def _where_it_stands(events: Iterable[Event], root: str, redactor: Redactor) -> str:
    def brief(text: str, width: int) -> str:
        return shorten(one_line(redactor(text)), width)  # cut afterwards, so that no secret is halved

    requests, files, answer = [], [], ""
    failure, passed_since = None, False
    for event in events:
        match event:
            case Typed() if said := typed.words_of(event.text).strip():
                requests.append(brief(said, _FOR_A_REQUEST))
            case Touched(changed=True, refused=False):
                files.append(event.path.removeprefix(root + os.sep))
            case Chosen():
                requests.append(brief(event.text, _FOR_A_REQUEST))
            case Ran() if (event.status or "|" in event.command) and Command(event.command).has_failed(event):
                failure, passed_since = event, False
            case Ran() if failure and not passed_since:
                passed_since = _passes(event, failure)
            case Replied():
                answer = event.text
    lines = _requests(requests)
    if files:
        lines.append(f"Files changed, latest first: {brief(', '.join(dict.fromkeys(reversed(files))), _FOR_FILES)}")
    if failure:
        outcome = "It passed later." if passed_since else "It has not passed since."
        error = error_line(redactor(failure.output)) or f"exit status {failure.status}"
        lines.append(f"Last failure: `{brief(failure.command, _FOR_A_COMMAND)}`: {error}. {outcome}")
    if answer:
        lines.append(f"Last answer: {brief(answer, _FOR_THE_ANSWER)}")
    return "\n".join(lines) if requests else ""


def _passes(ran: Ran, failure: Ran) -> bool:
    now, failed = Command(ran.command), Command(failure.command)
    if not (now.target and failed.target):
        return ran.status == 0 and ran.command == failure.command
    return now.proves_a_pass(ran) and commands.is_a_retry(failed.target, failure.output, now.target)


def _requests(requests: Sequence[str]) -> list[str]:
    """The first, which set the task, and the latest."""
    between = len(requests) - 1 - _LATEST_REQUESTS
    shown = [requests[0], f"({between:,} more)", *requests[-_LATEST_REQUESTS:]] if between > 0 else requests
    return ["Requests:", *(f"- {request}" for request in shown)]
