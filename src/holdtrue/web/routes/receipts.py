"""What reached the agents, as a timeline."""

from starlette.responses import Response

from holdtrue.learning.receipts import receipt
from holdtrue.web.visit import Routes, Visit

routes = Routes()
_PAGE_SIZE = 8
_MEMORIES = 12  # of each session


@routes.get("/receipts")
def timeline(visit: Visit) -> Response:
    number = visit.number("page")
    found = receipt(visit.session, sessions=number * _PAGE_SIZE, memory=visit["memory"] or None, titles=_MEMORIES)
    return visit.page(
        "receipts.html",
        receipt=found,
        sessions=found.sessions[(number - 1) * _PAGE_SIZE :],
        entry=visit.session.find(found.memory) if found.memory else None,
        number=number,
        most=_MEMORIES,
    )
