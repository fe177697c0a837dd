"""Choosing the memories to show at a moment, and putting them into words."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from typing import TYPE_CHECKING

from holdtrue.core import lookup
from holdtrue.core.index.graph import governing
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session, operation
from holdtrue.core.store import imported
from holdtrue.guard.globs import Glob, within
from holdtrue.model import cues
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.model.text import inert, one_line, shorten
from holdtrue.retrieval.recall.cautions import cautions
from holdtrue.retrieval.reminders.matching import matches
from holdtrue.retrieval.reminders.moment import COMMAND, EDIT, FAILURE, FILE, PROMPT, Match, Moment
from holdtrue.retrieval.reminders.verdicts import is_silenced

if TYPE_CHECKING:
    from holdtrue.core.inference.space import Space

from holdtrue.english.orders import constraints

OPENING = "# Holdtrue reminder"
CLOSING = "End of the Holdtrue reminder."
MOST_MEMORIES = 3
MOST_CHARS = 1_200
_HEADINGS = {
    PROMPT: "On record, and may bear on this request. If the two disagree, say so before you act.",
    COMMAND: "On record about this command:",
    EDIT: "On record about the file that you are changing:",
    FAILURE: "On record, and may explain this failure:",
    FILE: "On record about this file:",
}


class Reminder(Frozen):
    """`text` is empty when there is nothing to say. `moments` are the kinds that it answers."""

    text: str = ""
    ids: tuple[str, ...] = ()
    moments: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()  # one for each id


@operation
def remind(
    session: Session,
    moments: Sequence[Moment],
    *,
    space: Space | None = None,
    shown: Container[str] = (),
    already_read: Callable[[Record], bool] = lambda record: False,
) -> Reminder:
    """The reminder for these moments, without the ids that were `shown`. Without a `space` it goes by words.

    What the agent has `already_read`, in the brief or in an instruction file, is left out at a prompt only.
    """
    chosen: dict[str, tuple[str, Match, Entry]] = {}
    for moment in moments:
        for match, entry in _without_outdated_copies(session, bearing_on(session, moment, space)):
            is_known = entry.record.id in shown or (moment.kind == PROMPT and already_read(entry.record))
            if not is_known and not obstacle(session, entry, match.trigger):
                chosen.setdefault(entry.record.id, (moment.kind, match, entry))
            if len(chosen) == MOST_MEMORIES:
                return _worded(session, list(chosen.values()))
    return _worded(session, list(chosen.values())) if chosen else Reminder()


def _without_outdated_copies(session: Session, found: Iterator[tuple[Match, Entry]]) -> Iterator[tuple[Match, Entry]]:
    """Where an instruction file has changed, and today's words bear on the moment too, the old copy is not needed."""
    current, copies = [], []
    for match, entry in found:
        if imported.changed_source(session.journal, entry.record, session.project):
            copies.append((match, entry))
        else:
            current.append(entry.record)
            yield match, entry
    yield from (copy for copy in copies if not any(imported.is_todays(each, copy[1].record) for each in current))


def bearing_on(session: Session, moment: Moment, space: Space | None) -> Iterator[tuple[Match, Entry]]:
    """The eligible memories that match a moment, the best first, as their files are now."""
    if not (found := matches(session.catalog.db, moment, projects_of(session), space)):
        return
    view, by_id = eligible(session), {match.id: match for match in found}
    paths = [path for path in moment.paths if within(path, moment.folder)]
    for entry, glob in governing(session.catalog, view) if paths else ():
        id = entry.record.id
        if any(map(Glob(glob, moment.folder).covers, paths)) and (current := lookup.find(session, id, view)):
            yield by_id.pop(id, Match(id, FILE, "it governs the file")), current
    yield from ((match, current) for id, match in by_id.items() if (current := lookup.find(session, id, view)))


def obstacle(session: Session, entry: Entry, trigger: str) -> str:
    """Why a memory is not shown even where it matches, or ""."""
    record, wanted = entry.record, session.settings["reminders"]
    if cues.is_muted(record.when):
        return "its cue is `never`"
    if not session.settings["active"]:
        return "the setting `active` is false"
    if wanted == "off":
        return "the setting `reminders` is off"
    if wanted == "constraints" and not any(constraints(record.text, record.enforce)):
        return "the setting `reminders` is `constraints`, and it neither forbids nor demands anything"
    if is_silenced(session.journal, record, trigger):
        return "there it was noise more often than it helped"
    return ""


def eligible(session: Session) -> View:
    return session.view().of("memory", "line", "page", "instruction").only_here()


def projects_of(session: Session) -> Sequence[str]:
    return session.project.visible_keys if session.project else ()


def _worded(session: Session, chosen: list[tuple[str, Match, Entry]]) -> Reminder:
    kinds = tuple(dict.fromkeys(kind for kind, _, _ in chosen))
    entries = [entry for _, _, entry in chosen]
    noted = cautions(session, eligible(session), entries)
    labels = {e.record.id: f" [{e.record.id}]" + (f" ({c})" if (c := noted.get(e.record.id)) else "") for e in entries}
    frame = [OPENING, _HEADINGS[kinds[0]], CLOSING]
    room = MOST_CHARS - len("\n- ".join([*frame, *labels.values()]))
    lines = {}
    for number, record in enumerate(sorted((entry.record for entry in entries), key=lambda record: len(record.text))):
        title = "" if record.text.startswith(record.title) else f"{record.title}: "
        text = inert(one_line(title + record.text[: 2 * MOST_CHARS]))
        text = shorten(text, room // (len(entries) - number))  # what a short one leaves, a long one gets
        lines[record.id] = f"- {text}{labels[record.id]}"
        room -= len(text)
    whole = inert("\n".join([*frame[:2], *map(lines.__getitem__, labels), CLOSING]))
    return Reminder(whole, tuple(labels), kinds, tuple(match.trigger for _, match, _ in chosen))
