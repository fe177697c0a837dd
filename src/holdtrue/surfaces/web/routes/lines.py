"""Rewording, archiving and promoting a line, from its page."""

from starlette.responses import Response

from holdtrue.content import lines
from holdtrue.core.store.line_format import handle_of
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import one_line
from holdtrue.retrieval import browsing
from holdtrue.surfaces.web.routes.memory import memory, path_of
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing.lines import add, promote

routes = Routes()


@routes.post("/memory/{id}/line")
def change(visit: Visit) -> Response:
    entry, handle = browsing.passage(visit.session, visit["id"]), visit["id"]
    if not (entry and entry.record.kind == "line"):
        raise HoldtrueError("outdated", "That line has changed or gone, so nothing was saved.", "Search for it again.")
    session = visit.session.within(visit.project_of(entry.record.project) if entry.record.project else None)
    here = visit.address(path_of(handle))
    try:
        if visit["action"] == "archive":
            lines.archive(session, handle, confirm=True)
            return visit.done(visit.address("/search"), "archived", "Archived the line.", undone=here)
        if visit["action"] == "promote":
            made = promote(session, handle).memory
            return visit.done(visit.address(path_of(made)), "promoted", "The line is now a memory.", undone=here)
        if handle_of(visit["text"]) == handle:
            return visit.done(here, "unchanged", "Nothing changed but case or spacing, which a line ignores.")
        with session.locked():
            new = add(session, one_line(visit["text"]), visibility=entry.tree.visibility).handle
            lines.supersede(session, handle, by=new, confirm=True)
    except HoldtrueError as error:
        return memory(visit, error)
    return visit.done(visit.address(path_of(new)), "saved", "Saved the line.", undone=here)
