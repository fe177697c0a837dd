"""The pages that list things: the overview, search, projects, the graph and receipts."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from starlette.responses import Response

from holdtrue.content import graph
from holdtrue.content.graph import KeptGraph, Tally, Vertex, vertices
from holdtrue.core.index import browse
from holdtrue.core.store import rulebook
from holdtrue.core.store.projects import Project
from holdtrue.learning.receipts import TYPED, receipt, value
from holdtrue.maintenance import health
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPES
from holdtrue.retrieval import browsing
from holdtrue.retrieval.reminders import verdicts
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing.forms import parse_tags

routes = Routes()
_RECENT, _HUBS = 8, 6  # on the overview
_DECISIONS, _PROJECT_HUBS = 15, 8  # on a project's page
_NODES, _EDGES, _DEEPEST = 150, 600, 3  # of the graph
_SESSIONS = 8  # on a page of receipts
_UNFOLDED = 40  # of a session's memories and events, until all are asked for


@routes.get("/")
def front(visit: Visit) -> Response:
    visit = visit.narrowed()
    session = visit.session
    view = session.refresh()
    notes, links = view.of("memory", "page"), _tally(visit)
    return visit.page(
        "overview.html",
        view=view,
        recent=session.catalog.newest(notes, _RECENT),
        types=_types(visit),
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
    tags, types = visit.kept("tags", lambda: browsing.common_tags(session)), (*TYPES, "page")
    return visit.page("search.html", error, found=found, number=number, view=session.view(), tags=tags, types=types)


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
    view, links, book = session.refresh(), _tally(visit), rulebook.load(session.home)
    return visit.page(
        "project.html",
        view=view,
        hubs=vertices(session, view.of("memory", "page"), links, links.best_linked()[:_PROJECT_HUBS]),
        decisions=session.catalog.newest(view, _DECISIONS, type="decision"),
        rules={id: page for id, page in book.items() if not rulebook.is_another_projects(book, id, project)},
        types=_types(visit),
    )


def _tally(visit: Visit) -> Tally:
    return visit.kept("graph", lambda: visit.site.own(KeptGraph).tally(visit.session))


def _types(visit: Visit) -> dict[str, int]:
    """How many memories and pages there are of each type."""
    session = visit.session
    return visit.kept("types", lambda: browse.by_type(session.catalog, session.view().of("memory", "page")))


@routes.get("/graph")
def picture(visit: Visit) -> Response:
    """`hide` lists types. Where not all fits, they are left out before the cut, so that any type can be reached."""
    visit = visit if visit["id"] else visit.narrowed()
    session = visit.session
    view = session.refresh().of("memory", "page")
    whole, totals, depth = _tally(visit), _types(visit), min(visit.number("depth", 2), _DEEPEST)
    hidden, fits = set(visit["hide"].split(",")) & totals.keys(), sum(totals.values()) <= _NODES
    wanted = list(totals.keys() - (set() if fits else hidden))
    centre = graph.require(session, visit["id"]).row if visit["id"] else None
    if centre is None and not (fits or hidden or visit["all"]):
        centre = next(iter(whole.best_linked()), None)
    if centre is None:
        rows = browse.of_types(session.catalog, view, wanted, whole.best_linked(), _NODES, then_any=True)
    else:
        rows = [centre, *browse.of_types(session.catalog, view, wanted, whole.within(centre, depth)[1:], _NODES - 1)]
    nodes = vertices(session, view.with_retired(), whole, rows)
    in_centre = nodes[0] if centre and nodes else None
    drawn = [
        {"id": n.id, "title": n.title, "type": n.type if n.kind == "memory" else n.kind, "href": visit.address_of(n.id)}
        for n in nodes
    ]
    edges = _edges_among(whole, nodes)
    data = {"nodes": drawn, "edges": edges, "centre": in_centre.id if in_centre else ""}
    return visit.page(
        "graph.html",
        nodes=nodes,
        totals=totals,
        hidden=hidden,
        centre=in_centre,
        depth=depth,
        depths=range(1, _DEEPEST + 1),
        fits=fits,
        data=json.dumps(data, separators=(",", ":")),
        drawn_types=Counter(node["type"] for node in drawn),
        rels=sorted({edge["rel"] for edge in edges}),
        drawn=len(edges),
    )


def _edges_among(whole: Tally, nodes: Sequence[Vertex]) -> list[dict[str, str]]:
    """In a dense graph, the edges nearest the centre or the hubs are the ones that stay."""
    order = {node.id: number for number, node in enumerate(nodes)}
    among = sorted(edge for edge in whole.edges if edge.subject in order and edge.target in order)
    kept = sorted(among, key=lambda edge: min(order[edge.subject], order[edge.target]))[:_EDGES]
    return [{"source": edge.subject, "target": edge.target, "rel": edge.rel} for edge in kept]


@routes.get("/receipts")
def timeline(visit: Visit) -> Response:
    most, memory = None if visit["all"] else _UNFOLDED, visit["memory"] or None
    visit = visit if memory else visit.narrowed()
    found = receipt(visit.session, sessions=visit.number("page") * _SESSIONS, memory=memory, titles=most)
    sessions, number, _ = visit.paged(found.sessions, _SESSIONS)
    entry = visit.find(found.memory) if found.memory else None
    return visit.page(
        "receipts.html", receipt=found, sessions=sessions, entry=entry, number=number, most=most, typed=TYPED
    )


@routes.post("/memory/{id}/verdict")
def verdict(visit: Visit) -> Response:
    judged = verdicts.judge(visit.session, visit["id"], visit["verdict"])
    return visit.done(visit.address_of(judged.id), "judged", f"Noted. {judged.note}".strip())
