"""At the start of a conversation or a sub-agent, and after compaction: the brief, and any handoff."""

from __future__ import annotations

import os
from contextlib import suppress

from holdtrue.agents.hooks import channel, conversation, session_end
from holdtrue.learning import unread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from holdtrue.agents.hooks.event import Event
    from holdtrue.clients.common.hook import Reply


def answer(event: Event) -> Reply | None:
    if event.text("source") in ("compact", "clear"):  # the reminders went with the old context
        event.conversation.clear()
    conversation.drop_old(event.home)
    if not (brief := _brief(event))["brief"]:
        return None
    note = _handoff(event) if brief["has_a_handoff"] and _is_a_new_conversation(event) else ""
    event.conversation.note_brief(brief["whole"])
    if not _is_delegated(event):
        _catch_up(event)
    text = f"{note}\n\n{brief['brief']}" if note else brief["brief"]  # first, since a text too long loses its end
    return event.deliver(
        "brief", "session-start", text, brief["ids"], cut=brief["left_out"] > 0, titles=brief["titles"]
    )


def _brief(event: Event) -> dict[str, Any]:
    """From a running server, which spares loading the store, unless this environment trusts more than a server's."""
    request = {
        "folder": event.places.folder,
        "conversation": event.conversation.name,
        "instructions": event.instructions(),
    }
    if not os.environ.get("HOLDTRUE_TRUST") and (brief := channel.ask(event.home, request)):
        return brief
    from holdtrue.agents.hooks import answering

    with event.open() as session:
        return answering.answer(session, request)


def _handoff(event: Event) -> str:
    from holdtrue.learning import handoff_note

    with event.open() as session:
        if note := handoff_note.take(session, event.session_id):
            event.conversation.claim(conversation.GOT_THE_HANDOFF)
        return note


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
