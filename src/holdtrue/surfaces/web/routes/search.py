"""Searching as an agent would, or browsing with no query."""

from starlette.responses import Response

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPES
from holdtrue.retrieval import browsing
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing.forms import parse_tags

routes = Routes()


@routes.get("/search")
def search(visit: Visit) -> Response:
    visit = visit.narrowed()
    session, found, number, error = visit.session, None, 1, None
    try:
        number = visit.number("page")
        found = browsing.search(
            session,
            visit["q"],
            type=visit["type"],
            tags=parse_tags(visit["tag"]),
            retired=bool(visit["retired"]),
            private=bool(visit["private"]),
            as_of=visit["as_of"],
            page=number,
        )
    except HoldtrueError as refusal:
        error = refusal
    return visit.page(
        "search.html",
        error,
        found=found,
        number=number,
        view=session.view(),
        tags=visit.kept("tags", lambda: browsing.common_tags(session)),
        types=(*TYPES, "page"),
    )
