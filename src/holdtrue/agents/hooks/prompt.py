"""When the user sends a prompt: the memories that bear on what it asks for."""

from holdtrue.agents.hooks import reminding
from holdtrue.agents.hooks.call import HookCall
from holdtrue.agents.hooks.told import HAD_A_PROMPT, LOADED
from holdtrue.clients.common.hook import Reply
from holdtrue.guard.output import ends
from holdtrue.model.client_tags import without_tags
from holdtrue.retrieval.reminders.moment import PROMPT, Moment

_HAD_A_REQUEST = "had a request"  # a mark like HAD_A_PROMPT, for one that was more than a greeting
_READ_AT_EACH_END = 4_000  # characters
_NOTICES = ("[SYSTEM NOTIFICATION", "[Request interrupted", "This session is being continued", "Stop hook feedback")
_SHORTEST_REQUEST = 20  # bytes; less is a greeting


def prompt(hook: HookCall) -> Reply | None:
    hook.told.note_compactions(hook.client.compactions(hook))
    # Clients send their own notices as prompts, and wrap the user's words in more. Gemini puts the brief first.
    words = without_tags(hook.text("prompt").rpartition("</hook_context>")[2]).strip()
    if not words or words.startswith(_NOTICES):
        return None
    hook.told.claim(HAD_A_PROMPT)
    follows_up = _HAD_A_REQUEST in hook.told
    if len(words.encode(errors="replace")) >= _SHORTEST_REQUEST:
        hook.told.claim(_HAD_A_REQUEST)
    moment = Moment(PROMPT, ends(words, _READ_AT_EACH_END), follows_up=follows_up, loaded=hook.told.listed(LOADED))
    return reminding.reply(hook, [moment])
