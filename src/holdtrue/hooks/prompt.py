"""When the user sends a prompt: the memories that bear on what it asks for."""

from __future__ import annotations

from holdtrue.guard.output import ends
from holdtrue.hooks import reminding
from holdtrue.reminders.moment import PROMPT, Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.hooks.clients.base import Reply
    from holdtrue.hooks.event import Event

_READ_AT_EACH_END = 4_000  # characters


def answer(event: Event) -> Reply | None:
    event.conversation.note_compactions(event.client.compactions(event))
    # Headless, Gemini puts the brief in front of the prompt. Claude Code sends its own notices as prompts.
    prompt = event.text("prompt").rpartition("</hook_context>")[2].strip()
    if not prompt or prompt.startswith("<task-notification>"):
        return None
    return reminding.reply(event, "prompt", [Moment(PROMPT, ends(prompt, _READ_AT_EACH_END))])
