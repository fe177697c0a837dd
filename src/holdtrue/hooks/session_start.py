"""At the start of a conversation or a sub-agent, and after compaction: the brief, and any handoff."""

from holdtrue.hooks import conversation
from holdtrue.hooks.clients.base import Reply
from holdtrue.hooks.event import Event
from holdtrue.learning import handoff_note
from holdtrue.recall.brief import for_hook
from holdtrue.reminders.instruction_files import InstructionFiles


def answer(event: Event) -> Reply | None:
    if event.text("source") in ("compact", "clear"):  # the reminders went with the old context
        event.conversation.clear()
    conversation.drop_old(event.home)
    with event.open() as session:
        if not session.settings["active"]:
            return None
        result, whole = for_hook(session, InstructionFiles(**event.instructions()).say)
        note = handoff_note.take(session, event.session_id) if _is_a_new_conversation(event) else ""
    event.conversation.note_brief(whole)
    text = f"{note}\n\n{result.brief}" if note else result.brief  # first, since a text too long loses its end
    return event.deliver("brief", "session-start", text, result.ids, cut=result.left_out > 0)


def _is_a_new_conversation(event: Event) -> bool:
    is_delegated = event.name == "SubagentStart" or event.text("agent_id")
    return not is_delegated and event.text("source") not in ("compact", "resume")
