"""Changing who sees a memory, after a look at what they would get."""

from starlette.responses import Response

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.trees import team_trees
from holdtrue.model.errors import HoldtrueError
from holdtrue.sharing.moving import set_visibility
from holdtrue.surfaces.web.routes.memory import path_of
from holdtrue.surfaces.web.visit import Routes, Visit

routes = Routes()
_READERS = {"private": "only you", "project": "everyone with the repository", "team": "your team"}


@routes.get("/memory/{id}/visibility")
def preview(visit: Visit, error: HoldtrueError | None = None) -> Response:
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
        return preview(visit, error)
    notice = f"“{moved.title}” is now for {_READERS[moved.visibility]}. {moved.next_step.replace('`', '')}"
    return visit.done(visit.address(path_of(moved.id)), "moved", notice.strip())


def _in_its_project(visit: Visit, entry: Entry) -> Session:
    return visit.session.within(visit.project_of(entry.record.project)) if entry.record.project else visit.session
