"""After a file was read or edited: what is on record about it, once a session."""

from __future__ import annotations

import os
import sqlite3

from holdtrue.guard.globs import within
from holdtrue.hooks.given import Given
from holdtrue.hooks.tools import action_of
from holdtrue.index import reminders
from holdtrue.model.checkout import Checkout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.hooks.clients.base import Reply
    from holdtrue.hooks.event import Event

_MOST_FILES = 50


def answer(event: Event) -> Reply | None:
    action = action_of(event)
    touched = list(dict.fromkeys(access.path for access in action.accesses)) if action else []
    files = [path for path in touched[:_MOST_FILES] if not os.path.isdir(path)]
    places = (checkout for path in files for checkout in event.places.holding(path) if within(path, checkout.root))
    for checkout in {checkout.root: checkout for checkout in places}.values():
        if reply := _remind(event, checkout, [path for path in files if within(path, checkout.root)]):
            return reply
    return None


def _remind(event: Event, checkout: Checkout, files: list[str]) -> Reply | None:
    given = Given(event)
    try:
        db = reminders.open_newest(event.home)
        keys = event.places.keys(checkout)
        hints = [id for path in files for id in reminders.about(db, checkout.root, path, keys)]
        db.close()
        if all(id in given for id in hints):
            return None
    except (OSError, sqlite3.Error):  # opening the store makes the index again
        hints = []

    from holdtrue.reminders.moments import code_reminder

    with event.open(checkout.root) as session:
        reminder = code_reminder(session, files, given=given)
    # Tools run side by side, and their hooks with them. The first to claim a memory shows it.
    claimed = [id for id in reminder.ids if given.claim(id)]
    for id in [] if reminder.left_out else hints:
        given.claim(id)
    return event.deliver("code", "post-tool", reminder.text, reminder.ids) if claimed else None
