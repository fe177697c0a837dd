"""A memory's page, with its revisions, links and images."""

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from markupsafe import Markup
from starlette.responses import FileResponse, Response

from holdtrue.checks import marking
from holdtrue.content import graph
from holdtrue.content.pages import inert_html
from holdtrue.content.pages.render import segment
from holdtrue.core import lookup
from holdtrue.core.index import disputes
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import imported, local_cues, provenance
from holdtrue.maintenance import health
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import diff
from holdtrue.retrieval import browsing
from holdtrue.retrieval.recall import cautions
from holdtrue.retrieval.reminders import cueing, verdicts
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing import history

routes = Routes()
_REVISIONS = 10
_LINKS = 100
_CHECK_SECONDS = 10  # a person would rather wait than see a stale memory unmarked
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".svg")


@routes.get("/memory/{id}")
def memory(visit: Visit, error: HoldtrueError | None = None) -> Response:
    session = visit.session
    if passage := browsing.passage(session, visit["id"]):
        return visit.page("passage.html", error, entry=passage, body=_body(visit, passage))
    require_readable(visit)
    shown = graph.show(session, visit["id"])
    entry = lookup.require(session, shown.id)
    record = entry.record
    revisions = history.history(session, shown.id).revisions[::-1]
    day = dates.argument("as_of", visit["as_of"])[:10]
    listed, number, _ = visit.paged(revisions, _REVISIONS)
    cues = local_cues.in_force(session.journal, record)
    return visit.page(
        "memory.html",
        entry=entry,
        shown=shown,
        body=_body(visit, entry),
        marks=marking.marks(session, [entry], patience=_CHECK_SECONDS).get(record.id),
        finding=None if record.archived else provenance.of(session.journal, record),
        correction=cautions.waiting(session, session.view(), [entry]).get(record.id),
        cues=cues,
        trials={trial.cue: trial for trial in cueing.trials(session, cues)},
        verdicts=verdicts.tallies(session.journal, record),
        was_reminded=verdicts.last_reminder(session, record.id) is not None,
        rivals=disputes.rivals(session.catalog, session.view(), [record.id]).get(record.id, []),
        earlier=_entries(visit, record.supersedes[:_REVISIONS]),
        successors=_entries(visit, filter(None, [record.superseded_by])),
        then=next((revision for revision in revisions if revision.at[:10] <= day), None),
        revisions=listed,
        latest=len(revisions),
        number=number,
    )


@routes.get("/memory/{id}/revision/{revision}")
def revision(visit: Visit) -> Response:
    session, number = visit.session, visit.number("revision")
    now = history.source(session, visit["id"])
    revisions = session.journal.revisions(now.id)
    if number > len(revisions):
        raise HoldtrueError("not_found", f"There is no revision {number}.", "Choose one from the memory's history.")
    wanted = revisions[number - 1]
    change = diff(now.content, wanted.content)
    entry = lookup.require(session, now.id)
    warning = history.newly_shared(session, entry.tree, wanted)
    return visit.page("revision.html", entry=entry, number=number, wanted=wanted, diff=change, warning=warning)


@routes.get("/memory/{id}/links")
def links(visit: Visit, which: str = "links") -> Response:
    shown = graph.show(visit.session, visit["id"])
    found = getattr(shown, which)
    others, number, more = visit.paged(found, _LINKS)
    return visit.page("links.html", shown=shown, which=which, others=others, total=len(found), number=number, more=more)


@routes.get("/memory/{id}/backlinks")
def backlinks(visit: Visit) -> Response:
    return links(visit, "backlinks")


@routes.get("/memory/{id}/image")
def image(visit: Visit) -> Response:
    if file := _image_file(visit.session, lookup.require(visit.session, visit["id"]), visit["name"]):
        return FileResponse(file)
    raise HoldtrueError("not_found", "There is no such image.", "Check that it still lies beside the note.")


def require_readable(visit: Visit) -> None:
    """A memory whose file was broken by hand is not missing: say which line is at fault."""
    session = visit.session
    session.refresh()
    if not lookup.find(session, visit["id"]):
        files = tuple(os.sep + os.path.normpath(each.path) for each in session.journal.revisions(visit["id"]))
        for fault in health.unreadable(session):
            if fault.path.endswith(files):
                raise HoldtrueError("unreadable", f"{fault.path}, line {fault.line}: {fault.cause}", fault.remedy)


def _body(visit: Visit, entry: Entry) -> Markup:
    session, record = visit.session, entry.record
    destination = browsing.destinations(session, entry)

    def locate(name: str) -> str:
        return visit.address_of(found) if (found := destination(name)) else ""

    def picture(name: str) -> str:
        is_there = record.kind in ("memory", "page") and _image_file(session, entry, name)
        return visit.address(f"/memory/{segment(record.id)}/image", name=name) if is_there else ""

    # Whoever decides on a quarantined record must see all that an agent would read, comments too.
    document = inert_html.is_document(record) and entry.trust != "quarantined"
    return inert_html.html(record.text, locate, title=record.name, document=document, picture=picture)


def _entries(visit: Visit, ids: Iterable[str]) -> list[Entry]:
    return [entry for id in ids if (entry := visit.find(id)) and entry.trust != "quarantined"]


def _image_file(session: Session, entry: Entry, name: str) -> Path | None:
    """An image beside the note, or beside the file that it was imported from. Never one outside their folders."""
    name = name.partition("#")[0].partition("?")[0]
    places = [(entry.file.parent, entry.tree.root)]  # where a path may start, and what it must stay in
    if (origin := imported.BUCKET.get(session.journal, entry.record.id)) and origin.file:
        folder = Path(origin.file).parent
        places.append((folder, Path(origin.imported) if os.path.isdir(origin.imported) else folder))
    with suppress(OSError, ValueError):  # a name that no file can have
        for folder, root in places if name.lower().endswith(_IMAGES) else ():
            anywhere = () if "/" in name else root.rglob(glob.escape(name))  # as Obsidian finds a bare name
            for file in chain((folder / name, root / name.lstrip("/")), anywhere):
                if file.resolve().is_relative_to(root.resolve()) and file.is_file():
                    return file
    return None
