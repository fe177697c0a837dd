"""Memories that name the very thing at hand: by a cue, an anchor, a path, or a command that they forbid."""

from __future__ import annotations

import re

from holdtrue.guard.globs import within
from holdtrue.guard.output import plain_words
from holdtrue.guard.verdict import Action, patterns_in
from holdtrue.index import reminders
from holdtrue.model import cues
from holdtrue.reminders.moment import COMMAND, EDIT, FAILURE, FILE, Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from sqlite3 import Connection

_PATH_HINTS = {FILE: (reminders.ANCHOR,), EDIT: (cues.PATH, reminders.ANCHOR, reminders.MENTION)}
_REASONS = {
    cues.PATH: "its `path:` cue covers the file",
    reminders.ANCHOR: "it is anchored to the file, or governs it",
    reminders.MENTION: "it names the file, or a folder or pattern that covers it",
}
# In an error's wording, these differ from one run to the next.
_VARYING = r"\.\.\.|…|\*|<\w+>|\b\d{1,2}\b"


def matches(db: Connection, moment: Moment, projects: Collection[str]) -> dict[str, str]:
    """Why each one matches, by id, the most particular first. An id may be that of a `governs` edge."""
    find = {COMMAND: _by_command, FAILURE: _by_error, EDIT: _by_path, FILE: _by_path}.get(moment.kind)
    found: dict[str, str] = {}
    for id, reason in find(db, moment, projects) if find else ():
        found.setdefault(id, reason)
    return found


def _by_path(db: Connection, moment: Moment, projects: Collection[str]) -> Iterator[tuple[str, str]]:
    for kind in _PATH_HINTS[moment.kind]:
        for path in moment.paths:
            if within(path, moment.folder):
                yield from ((id, _REASONS[kind]) for id in reminders.about(db, kind, moment.folder, path, projects))


def _by_command(db: Connection, moment: Moment, projects: Collection[str]) -> Iterator[tuple[str, str]]:
    calls = Action(moment.folder, moment.command).calls
    for _, id, pattern in reminders.hinted(db, cues.COMMAND, ["", *(call.program for call in calls)], projects):
        if all(any(call.matches(wanted) for call in calls) for wanted in patterns_in(pattern)):
            yield id, f"its cue or its warning names `{pattern}`"


def _by_error(db: Connection, moment: Moment, projects: Collection[str]) -> Iterator[tuple[str, str]]:
    hints = reminders.hinted(db, cues.ERROR, [""], projects)
    output = plain_words(moment.text) if hints else ""
    for _, id, pattern in hints:
        pieces = [words for piece in re.split(_VARYING, pattern) if (words := plain_words(piece)).strip()]
        if pieces and all(piece in output for piece in pieces):
            yield id, f"the output has its cue, {pattern!r}"
