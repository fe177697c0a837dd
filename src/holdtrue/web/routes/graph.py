"""The graph: all of it while that is legible, and a neighbourhood after that."""

import json

from starlette.responses import Response

from holdtrue.graph import neighbours
from holdtrue.graph.neighbours import Network, Overview
from holdtrue.web.routes.memory import path_of
from holdtrue.web.visit import Routes, Visit

routes = Routes()
NODES = 150
_EDGES = 600
_HUBS = 6
_DEEPEST = 3


def summary(visit: Visit) -> Overview:
    return visit.site.kept("graph", lambda: neighbours.graph(visit.session, limit=_HUBS))


@routes.get("/graph")
def picture(visit: Visit) -> Response:
    session = visit.session
    session.refresh()
    whole = summary(visit)
    centre = visit["id"] or (whole.hubs[0].id if whole.hubs and whole.nodes > NODES else "")
    depth = min(visit.number("depth", 2), _DEEPEST)
    network = visit.site.kept(
        "network", lambda: neighbours.network(session, centre or None, depth=depth, limit=NODES), of=(centre, depth)
    )
    return visit.page(
        "graph.html",
        whole=whole,
        network=network,
        centre=network.nodes[0] if centre and network.nodes else None,
        depth=depth,
        depths=range(1, _DEEPEST + 1),
        fits=whole.nodes <= NODES,
        **_drawing(visit, network, centre),
    )


def _drawing(visit: Visit, network: Network, centre: str) -> dict[str, object]:
    nodes = [
        {
            "id": n.id,
            "title": n.title,
            "type": n.type if n.kind == "memory" else n.kind,
            "href": visit.address(path_of(n.id)),
        }
        for n in network.nodes
    ]
    # In a dense graph, the edges nearest the centre or the hubs are the ones that stay.
    order = {node.id: number for number, node in enumerate(network.nodes)}
    kept = sorted(network.edges, key=lambda edge: min(order[edge.subject], order[edge.target]))[:_EDGES]
    edges = [{"source": edge.subject, "target": edge.target, "rel": edge.rel} for edge in kept]
    return {
        "data": json.dumps({"nodes": nodes, "edges": edges, "centre": centre}, separators=(",", ":")),
        "types": sorted({node["type"] for node in nodes}),
        "rels": sorted({edge.rel for edge in kept}),
        "drawn": len(edges),
    }
