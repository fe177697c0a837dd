"""From a hook's moments to its reply: ask a running server, or else go by words in this process."""

import os

from holdtrue.agents.hooks import channel
from holdtrue.agents.hooks.call import HookCall
from holdtrue.clients.common.hook import Fields, Reply
from holdtrue.model.home import switched_off
from holdtrue.retrieval.reminders.moment import EDIT, FILE, PROMPT, Moment


def reply(hook: HookCall, moments: list[Moment]) -> Reply | None:
    if not moments or hook.stage == hook.client.mute_stage:
        return None
    only_files = all(moment.paths for moment in moments)  # then it is their project that counts
    says_what_it_loads = moments[0].kind == PROMPT or not hook.told.knows_what_is_loaded()
    request = {
        "moments": [vars(moment) for moment in moments],
        "folder": moments[0].folder if only_files else hook.places.folder,
        "conversation": hook.told.name,
        "instructions": hook.instructions() if says_what_it_loads else {},
        "semantic": not switched_off("SEMANTIC"),
    }
    is_first = moments[0].kind == PROMPT and not moments[0].follows_up
    reminder = channel.ask(hook.home, request, patiently=is_first) or _by_words(hook, moments, request)
    # Tools run side by side, and their hooks with them. The first to claim a memory shows it.
    if not reminder or not [id for id in reminder["ids"] if hook.told.claim(id)]:
        return None
    kinds = reminder["moments"]
    noted_as = "code" if kinds[0] in (EDIT, FILE) else "guard"
    triggers = dict(zip(reminder["ids"], reminder["triggers"], strict=True))
    return hook.deliver(noted_as, reminder["text"], reminder["ids"], moment=", ".join(kinds), triggers=triggers)


def _by_words(hook: HookCall, moments: list[Moment], request: Fields) -> Fields | None:
    if not _may_match(hook, moments, request["folder"]):
        return None
    from holdtrue.agents.hooks.answering import answer

    with hook.open() as session:
        return answer(session, request)


def _may_match(hook: HookCall, moments: list[Moment], folder: str) -> bool:
    """A look in the index, which spares loading the store when there is nothing to show."""
    from _sqlite3 import DatabaseError

    from holdtrue.core.index import hints
    from holdtrue.retrieval.reminders.matching import matches

    places = hook.places
    projects = {key for checkout in places.working_in(folder) for key in places.keys(checkout)}
    try:
        db = hints.open_newest(hook.home)
        try:
            return any(match.id not in hook.told for each in moments for match in matches(db, each, projects))
        finally:
            db.close()
    except (OSError, DatabaseError):  # opening the store makes the index again
        return os.path.isdir(hook.home)
