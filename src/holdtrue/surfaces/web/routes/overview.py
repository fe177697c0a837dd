"""The front page: what is known, what waits, and what is wrong."""

from starlette.responses import Response

from holdtrue.content.graph import vertices
from holdtrue.core.index import browse
from holdtrue.learning.receipts import value
from holdtrue.maintenance import health
from holdtrue.retrieval import browsing
from holdtrue.surfaces.web.routes import graph
from holdtrue.surfaces.web.visit import Routes, Visit

routes = Routes()
_RECENT = 8
_HUBS = 6


@routes.get("/")
def front(visit: Visit) -> Response:
    visit = visit.narrowed()
    session = visit.session
    view = session.refresh()
    notes, links = view.of("memory", "page"), graph.tally(visit)
    return visit.page(
        "overview.html",
        view=view,
        recent=session.catalog.newest(notes, _RECENT),
        types=graph.types(visit),
        here=visit.kept("here", lambda: sum(browse.by_type(session.catalog, view.only_here()).values())),
        tags=visit.kept("tags", lambda: browsing.common_tags(session)),
        links=links,
        hubs=vertices(session, notes, links, links.best_linked()[:_HUBS]),
        value=value(session),
        problems=health.unreadable(session),
    )


@routes.get("/alive")
def alive(visit: Visit) -> Response:
    """A form asks this before it sends typed text."""
    return Response(status_code=204)
