"""The front page: what is known, what waits, and what is wrong."""

from starlette.responses import Response

from holdtrue.recall import browsing
from holdtrue.upkeep import validate
from holdtrue.web.routes.graph import summary
from holdtrue.web.visit import Routes, Visit

routes = Routes()
_RECENT = 8


@routes.get("/alive")
def alive(visit: Visit) -> Response:
    """A form asks this before it sends typed text."""
    return Response(status_code=204)


@routes.get("/")
def front(visit: Visit) -> Response:
    session = visit.session
    recent = browsing.newest(session, _RECENT)
    return visit.page(
        "overview.html",
        recent=recent,
        view=session.view(),
        census=visit.site.kept("census", lambda: browsing.census(session)),
        graph=summary(visit),
        problems=validate.unreadable(session),
    )
