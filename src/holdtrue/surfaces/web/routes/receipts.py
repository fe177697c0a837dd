"""What reached the agents, as a timeline, and verdicts on it."""

from starlette.responses import Response

from holdtrue.core import lookup
from holdtrue.learning.receipts import TYPED, receipt
from holdtrue.retrieval.reminders import verdicts
from holdtrue.surfaces.web.routes.memory import path_of
from holdtrue.surfaces.web.visit import Routes, Visit

routes = Routes()
_PAGE_SIZE = 8
_UNFOLDED = 40  # of a session's memories and events, until all are asked for


@routes.get("/receipts")
def timeline(visit: Visit) -> Response:
    most, memory = None if visit["all"] else _UNFOLDED, visit["memory"] or None
    visit = visit if memory else visit.narrowed()
    found = receipt(visit.session, sessions=visit.number("page") * _PAGE_SIZE, memory=memory, titles=most)
    sessions, number, _ = visit.paged(found.sessions, _PAGE_SIZE)
    entry = lookup.find(visit.session, found.memory) if found.memory else None
    return visit.page(
        "receipts.html", receipt=found, sessions=sessions, entry=entry, number=number, most=most, typed=TYPED
    )


@routes.post("/memory/{id}/verdict")
def verdict(visit: Visit) -> Response:
    judged = verdicts.judge(visit.session, visit["id"], visit["verdict"])
    return visit.done(visit.address(path_of(judged.id)), "judged", f"Noted. {judged.note}".strip())
