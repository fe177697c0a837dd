"""From a hook's moments to its reply: ask a running server, or else go by words in this process."""

from __future__ import annotations

import os

from holdtrue.agents.hooks import channel
from holdtrue.guard.access import WRITE
from holdtrue.guard.globs import within
from holdtrue.model.home import switched_off
from holdtrue.retrieval.reminders.moment import COMMAND, EDIT, FILE, PROMPT, Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from holdtrue.agents.hooks.event import Event
    from holdtrue.clients.common.hook import Reply
    from holdtrue.guard.verdict import Action

_MOST_FILES = 50


def reply(event: Event, stage: str, moments: list[Moment]) -> Reply | None:
    if not moments or not event.client.takes_context(stage):
        return None
    only_files = all(moment.paths for moment in moments)  # then it is their project that counts
    says_what_it_loads = moments[0].kind == PROMPT or not event.conversation.knows_what_is_loaded()
    request = {
        "moments": [vars(moment) for moment in moments],
        "folder": moments[0].folder if only_files else event.places.folder,
        "conversation": event.conversation.name,
        "instructions": event.instructions() if says_what_it_loads else {},
        "semantic": not switched_off("SEMANTIC"),
    }
    is_first = moments[0].kind == PROMPT and not moments[0].follows_up
    reminder = channel.ask(event.home, request, patiently=is_first) or _by_words(event, moments, request)
    # Tools run side by side, and their hooks with them. The first to claim a memory shows it.
    if not reminder or not [id for id in reminder["ids"] if event.conversation.claim(id)]:
        return None
    kinds = reminder["moments"]
    noted_as = "code" if kinds[0] in (EDIT, FILE) else "guard"
    triggers = dict(zip(reminder["ids"], reminder["triggers"], strict=True))
    return event.deliver(noted_as, stage, reminder["text"], reminder["ids"], moment=", ".join(kinds), triggers=triggers)


def before(event: Event, action: Action) -> list[Moment]:
    """The moments of a call that is about to run: its command, and the files that it will change."""
    command = [Moment(COMMAND, command=action.command, folder=action.folder)] if action.calls else []
    return command + about_files(event, EDIT, (access.path for access in action.accesses if access.kind == WRITE))


def about_files(event: Event, kind: str, paths: Iterable[str]) -> list[Moment]:
    """One moment, for those of the files that lie in the same checkout as the first."""
    files = [path for path in list(dict.fromkeys(paths))[:_MOST_FILES] if not os.path.isdir(path)]
    roots = (checkout.root for path in files for checkout in event.places.holding(path) if within(path, checkout.root))
    root = next(roots, event.places.folder)
    inside = [path for path in files if within(path, root)]
    return [Moment(kind, paths=inside, folder=root)] if inside else []


def _by_words(event: Event, moments: list[Moment], request: dict[str, Any]) -> dict[str, Any] | None:
    if not _may_match(event, moments, request["folder"]):
        return None
    from holdtrue.agents.hooks.answering import answer

    with event.open() as session:
        return answer(session, request)


def _may_match(event: Event, moments: list[Moment], folder: str) -> bool:
    """A look in the index, which spares loading the store when there is nothing to show."""
    from _sqlite3 import DatabaseError

    from holdtrue.core.index import hints
    from holdtrue.retrieval.reminders.matching import matches

    places = event.places
    projects = {key for checkout in places.working_in(folder) for key in places.keys(checkout)}
    try:
        db = hints.open_newest(event.home)
        try:
            return any(match.id not in event.conversation for each in moments for match in matches(db, each, projects))
        finally:
            db.close()
    except (OSError, DatabaseError):  # opening the store makes the index again
        return os.path.isdir(event.home)
