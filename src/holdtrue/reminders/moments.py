"""What an agent is reminded of unasked: constraints that its prompt touches, and what is known about a file."""

import os
from collections.abc import Container, Sequence

from holdtrue.checks.memory_checks import marks
from holdtrue.guard.globs import Glob, within
from holdtrue.index import reminders
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry
from holdtrue.index.graph import governing
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import inert, one_line, shorten
from holdtrue.session import Session, operation

OPENING = "# Holdtrue reminder"
CLOSING = "End of the Holdtrue reminder."
_MOST_CONSTRAINTS = 2
_MOST_ABOUT_CODE = 5
_LINE_CHARS = 400
_CAUTIONS = {"unreviewed": "not reviewed by the user", "review_due": "due for review"}


@frozen
class Reminder(Result):
    """`text` is empty when there is nothing to say."""

    text: str = ""
    ids: tuple[str, ...] = ()
    left_out: int = 0


@operation
def guard_reminder(session: Session, prompt: str) -> Reminder:
    """The constraints that a prompt strongly matches."""
    view = session.refresh().only_here()
    ids = reminders.constraining(session.catalog.db, prompt, _keys(view))
    entries = _current(session, view, ids, _MOST_CONSTRAINTS)
    heading = "The request touches what the user has laid down. If the two disagree, say so before you act."
    return _reminder(session, view, heading, entries, _MOST_CONSTRAINTS)


@operation
def code_reminder(session: Session, paths: Sequence[str], *, given: Container[str] = ()) -> Reminder:
    """What is anchored to these files of the project, or governs them, but for the ids already `given`."""
    view = session.refresh().of("memory", "page").only_here()
    root = str(view.project.root) if view.project else session.folder or os.sep
    governors = governing(session.catalog, view)
    ids_by_path = {
        path: [entry.record.id for entry, glob in governors if Glob(glob, root).covers(path)]
        + reminders.about(session.catalog.db, root, path, _keys(view))
        for path in paths
        if within(path, root)
    }
    fresh = dict.fromkeys(id for ids in ids_by_path.values() for id in ids if id not in given)
    entries = _current(session, view, list(fresh), _MOST_ABOUT_CODE + 1)
    files = [path for path, ids in ids_by_path.items() if any(entry.record.id in ids for entry in entries)]
    named = shorten(", ".join(one_line(os.path.relpath(path, root)) for path in files), 200)
    return _reminder(session, view, f"On record about {named}:", entries, _MOST_ABOUT_CODE)


def _keys(view: View) -> tuple[str, ...]:
    return view.project.visible_keys if view.project else ()


def _current(session: Session, view: View, ids: Sequence[str], limit: int) -> list[Entry]:
    """The first of these that are eligible, as their files are now."""
    entries: list[Entry] = []
    for id in ids:
        if len(entries) < limit and (entry := session.find(id, view)):
            entries.append(entry)
    return entries


def _reminder(session: Session, view: View, heading: str, entries: list[Entry], limit: int) -> Reminder:
    if not entries:
        return Reminder()
    shown = entries[:limit]
    checked = marks(session, shown)
    lines = []
    for entry in shown:
        record, mark = entry.record, checked.get(entry.record.id)
        caution = _CAUTIONS.get(view.state(entry), "")
        if mark and (mark.stale_paths or mark.changed):
            caution = "the code has changed since: check it first"
        text = shorten(one_line(f"{record.title}: {record.text}" if record.title else record.text), _LINE_CHARS)
        lines.append(f"- {text} [{record.id}]{f' ({caution})' if caution else ''}")
    text = inert("\n".join([OPENING, heading, *lines, CLOSING]))
    return Reminder(text, tuple(entry.record.id for entry in shown), len(entries) - len(shown))
