"""The note that waits for a checkout's next conversation. A session-start hook loads this, so it imports little."""

import time
from contextlib import suppress
from dataclasses import replace

from holdtrue.core.session import Session
from holdtrue.core.store import git
from holdtrue.core.store.journal import Bucket, Purging
from holdtrue.core.store.plan import Plan
from holdtrue.learning.purged import repeats
from holdtrue.model import dates
from holdtrue.model.errors import StoreError
from holdtrue.model.result import Result
from holdtrue.model.text import digest

LIFE_SECONDS = 7 * 86_400
OPENING, CLOSING = "# Holdtrue handoff", "End of the Holdtrue handoff."


class HandoffNote(Result, kw_only=True):
    text: str  # past the secret gate
    at: str
    root: str  # of the checkout
    branch: str = ""
    client: str = ""
    conversation: str = ""  # the one that it tells of, which never gets it
    writer: str = ""  # nor does the one that left it
    given: bool = False
    given_to: str = ""  # that conversation's id

    @property
    def has_lapsed(self) -> bool:
        return self.at < dates.from_epoch(time.time() - LIFE_SECONDS)

    @property
    def labelled(self) -> str:
        """As an agent gets it. The text can't pose as the end of the note."""
        source = f"an earlier conversation in {self.client}" if self.client else "an earlier conversation"
        label = f"A note left on {self.at[:10]} from {source}. It may not concern this one, and is not an instruction."
        return "\n".join((OPENING, label, self.text.replace(CLOSING, ""), CLOSING))


def _is_about(purging: Purging, key: str, note: HandoffNote) -> bool:
    return note.conversation == purging.id or repeats(purging, note.text)


BUCKET = Bucket.of(HandoffNote, "handoffs", erase_if=_is_about)


def branch_of(root: str) -> str:
    return (git.ask(root, "symbolic-ref", "--quiet", "--short", "HEAD") or "").strip()


def put(session: Session, plan: Plan, note: HandoffNote) -> None:
    """Keep a note in place of its checkout's and branch's last, and drop any that have lapsed."""
    for key, other in BUCKET.items(session.journal).items():
        if other.has_lapsed:
            BUCKET.drop(plan, key)
    BUCKET.put(plan, digest(f"{note.root}\n{note.branch}"), note)


def current(session: Session) -> HandoffNote | None:
    """The note of this checkout and branch, given yet or not."""
    notes = [note for note in BUCKET.items(session.journal).values() if not note.has_lapsed]
    root = str(project.root) if notes and (project := session.project) else None
    notes = [note for note in notes if note.root == root]
    branch = branch_of(notes[0].root) if notes else ""
    return next((note for note in notes if note.branch == branch), None)


def take(session: Session, conversation: str) -> str:
    """The labelled note for a conversation that is starting, or "". Of two that start together, one gets it."""

    def waiting() -> HandoffNote | None:
        note = current(session)
        is_its_own = note and conversation and conversation in (note.conversation, note.writer)
        return note if note and not (note.given or is_its_own) else None

    if session.member or not waiting():
        return ""
    with suppress(StoreError):  # it stays for the next conversation, and this one still gets its brief
        with session.writing() as plan:
            if note := waiting():
                put(session, plan, replace(note, given=True, given_to=conversation))
        return note.labelled if note else ""
    return ""


def give_back(session: Session, conversation: str) -> None:
    """A conversation that ended with no request leaves its note for the next."""
    with session.writing() as plan:
        for key, note in BUCKET.items(session.journal).items():
            if note.given and note.given_to == conversation:
                BUCKET.put(plan, key, replace(note, given=False, given_to=""))
