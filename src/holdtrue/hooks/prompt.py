"""When the user sends a prompt: a reminder, only if a constraint strongly matches it."""

from __future__ import annotations

import sqlite3

from holdtrue.index import reminders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.hooks.clients.base import Reply
    from holdtrue.hooks.event import Event


def answer(event: Event) -> Reply | None:
    # Headless, Gemini puts the brief in front of the prompt. Claude Code sends its own notices as prompts.
    prompt = event.text("prompt").rpartition("</hook_context>")[2].strip()
    if not prompt or prompt.startswith("<task-notification>") or not event.client.takes_context("prompt"):
        return None
    if not _may_match(event, prompt):
        return None

    from holdtrue.reminders.moments import guard_reminder

    with event.open() as session:
        reminder = guard_reminder(session, prompt)
    return event.deliver("guard", "prompt", reminder.text, reminder.ids) if reminder.text else None


def _may_match(event: Event, prompt: str) -> bool:
    places = event.places
    try:
        db = reminders.open_newest(event.home)
        found = reminders.constraining(db, prompt, places.keys(places.here) if places.here else ())
        db.close()
    except (OSError, sqlite3.Error):  # opening the store makes the index again
        return True
    return bool(found)
