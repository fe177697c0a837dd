"""Changing a memory or a line, and undoing that. A refused form comes back with what was typed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from starlette.responses import Response

from holdtrue.content import graph, lines
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import markdown
from holdtrue.core.store.line_format import handle_of
from holdtrue.core.store.trees import team_trees
from holdtrue.maintenance import mend
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import TYPES, Record
from holdtrue.model.text import diff, one_line
from holdtrue.retrieval import browsing
from holdtrue.sharing.moving import set_visibility
from holdtrue.surfaces.web.routes.memory import memory, require_readable
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing import forget, forms, history
from holdtrue.writing.history import Edited
from holdtrue.writing.lines import add, promote
from holdtrue.writing.undo import take_back

routes = Routes()
_READERS = {"private": "only you", "project": "everyone with the repository", "team": "your team"}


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
        return visit.done(visit.address_of(result.id), "unchanged", "Nothing changed.")
    return _saved(visit, result, "saved", "Saved as a new revision.")


@routes.post("/memory/{id}/archive")
def archive(visit: Visit) -> Response:
    with _as_seen(visit) as record:
        was_active = forget.forget(visit.session, record.id).forgotten
    notice = f"Archived “{record.name}”. It is out of recall." if was_active else "It was archived already."
    return visit.done(visit.address_of(record.id), "archived", notice)


@routes.post("/memory/{id}/restore")
def restore(visit: Visit) -> Response:
    with _as_seen(visit) as record:
        result = forget.restore(visit.session, record.id)
    notice = f"Restored “{record.name}”." if result.restored else "It was not archived."
    notice += f" {result.next_step or 'Recall gives it again.'}"
    return visit.done(visit.address_of(record.id), "restored", notice, "warn" if result.next_step else "good")


@routes.post("/memory/{id}/revision/{revision}")
def revert(visit: Visit) -> Response:
    number = visit.number("revision")
    with _as_seen(visit) as record:
        result = history.revert(visit.session, record.id, number)
    return _saved(visit, result, "reverted", f"Revision {number} is back, as a new revision.")


@routes.post("/memory/{id}/confirm")
def confirm(visit: Visit) -> Response:
    with _as_seen(visit) as record:
        seen = visit["findings"].splitlines() if "findings" in visit.values else None
        cleared = mend.confirm(visit.session, record.id, seen=seen).cleared
    notice = f"“{record.name}” is still true. Cleared: {'; '.join(cleared)}." if cleared else "It had no finding."
    return visit.done(visit.address("/stale") if visit["stale"] else visit.address_of(record.id), "confirmed", notice)


def _saved(visit: Visit, result: Edited, outcome: str, notice: str) -> Response:
    """Back to the memory, with a notice that also says what the user might not expect."""
    if result.state:
        notice += f" The memory is {result.state}, so recall leaves it out."
    if result.warning:
        notice += f" {result.warning}"
    if result.redacted:
        notice += " Secrets or addresses in it were replaced by placeholders."
    address = visit.address_of(result.id, redacted=len(result.redacted))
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


@routes.post("/memory/{id}/line")
def change_line(visit: Visit) -> Response:
    entry, handle = browsing.passage(visit.session, visit["id"]), visit["id"]
    if not (entry and entry.record.kind == "line"):
        raise HoldtrueError("outdated", "That line has changed or gone, so nothing was saved.", "Search for it again.")
    session = visit.session.within(visit.project_of(entry.record.project) if entry.record.project else None)
    here = visit.address_of(handle)
    try:
        if visit["action"] == "archive":
            lines.archive(session, handle, confirm=True)
            return visit.done(visit.address("/search"), "archived", "Archived the line.", undone=here)
        if visit["action"] == "promote":
            made = promote(session, handle).memory
            return visit.done(visit.address_of(made), "promoted", "The line is now a memory.", undone=here)
        if handle_of(visit["text"]) == handle:
            return visit.done(here, "unchanged", "Nothing changed but case or spacing, which a line ignores.")
        with session.locked():
            new = add(session, one_line(visit["text"]), visibility=entry.tree.visibility).handle
            lines.supersede(session, handle, by=new, confirm=True)
    except HoldtrueError as error:
        return memory(visit, error)
    return visit.done(visit.address_of(new), "saved", "Saved the line.", undone=here)


@routes.get("/memory/{id}/merge")
def merge_form(visit: Visit, error: HoldtrueError | None = None) -> Response:
    session = visit.session
    shown = graph.show(session, visit["id"])
    kept = lookup.require(session, shown.id)
    if not visit["other"]:
        return _merge_choice(visit, kept, [one.id for one in shown.similar])
    dropped = lookup.require(session, visit["other"])
    publishes = forget.publishes(kept, dropped)
    both = kept.record.text if publishes else "\n\n".join(dict.fromkeys((kept.record.text, dropped.record.text)))
    return visit.page(
        "merge.html",
        error,
        kept=kept,
        dropped=dropped,
        text=visit["text"] if error else both,
        # A refused form stays bound to what its text was written from, and so does one that Back brings up.
        versions=(visit["version"] or kept.digest, visit["other_version"] or dropped.digest),
        publishes=publishes,
        losses=forget.losses(session, kept, dropped),
        view=session.view(),
    )


@routes.post("/memory/{id}/merge")
def merge(visit: Visit) -> Response:
    kept, dropped = (visit["id"], visit["version"]), (visit["other"], visit["other_version"])
    try:
        result = forget.merge(visit.session, kept, dropped, visit["text"])
    except HoldtrueError as error:
        return merge_form(visit, error)
    other = lookup.require(visit.session, visit["other"]).record.name
    return _saved(visit, result, "merged", f"Merged “{other}” into this. It is archived, and its links lead here.")


def _merge_choice(visit: Visit, kept: Entry, similar: list[str]) -> Response:
    session, number, ids, more = visit.session, visit.number("page"), similar, False
    if visit["q"].strip():
        found = browsing.search(session, visit["q"], page=number)
        ids, more = [*(item.id for item in found.answers), *(entry.record.id for entry in found.others)], found.has_more
    candidates = [entry for id in ids if id != kept.record.id and (entry := lookup.find(session, id))]
    candidates = list(filter(visit.site.rights.may_change, candidates))
    return visit.page("merge_choice.html", entry=kept, candidates=candidates, number=number, more=more)


@routes.get("/memory/{id}/visibility")
def move_form(visit: Visit, error: HoldtrueError | None = None) -> Response:
    entry = lookup.require(visit.session, visit["id"])
    session, moved = _in_its_project(visit, entry), None
    exists = {"private": True, "project": session.project_tree, "team": session.member or team_trees(session.home)}
    others = [name for name in _READERS if exists[name] and name != entry.tree.visibility]
    if others:
        try:
            moved = set_visibility(session, entry.record.id, visit["to"] or others[0], dry_run=True)
        except HoldtrueError as refusal:
            error = error or refusal
    return visit.page("visibility.html", error, entry=entry, moved=moved, others=others, readers=_READERS)


@routes.post("/memory/{id}/visibility")
def move(visit: Visit) -> Response:
    session = _in_its_project(visit, lookup.require(visit.session, visit["id"]))
    try:
        moved = set_visibility(session, visit["id"], visit["to"], version=visit["version"])
    except HoldtrueError as error:
        return move_form(visit, error)
    notice = f"“{moved.title}” is now for {_READERS[moved.visibility]}. {moved.next_step.replace('`', '')}"
    return visit.done(visit.address_of(moved.id), "moved", notice.strip())


def _in_its_project(visit: Visit, entry: Entry) -> Session:
    return visit.session.within(visit.project_of(entry.record.project)) if entry.record.project else visit.session


@routes.post("/undo")
def undo(visit: Visit) -> Response:
    step = visit.site.steps.get(visit["step"])
    if not (step and step.undo):
        cause = "That was undone already, or is too long ago to undo."
        raise HoldtrueError("outdated", cause, "Open the memory, and go back to a revision from its history.")
    take_back(visit.site.session, step.undo)
    step.undo = None
    return visit.done(step.undone_address, "undone", f"Undone: {step.notice}")
