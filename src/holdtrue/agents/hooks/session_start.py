"""At the start of a conversation or a sub-agent, and after compaction: the brief, and any handoff."""

from contextlib import suppress

from holdtrue.agents.hooks import conversation, session_end
from holdtrue.agents.hooks.event import Event
from holdtrue.clients.common.hook import Reply
from holdtrue.learning import handoff_note, unread
from holdtrue.retrieval.recall.brief import for_hook
from holdtrue.retrieval.reminders.instruction_files import InstructionFiles


def answer(event: Event) -> Reply | None:
    if event.text("source") in ("compact", "clear"):  # the reminders went with the old context
        event.conversation.clear()
    conversation.drop_old(event.home)
    with event.open() as session:
        if not session.settings["active"]:
            return None
        instructions = InstructionFiles(**event.instructions())
        result, whole = for_hook(session, instructions.say)
        event.conversation.note_loaded(instructions.parts_in(session))
        note = handoff_note.take(session, event.session_id) if _is_a_new_conversation(event) else ""
    event.conversation.note_brief(whole)
    if note:
        event.conversation.claim(conversation.GOT_THE_HANDOFF)
    if not _is_delegated(event):
        _catch_up(event)
    text = f"{note}\n\n{result.brief}" if note else result.brief  # first, since a text too long loses its end
    return event.deliver("brief", "session-start", text, result.ids, cut=result.left_out > 0, titles=result.titles)


def _is_a_new_conversation(event: Event) -> bool:
    return not _is_delegated(event) and event.text("source") not in ("compact", "resume")


def _is_delegated(event: Event) -> bool:
    return event.name == "SubagentStart" or bool(event.text("agent_id"))


def _catch_up(event: Event) -> None:
    """Note this conversation, in case its end hook never runs, and deal with any other of which that is so."""
    own = session_end.note_of(event, ended=False)
    with suppress(OSError):  # a home that can't be written still gives its brief
        if any(note.is_due for note in unread.notes(event.home) if not own or note.transcript != own.transcript):
            unread.start_catching_up(event.home)
        if own:
            own.save(event.home)
