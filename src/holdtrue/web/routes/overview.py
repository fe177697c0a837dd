"""The front page: what is known, what waits, and what is wrong."""

from starlette.responses import Response

from holdtrue.recall import browsing
from holdtrue.upkeep import validate
from holdtrue.web.routes.graph import summary
from holdtrue.web.visit import Routes, Visit

routes = Routes()
_RECENT = 8


@routes.get("/")
def front(visit: Visit) -> Response:
    session = visit.session
    recent = browsing.listing(session, limit=_RECENT)
    return visit.page(
        "overview.html",
        recent=recent,
        view=session.view(),
        census=visit.site.kept("census", lambda: browsing.census(session)),
        graph=summary(visit),
        problems=validate.unreadable(session),
    )
