"""The memories that match a moment. A hook runs this on every tool call, so it loads no more than it needs."""

from __future__ import annotations

from holdtrue.core.index import hints
from holdtrue.guard import cue_matching, output
from holdtrue.guard.globs import within
from holdtrue.guard.verdict import Action, patterns_in
from holdtrue.model import cues
from holdtrue.retrieval.reminders.moment import COMMAND, EDIT, FAILURE, FILE, PROMPT, Match, Moment, trigger_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from sqlite3 import Connection

    from holdtrue.core.inference.space import Space

_WITHOUT_A_CUE = {
    hints.ANCHOR: "it is anchored to the file, or governs it",
    hints.MENTION: "it names the file, or a folder or pattern that covers it",
}


def matches(db: Connection, moment: Moment, projects: Collection[str], space: Space | None = None) -> list[Match]:
    """One for each memory, the best first. An id may be that of a `governs` edge."""
    if moment.kind == PROMPT:
        from holdtrue.retrieval.reminders import fit

        return fit.matches(db, moment, projects, space)
    find = {COMMAND: _by_command, FAILURE: _by_error, EDIT: _by_path, FILE: _by_path}[moment.kind]
    found: dict[str, Match] = {}
    for match in find(db, moment, projects):
        found.setdefault(match.id, match)
    return list(found.values())


def _by_cue(id: str, cue: str) -> Match:
    return Match(id, trigger_of(cue), f"it has the cue `{cue}`")


def _by_path(db: Connection, moment: Moment, projects: Collection[str]) -> Iterator[Match]:
    """A read brings only what is anchored to the file. It still counts for a `path:` cue that covers the file."""
    for path in (path for path in moment.paths if within(path, moment.folder)):
        cued = hints.about(db, cues.PATH, moment.folder, path, projects)
        if moment.kind == EDIT:
            yield from (_by_cue(id, cue) for id, cue in cued.items())
        for kind in _WITHOUT_A_CUE if moment.kind == EDIT else [hints.ANCHOR]:
            for id in hints.about(db, kind, moment.folder, path, projects):
                yield _by_cue(id, cued[id]) if id in cued else Match(id, FILE, _WITHOUT_A_CUE[kind])


def _by_command(db: Connection, moment: Moment, projects: Collection[str]) -> Iterator[Match]:
    calls = Action(moment.folder, moment.command).calls
    programs = ["", *(call.program for call in cue_matching.with_inner(calls))]
    for _, id, pattern, cue in hints.hinted(db, cues.COMMAND, programs, projects):
        if cue_matching.runs(calls, patterns_in(pattern)):
            yield _by_cue(id, cue) if cue else Match(id, COMMAND, f"it warns of `{pattern}`")


def _by_error(db: Connection, moment: Moment, projects: Collection[str]) -> Iterator[Match]:
    """A cue may stand anywhere in the output. What a memory only quotes must be in the lines that tell the cause."""
    cued = hints.hinted(db, cues.ERROR, [""], projects)
    printed = output.plain_words(moment.text) if cued else ""
    yield from (_by_cue(id, cue) for _, id, pattern, cue in cued if cue_matching.reports(printed, pattern))
    if moment.status_known or output.looks_failed(moment.text):
        from holdtrue.retrieval.reminders import shared_words

        yield from shared_words.quoting(db, output.telling_lines(moment.text), projects)
