"""Editing, archiving, restoring and confirming. A refused form comes back with what was typed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from starlette.responses import Response

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.store import markdown
from holdtrue.maintenance import mend
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import TYPES, Record
from holdtrue.model.text import diff
from holdtrue.surfaces.web.routes.memory import path_of, require_readable
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing import forget, forms, history
from holdtrue.writing.history import Edited

routes = Routes()


@routes.get("/memory/{id}/edit")
def edit_form(visit: Visit) -> Response:
    """The address names the version, so that Back shows the form as it was and can't pass it off as current."""
    require_readable(visit)
    now = history.source(visit.session, visit["id"])
    entry = lookup.require(visit.session, now.id)
    earlier = _content_of(visit, entry, visit["version"]) if visit["version"] != now.version else ""
    form = {"text": earlier or now.content} if visit["file"] else forms.fields_of(_record_in(entry, earlier))
    version = visit["version"] if earlier else now.version
    return visit.page("edit.html", entry=entry, form=form, version=version, types=TYPES, diff="")


@routes.post("/memory/{id}/edit")
def edit(visit: Visit) -> Response:
    session, id, version = visit.session, visit["id"], visit["version"]
    try:
        if visit["file"]:
            result = history.edit(session, id, _with_its_line_ends(visit), version=version)
        else:
            result = forms.revise(session, id, version, **_typed(visit))
    except HoldtrueError as error:
        entry = lookup.find(session, id)
        return _refused_edit(visit, entry, error) if entry else visit.page("error.html", error)
    if not result.changed:
        return visit.done(visit.address(path_of(result.id)), "unchanged", "Nothing changed.")
    return saved(visit, result, "saved", "Saved as a new revision.")


@routes.post("/memory/{id}/archive")
def archive(visit: Visit) -> Response:
    with _as_seen(visit) as record:
        was_active = forget.forget(visit.session, record.id).forgotten
    notice = f"Archived “{record.name}”. It is out of recall." if was_active else "It was archived already."
    return visit.done(visit.address(path_of(record.id)), "archived", notice)


@routes.post("/memory/{id}/restore")
def restore(visit: Visit) -> Response:
    with _as_seen(visit) as record:
        result = forget.restore(visit.session, record.id)
    notice = f"Restored “{record.name}”." if result.restored else "It was not archived."
    notice += f" {result.next_step or 'Recall gives it again.'}"
    return visit.done(visit.address(path_of(record.id)), "restored", notice, "warn" if result.next_step else "good")


@routes.post("/memory/{id}/revision/{revision}")
def revert(visit: Visit) -> Response:
    number = visit.number("revision")
    with _as_seen(visit) as record:
        result = history.revert(visit.session, record.id, number)
    return saved(visit, result, "reverted", f"Revision {number} is back, as a new revision.")


@routes.post("/memory/{id}/confirm")
def confirm(visit: Visit) -> Response:
    with _as_seen(visit) as record:
        seen = visit["findings"].splitlines() if "findings" in visit.values else None
        cleared = mend.confirm(visit.session, record.id, seen=seen).cleared
    notice = f"“{record.name}” is still true. Cleared: {'; '.join(cleared)}." if cleared else "It had no finding."
    return visit.done(visit.address("/stale" if visit["stale"] else path_of(record.id)), "confirmed", notice)


def saved(visit: Visit, result: Edited, outcome: str, notice: str) -> Response:
    """Back to the memory, with a notice that also says what the user might not expect."""
    if result.state:
        notice += f" The memory is {result.state}, so recall leaves it out."
    if result.warning:
        notice += f" {result.warning}"
    if result.redacted:
        notice += " Secrets or addresses in it were replaced by placeholders."
    address = visit.address(path_of(result.id), redacted=len(result.redacted))
    return visit.done(address, outcome, notice, "warn" if result.state or result.warning else "good")


def _refused_edit(visit: Visit, entry: Entry, error: HoldtrueError) -> Response:
    """The form again, with what was typed. A field that was left alone takes its present value."""
    is_outdated = entry.digest != visit["version"]
    earlier = _content_of(visit, entry, visit["version"]) if is_outdated else ""
    shown = forms.fields_of(_record_in(entry, earlier))
    typed = {name: value for name, value in _typed(visit).items() if visit["file"] or value != shown[name]}
    change = diff(earlier, history.source(visit.session, entry.record.id).content) if is_outdated else ""
    form = forms.fields_of(entry.record) | typed
    return visit.page("edit.html", error, entry=entry, form=form, version=entry.digest, types=TYPES, diff=change)


def _typed(visit: Visit) -> dict[str, str]:
    return {name: visit[name] for name in forms.fields_of(Record(id="")) if name in visit.values}


@contextmanager
def _as_seen(visit: Visit) -> Iterator[Record]:
    """Hold the lock over a memory that is still as it was shown, rules included."""
    with visit.session.locked():
        visit.session.refresh()
        yield forms.as_seen(visit.session, visit["id"], visit["version"]).record


def _with_its_line_ends(visit: Visit) -> str:
    """A browser sends every line end alike, whatever the file had."""
    windows = "\r\n" in history.source(visit.session, visit["id"]).content
    return visit["text"].replace("\n", "\r\n") if windows else visit["text"]


def _content_of(visit: Visit, entry: Entry, version: str) -> str:
    """The file in an earlier version, or "" if the history has no such version."""
    revisions = visit.session.journal.revisions(entry.record.id) if version else []
    return next((revision.content for revision in revisions if revision.digest == version), "")


def _record_in(entry: Entry, content: str) -> Record:
    with suppress(UnreadableError):
        if content:
            return markdown.version(entry.tree, entry.path, content).record
    return entry.record
