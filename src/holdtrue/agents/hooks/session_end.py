"""At the end of a conversation: have it read, or captured from, by a detached process."""

from holdtrue.agents.hooks.conversation import GOT_THE_HANDOFF, HAD_A_PROMPT
from holdtrue.agents.hooks.event import Event
from holdtrue.learning import unread


def answer(event: Event) -> None:
    note = note_of(event, ended=True)
    if GOT_THE_HANDOFF in event.conversation and HAD_A_PROMPT not in event.conversation:
        _give_back_the_handoff(event)
    if note and note.stamp():
        note.save(event.home)
        unread.start_catching_up(event.home)
    elif note:  # a conversation with no turn has no transcript
        note.settle(event.home, "")


def note_of(event: Event, *, ended: bool) -> unread.UnreadNote | None:
    transcript = event.text("transcript_path")
    return unread.UnreadNote(transcript, event.folder, event.agent, event.session_id, ended) if transcript else None


def _give_back_the_handoff(event: Event) -> None:
    from pathlib import Path

    from holdtrue.learning import handoff_note, transcripts

    if not transcripts.has_a_request(Path(event.text("transcript_path"))):  # the prompt hook may not be connected
        with event.open() as session:
            handoff_note.give_back(session, event.session_id)
