"""The hooks at a conversation's start, at each of its prompts, and at its end."""

import os
from contextlib import suppress

from holdtrue.agents.hooks import channel, reminding
from holdtrue.agents.hooks.call import HookCall
from holdtrue.agents.hooks.told import BRIEFED, LOADED, drop_old
from holdtrue.clients.common.hook import Fields, Reply
from holdtrue.guard.output import ends
from holdtrue.learning import unread
from holdtrue.model.client_tags import without_tags
from holdtrue.retrieval.reminders.moment import PROMPT, Moment

# Marks that are claimed as ids are. Any prompt sets the second, and only one that is more than a greeting the third.
_GOT_THE_HANDOFF, _HAD_A_PROMPT, _HAD_A_REQUEST = "got the handoff", "had a prompt", "had a request"
_READ_AT_EACH_END = 4_000  # characters
_NOTICES = ("[SYSTEM NOTIFICATION", "[Request interrupted", "This session is being continued", "Stop hook feedback")
_SHORTEST_REQUEST = 20  # bytes; less is a greeting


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


def prompt(hook: HookCall) -> Reply | None:
    """The memories that bear on what it asks for."""
    hook.told.note_compactions(hook.client.compactions(hook))
    # Clients send their own notices as prompts, and wrap the user's words in more. Gemini puts the brief first.
    words = without_tags(hook.text("prompt").rpartition("</hook_context>")[2]).strip()
    if not words or words.startswith(_NOTICES):
        return None
    hook.told.claim(_HAD_A_PROMPT)
    follows_up = _HAD_A_REQUEST in hook.told
    if len(words.encode(errors="replace")) >= _SHORTEST_REQUEST:
        hook.told.claim(_HAD_A_REQUEST)
    moment = Moment(PROMPT, ends(words, _READ_AT_EACH_END), follows_up=follows_up, loaded=hook.told.listed(LOADED))
    return reminding.reply(hook, [moment])


def session_end(hook: HookCall) -> None:
    """Have the conversation read, or captured from, by a detached process."""
    note = _unread_note(hook, ended=True)
    if _GOT_THE_HANDOFF in hook.told and _HAD_A_PROMPT not in hook.told:
        _give_back_the_handoff(hook)
    if note and note.stamp():
        note.save(hook.home)
        unread.start_catching_up(hook.home)
    elif note:  # a conversation with no turn has no transcript
        note.settle(hook.home, "")


def _brief(hook: HookCall) -> Fields:
    """From a running server, which spares loading the store, unless this environment trusts more than a server's."""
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
