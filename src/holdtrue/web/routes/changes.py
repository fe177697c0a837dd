"""Editing, merging, archiving and restoring. A refused form comes back with what was typed."""

from collections.abc import Iterator
from contextlib import contextmanager

from starlette.responses import Response

from holdtrue.graph import neighbours
from holdtrue.index.entry import Entry
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPES
from holdtrue.web.routes.memory import path_of
from holdtrue.web.routes.search import matches
from holdtrue.web.visit import Routes, Visit
from holdtrue.writing import forget, history, revise
from holdtrue.writing import merge as merging
from holdtrue.writing.history import Edited

routes = Routes()


@routes.get("/memory/{id}/edit")
def edit_form(visit: Visit) -> Response:
    now = history.source(visit.session, visit["id"])
    entry = visit.session.require(now.id)
    record = entry.record
    typed = {"title": record.title, "type": record.type, "tags": ", ".join(record.tags), "text": record.text}
    form = {"text": now.content} if visit["file"] else typed
    return visit.page("edit.html", entry=entry, form=form, version=now.version, types=TYPES, diff="")


@routes.post("/memory/{id}/edit")
def edit(visit: Visit) -> Response:
    session, id, version = visit.session, visit["id"], visit["version"]
    try:
        if visit["file"]:
            return _saved(visit, history.edit(session, id, _with_its_line_ends(visit), version=version), "saved")
        fields = {name: visit[name] for name in ("text", "title", "type", "tags")}
        return _saved(visit, revise.revise(session, id, version, **fields), "saved")
    except HoldtrueError as error:
        entry = session.find(id)
        if not entry:
            return visit.page("error.html", error)
        change = _since(visit, entry, version) if entry.digest != version else ""
        return visit.page("edit.html", error, entry=entry, form=visit, version=entry.digest, types=TYPES, diff=change)


@routes.get("/memory/{id}/merge")
def merge_form(visit: Visit, error: HoldtrueError | None = None) -> Response:
    session = visit.session
    shown = neighbours.show(session, visit["id"])
    kept = session.require(shown.id)
    if not visit["other"]:
        found = matches(visit).items if visit["q"].strip() else shown.similar
        candidates = [session.find(one.id) for one in found if one.id != shown.id]
        return visit.page("merge_choice.html", entry=kept, candidates=[entry for entry in candidates if entry])
    dropped = session.require(visit["other"])
    publishes = kept.tree.shared and dropped.tree != kept.tree
    both = kept.record.text if publishes else "\n\n".join(dict.fromkeys((kept.record.text, dropped.record.text)))
    text = visit["text"] if error else both
    return visit.page("merge.html", error, kept=kept, dropped=dropped, text=text, publishes=publishes)


@routes.post("/memory/{id}/merge")
def merge(visit: Visit) -> Response:
    kept, dropped = (visit["id"], visit["version"]), (visit["other"], visit["other_version"])
    try:
        return _saved(visit, merging.merge(visit.session, kept, dropped, visit["text"]), "merged")
    except HoldtrueError as error:
        return merge_form(visit, error)


@routes.post("/memory/{id}/archive")
def archive(visit: Visit) -> Response:
    with _as_seen(visit) as id:
        forget.forget(visit.session, id)
    return visit.redirect(path_of(id), done="archived")


@routes.post("/memory/{id}/restore")
def restore(visit: Visit) -> Response:
    with _as_seen(visit) as id:
        forget.restore(visit.session, id)
    return visit.redirect(path_of(id), done="restored")


@routes.post("/memory/{id}/revision/{revision}")
def revert(visit: Visit) -> Response:
    with _as_seen(visit) as id:
        return _saved(visit, history.revert(visit.session, id, visit.number("revision")), "reverted")


@contextmanager
def _as_seen(visit: Visit) -> Iterator[str]:
    """Hold the lock over a memory that is still as it was shown, rules included."""
    with visit.session.locked():
        visit.session.refresh()
        yield revise.as_seen(visit.session, visit["id"], visit["version"]).record.id


def _saved(visit: Visit, result: Edited, done: str) -> Response:
    unchanged = done == "saved" and not result.changed
    return visit.redirect(path_of(result.id), done="unchanged" if unchanged else done, redacted=len(result.redacted))


def _with_its_line_ends(visit: Visit) -> str:
    """A browser sends every line end alike, whatever the file had."""
    windows = "\r\n" in history.source(visit.session, visit["id"]).content
    return visit["text"].replace("\n", "\r\n") if windows else visit["text"]


def _since(visit: Visit, entry: Entry, version: str) -> str:
    """What happened to a file after the version that a form was opened on."""
    revisions = visit.session.journal.revisions(entry.record.id)
    seen = next((revision.content for revision in revisions if revision.digest == version), "")
    return history.diff(seen, history.source(visit.session, entry.record.id).content)
