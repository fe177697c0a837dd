"""The hooks at a conversation's start and at its end."""

import os
from contextlib import suppress

from holdtrue.agents.hooks.call import HookCall
from holdtrue.agents.hooks.told import BRIEFED, HAD_A_PROMPT, drop_old
from holdtrue.clients.common.hook import Fields, Reply
from holdtrue.learning import unread

_GOT_THE_HANDOFF = "got the handoff"  # a mark, which is claimed as an id is


def session_start(hook: HookCall) -> Reply | None:
    """The brief, and any handoff. This also comes for a sub-agent, and after compaction."""
    if hook.text("source") in ("compact", "clear"):  # the reminders went with the old context
        hook.told.clear()
    drop_old(hook.home)
    if not (brief := _brief(hook))["brief"]:
        return None
    is_delegated = hook.name == "SubagentStart" or bool(hook.text("agent_id"))
    is_new = not is_delegated and hook.text("source") not in ("compact", "resume")
    note = _handoff(hook) if brief["has_a_handoff"] and is_new else ""
    hook.told.note(BRIEFED, brief["whole"])
    if not is_delegated:
        _catch_up(hook)
    text = f"{note}\n\n{brief['brief']}" if note else brief["brief"]  # first, since a text too long loses its end
    return hook.deliver("brief", text, brief["ids"], cut=brief["left_out"] > 0, titles=brief["titles"])


def session_end(hook: HookCall) -> None:
    """Have the conversation read, or captured from, by a detached process."""
    note = _unread_note(hook, ended=True)
    if _GOT_THE_HANDOFF in hook.told and HAD_A_PROMPT not in hook.told:
        _give_back_the_handoff(hook)
    if note and note.stamp():
        note.save(hook.home)
        unread.start_catching_up(hook.home)
    elif note:  # a conversation with no turn has no transcript
        note.settle(hook.home, "")


def _brief(hook: HookCall) -> Fields:
    """From a running server, which spares loading the store, unless this environment trusts more than a server's."""
    from holdtrue.agents.hooks import channel

    request = {
        "folder": hook.places.folder,
        "conversation": hook.told.name,
        "instructions": hook.instructions(),
    }
    if not os.environ.get("HOLDTRUE_TRUST") and (brief := channel.ask(hook.home, request)):
        return brief
    from holdtrue.agents.hooks import answering

    with hook.open() as session:
        return answering.answer(session, request)


def _handoff(hook: HookCall) -> str:
    from holdtrue.learning import handoff_note

    with hook.open() as session:
        if note := handoff_note.take(session, hook.session_id):
            hook.told.claim(_GOT_THE_HANDOFF)
        return note


def _catch_up(hook: HookCall) -> None:
    """Note this conversation, in case its end hook never runs, and deal with any other of which that is so."""
    own = _unread_note(hook, ended=False)
    with suppress(OSError):  # a home that can't be written still gives its brief
        if any(note.is_due for note in unread.notes(hook.home) if not own or note.transcript != own.transcript):
            unread.start_catching_up(hook.home)
        if own:
            own.save(hook.home)


def _unread_note(hook: HookCall, *, ended: bool) -> unread.UnreadNote | None:
    transcript = hook.text("transcript_path")
    return unread.UnreadNote(transcript, hook.folder, hook.agent, hook.session_id, ended) if transcript else None


def _give_back_the_handoff(hook: HookCall) -> None:
    from pathlib import Path

    from holdtrue.learning import handoff_note, transcripts

    if not transcripts.has_a_request(Path(hook.text("transcript_path"))):  # the prompt hook may not be connected
        with hook.open() as session:
            handoff_note.give_back(session, hook.session_id)
