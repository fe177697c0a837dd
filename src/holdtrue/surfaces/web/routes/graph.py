"""The graph: all of it while that is legible, and a neighbourhood after that."""

import json
from collections import Counter
from collections.abc import Sequence

from starlette.responses import Response

from holdtrue.content import graph
from holdtrue.content.graph import KeptGraph, Tally, Vertex
from holdtrue.core.index import browse
from holdtrue.surfaces.web.routes.memory import path_of
from holdtrue.surfaces.web.visit import Routes, Visit

routes = Routes()
NODES = 150
_EDGES = 600
_DEEPEST = 3


def tally(visit: Visit) -> Tally:
    return visit.kept("graph", lambda: visit.site.own(KeptGraph).tally(visit.session))


def types(visit: Visit) -> dict[str, int]:
    """How many memories and pages there are of each type."""
    session = visit.session
    return visit.kept("types", lambda: browse.by_type(session.catalog, session.view().of("memory", "page")))


@routes.get("/graph")
def picture(visit: Visit) -> Response:
    """`hide` lists types. Where not all fits, they are left out before the cut, so that any type can be reached."""
    visit = visit if visit["id"] else visit.narrowed()
    session = visit.session
    view = session.refresh().of("memory", "page")
    whole, totals, depth = tally(visit), types(visit), min(visit.number("depth", 2), _DEEPEST)
    hidden, fits = set(visit["hide"].split(",")) & totals.keys(), sum(totals.values()) <= NODES
    wanted = list(totals.keys() - (set() if fits else hidden))
    centre = graph.require(session, visit["id"]).row if visit["id"] else None
    if centre is None and not (fits or hidden or visit["all"]):
        centre = next(iter(whole.best_linked()), None)
    if centre is None:
        rows = browse.of_types(session.catalog, view, wanted, whole.best_linked(), NODES, then_any=True)
    else:
        rows = [centre, *browse.of_types(session.catalog, view, wanted, whole.within(centre, depth)[1:], NODES - 1)]
    nodes = graph.vertices(session, view.with_retired(), whole, rows)
    return visit.page(
        "graph.html",
        nodes=nodes,
        totals=totals,
        hidden=hidden,
        centre=nodes[0] if centre and nodes else None,
        depth=depth,
        depths=range(1, _DEEPEST + 1),
        fits=fits,
        **_drawing(visit, whole, nodes, nodes[0].id if centre and nodes else ""),
    )


def _drawing(visit: Visit, whole: Tally, vertices: Sequence[Vertex], centre: str) -> dict[str, object]:
    nodes = [
        {
            "id": n.id,
            "title": n.title,
            "type": n.type if n.kind == "memory" else n.kind,
            "href": visit.address(path_of(n.id)),
        }
        for n in vertices
    ]
    # In a dense graph, the edges nearest the centre or the hubs are the ones that stay.
    order = {node.id: number for number, node in enumerate(vertices)}
    among = sorted(edge for edge in whole.edges if edge[0] in order and edge[2] in order)
    kept = sorted(among, key=lambda edge: min(order[edge.subject], order[edge.target]))[:_EDGES]
    edges = [{"source": edge.subject, "target": edge.target, "rel": edge.rel} for edge in kept]
    return {
        "data": json.dumps({"nodes": nodes, "edges": edges, "centre": centre}, separators=(",", ":")),
        "drawn_types": Counter(node["type"] for node in nodes),
        "rels": sorted({edge.rel for edge in kept}),
        "drawn": len(edges),
    }
