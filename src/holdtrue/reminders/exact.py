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
# In an error's wording, these differ from one run to the next. An exit status or a signal's number does not.
_VARYING = r"(?i)\.\.\.|…|\*|<\w+>|\b(?<!code )(?<!status )(?<!exit )(?<!signal )(?<!errno )\d{1,2}\b"
_FIRST_UNSPACED = "\u2e80"  # from here on come Chinese, Japanese and Korean, whose words run into each other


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
        if pieces and all(_has(output, piece) for piece in pieces):
            yield id, f"the output has its cue, {pattern!r}"


def _has(output: str, words: str) -> bool:
    """Both are plain words. The last one may be in the plural in the output."""
    if max(words) >= _FIRST_UNSPACED:
        return words.strip() in output
    return words in output or f"{words.rstrip()}s " in output
