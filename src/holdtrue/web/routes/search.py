"""Searching as an agent would, or browsing with no query."""

from starlette.responses import Response

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPES
from holdtrue.recall import browsing
from holdtrue.recall.packet import Packet
from holdtrue.recall.recall import recall
from holdtrue.web.visit import Routes, Visit

routes = Routes()
PAGE_SIZE = 25


@routes.get("/search")
def search(visit: Visit) -> Response:
    asks_recall = (visit["q"].strip() or visit["as_of"]) and not visit["retired"]
    found, error = {}, None
    try:
        found = _recalled(visit) if asks_recall else _listed(visit)
    except HoldtrueError as refusal:
        error = refusal
    census = visit.site.kept("census", lambda: browsing.census(visit.session))
    return visit.page("search.html", error, census=census, types=(*TYPES, "page"), **found)


def matches(visit: Visit) -> Packet:
    """Recall's answer. If there is none, the last word may be half typed, and is tried in full."""

    def ask(query: str) -> Packet:
        type = None if visit["type"] == "page" else visit["type"]
        packet = recall(
            visit.session,
            query,
            budget="large",
            limit=PAGE_SIZE,
            spread=0,
            memory_type=type,
            tags=visit["tag"],
            as_of=visit["as_of"],
        )
        assert isinstance(packet, Packet)
        return packet

    packet = ask(visit["q"])
    if packet.context_packet or (whole := browsing.completed(visit.session, visit["q"])) == visit["q"]:
        return packet
    return ask(whole)


def _recalled(visit: Visit) -> dict[str, object]:
    packet = matches(visit)
    found = {item.id: item for item in (*packet.pages, *(() if visit["type"] == "page" else packet.items))}
    return {"packet": packet, "items": [found[ranked.name] for ranked in packet.context_packet if ranked.name in found]}


def _listed(visit: Visit) -> dict[str, object]:
    session, number = visit.session, visit.number("page")
    skip = (number - 1) * PAGE_SIZE
    if visit["q"].strip():
        entries = browsing.search_retired(session, visit["q"], type=visit["type"], tags=visit["tag"])[skip:]
    else:
        entries = browsing.listing(
            session,
            type=visit["type"],
            tags=visit["tag"],
            retired=bool(visit["retired"]),
            skip=skip,
            limit=PAGE_SIZE + 1,
        )
    return {"entries": entries[:PAGE_SIZE], "number": number, "more": len(entries) > PAGE_SIZE, "view": session.view()}
