"""When the user sends a prompt: the memories that bear on what it asks for."""

from __future__ import annotations

from holdtrue.agents.hooks import reminding
from holdtrue.agents.hooks.conversation import HAD_A_PROMPT, HAD_A_REQUEST
from holdtrue.guard.output import ends
from holdtrue.model.client_tags import without_tags
from holdtrue.retrieval.reminders.moment import PROMPT, Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.agents.hooks.event import Event
    from holdtrue.clients.common.hook import Reply

_READ_AT_EACH_END = 4_000  # characters
_NOTICES = ("[SYSTEM NOTIFICATION", "[Request interrupted", "This session is being continued", "Stop hook feedback")
_SHORTEST_REQUEST = 20  # bytes; less is a greeting


def answer(event: Event) -> Reply | None:
    event.conversation.note_compactions(event.client.compactions(event))
    # Clients send their own notices as prompts, and wrap the user's words in more. Gemini puts the brief first.
    prompt = without_tags(event.text("prompt").rpartition("</hook_context>")[2]).strip()
    if not prompt or prompt.startswith(_NOTICES):
        return None
    event.conversation.claim(HAD_A_PROMPT)
    follows_up = HAD_A_REQUEST in event.conversation
    if len(prompt.encode(errors="replace")) >= _SHORTEST_REQUEST:
        event.conversation.claim(HAD_A_REQUEST)
    moment = Moment(PROMPT, ends(prompt, _READ_AT_EACH_END), follows_up=follows_up, loaded=event.conversation.loaded())
    return reminding.reply(event, "prompt", [moment])
