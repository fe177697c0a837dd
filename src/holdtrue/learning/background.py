"""What follows a conversation, in a process of its own: the reader reads it, or else word rules capture from it."""

import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from holdtrue.core.session import Session
from holdtrue.core.store.lock import BusyError
from holdtrue.guard import failures
from holdtrue.learning import capture, keeping, transcripts, unread
from holdtrue.learning.reader import backlog, books
from holdtrue.learning.reader.readers import Reader
from holdtrue.learning.reader.work import Work
from holdtrue.learning.transcripts import Transcript
from holdtrue.learning.unread import UnreadNote


def catch_up(session: Session) -> None:
    """Another process that is at it already looks again when it has finished, so this one can leave at once."""
    home, work = str(session.home), Work(in_background=True)
    tried: set[tuple[str, str]] = set()

    def new() -> list[UnreadNote]:
        return [note for note in unread.notes(home) if note.is_due and (note.transcript, note.stamp()) not in tried]

    with suppress(BusyError):
        while new():
            with work.alone(session):
                by_folder: dict[str, list[UnreadNote]] = {}
                for note in new():
                    tried.add((note.transcript, note.stamp()))
                    by_folder.setdefault(note.folder, []).append(note)
                for folder, notes in by_folder.items():
                    try:
                        _deal_with(session.around(folder), work, notes)
                    except Exception as error:  # noqa: BLE001 (one project's trouble must not hold up the others)
                        failures.record(home, f"{notes[0].agent} session-end", error)


def _deal_with(session: Session, work: Work, notes: Sequence[UnreadNote]) -> None:
    home, reader, to_read = str(session.home), Reader.of(session), []
    for note in notes:
        stamp = note.stamp()
        transcript = transcripts.named_by_a_hook(session, Path(note.transcript)) if session.settings["active"] else None
        if transcript and session.project and reader.runs and reader.recipient(transcript.client):
            to_read.append((note, stamp, transcript))
            continue
        if transcript:
            capture.capture_conversation(session, transcript, note.session)
        note.settle(home, stamp)
    if to_read and _read(session, work, [transcript for _, _, transcript in to_read]):
        for note, stamp, _ in to_read:
            note.settle(home, stamp)


def _read(session: Session, work: Work, found: Sequence[Transcript]) -> bool:
    """Whether nothing of them is left for another time. Older conversations and commits are left to `learn`."""
    keeping.note_new(session, found)
    due = work.due(session)
    planned = backlog.to_read(session, found, due, "", books.note_begun(session))
    work.do(session, planned, due)
    is_read = not due.put_off and all(work.answered.issuperset(each.keys) for each in planned if each.conversations)
    if not work.has_stopped:
        work.do(session, backlog.of_memories(session, due), due)
    return is_read


def _main(home: str) -> None:
    try:
        with closing(Session.open(home, actor="hook", surface="hook")) as session:
            catch_up(session)
    except Exception as error:  # noqa: BLE001 (nobody is there to see it but `status`)
        failures.record(home, "session-end", error)


if __name__ == "__main__":
    _main(sys.argv[1])
