"""The projects, and the page where somebody who is new to one starts. `?project=` on any page chooses one."""

from dataclasses import replace
from typing import NamedTuple

from starlette.responses import Response

from holdtrue.content.graph import vertices
from holdtrue.core.index import browse
from holdtrue.core.store import rulebook
from holdtrue.core.store.projects import Project
from holdtrue.surfaces.web.routes import graph
from holdtrue.surfaces.web.visit import Routes, Visit

routes = Routes()
_HUBS = 8
_DECISIONS = 15


class Known(NamedTuple):
    project: Project
    records: int


def known(visit: Visit) -> list[Known]:
    """The projects in which this reader can open something, and the one that they are in, by name."""
    session = visit.session
    view = session.refresh().of("memory", "page")

    def count() -> list[Known]:
        found = {session.project.id: Known(session.project, 0)} if session.project else {}
        for label, records in browse.by_project(session.catalog, view):
            project = visit.project_of(label)
            first, before = found.get(project.id, (project, 0))
            found[project.id] = Known(first, before + records)
        return sorted(found.values(), key=lambda each: (each.project.name, each.project.id))

    return visit.kept("projects", count)


@routes.get("/projects")
def listing(visit: Visit) -> Response:
    return visit.page("projects.html", projects=known(visit))


@routes.get("/project")
def start_here(visit: Visit) -> Response:
    if not (project := visit.session.project):
        return visit.redirect("/projects")
    visit = replace(visit, session=visit.session.within(project, narrowed=True))
    session = visit.session
    view, links, book = session.refresh(), graph.tally(visit), rulebook.load(session.home)
    return visit.page(
        "project.html",
        view=view,
        hubs=vertices(session, view.of("memory", "page"), links, links.best_linked()[:_HUBS]),
        decisions=session.catalog.newest(view, _DECISIONS, type="decision"),
        rules={id: page for id, page in book.items() if not rulebook.is_another_projects(book, id, project)},
        types=graph.types(visit),
    )
