"""Reading the graph: one memory with its links, the hubs, and a neighbourhood to draw or export."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import field, replace
from itertools import chain
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from holdtrue.content.linking import resolve
from holdtrue.core import lookup
from holdtrue.core.index.browse import Follower
from holdtrue.core.index.graph import Arc, Graph, Link, linked
from holdtrue.core.index.raw_files import changed_sources
from holdtrue.core.index.search import search
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store.edges import PATH_LABELS, RELATES_TO
from holdtrue.core.store.imported import changed_source
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result, compact
from holdtrue.model.text import inert

K = TypeVar("K", bound=Hashable)

FORMATS = ("json", "graphml", "mermaid")
HUBS = 10
_SIMILAR = 8
_LIKENESS_CHARS = 2_000  # how much of a text is compared
_MANY = 1_000  # changed records, past which starting afresh is quicker


class CountedEdge(NamedTuple):
    subject: str
    rel: str
    target: str


class Tally:
    """Only edges whose ends hold `today` count. Arcs can be taken out again, one by one."""

    def __init__(self, today: str, arcs: Iterable[Arc] = ()) -> None:
        self._today = today
        self.edges: Counter[CountedEdge] = Counter()
        self.unresolved: Counter[CountedEdge] = Counter()
        self.neighbours: dict[int, Counter[int]] = {}  # by row
        for arc in arcs:
            self.count(arc)

    def count(self, arc: Arc, times: int = 1) -> None:
        tail, head = arc.tail, arc.head
        if arc.rel in PATH_LABELS or any(end and end.until <= self._today for end in (tail, head)):
            return
        if not (tail and head):
            subject, target = tail.id if tail else arc.subject, head.id if head else arc.target
            _add(self.unresolved, CountedEdge(subject, arc.rel, target), times)
        elif tail.id != head.id:
            first, second = sorted((tail.id, head.id)) if arc.rel == RELATES_TO else (tail.id, head.id)
            _add(self.edges, CountedEdge(first, arc.rel, second), times)
            for one, other in ((tail.row, head.row), (head.row, tail.row)):
                _add(self.neighbours.setdefault(one, Counter()), other, times)
                if not self.neighbours[one]:
                    del self.neighbours[one]

    def degree(self, row: int) -> int:
        return len(self.neighbours.get(row, ()))

    def best_linked(self) -> list[int]:
        degrees = dict(zip(self.neighbours, map(len, self.neighbours.values()), strict=True))
        return sorted(sorted(degrees), key=degrees.__getitem__, reverse=True)

    def within(self, start: int, depth: int) -> list[int]:
        """The rows within `depth` links of one, the nearest first."""
        distances, rows = {start: 0}, [start]
        for row in rows:
            if distances[row] < depth:
                fresh = [other for other in self.neighbours.get(row, ()) if other not in distances]
                distances.update(dict.fromkeys(fresh, distances[row] + 1))
                rows += fresh
        return rows


def _add(counter: Counter[K], key: K, times: int) -> None:
    counter[key] += times
    if not counter[key]:
        del counter[key]


class KeptGraph:
    """The whole graph, for a long-lived reader. After a write, only the links that it affects are resolved again."""

    def __init__(self) -> None:
        self._follower = Follower()
        self._arcs: dict[int, list[Arc]] = {}  # by the row that says them
        self._tally = Tally("")

    def tally(self, session: Session) -> Tally:
        """The graph as the index now has it."""
        try:
            self._catch_up(session)
        except BaseException:
            self._follower.forget()
            raise
        return self._tally

    def _catch_up(self, session: Session) -> None:
        view = session.view()
        linkable = view.of("memory", "page", "edge").with_retired()
        came, went, is_first = self._follower.catch_up(session.catalog, linkable)
        graph = Graph(session.catalog, view)
        if is_first or len(came) + len(went) > _MANY:
            self._arcs, self._tally, arcs = {}, Tally(view.today), graph.all()
        else:
            known = chain.from_iterable(self._arcs.values()) if went else ()
            broken = {arc.row for arc in known if not went.isdisjoint(arc.rests_on)}
            rows = came | went | broken | graph.rows_naming(came)
            for row in rows:
                for arc in self._arcs.pop(row, ()):
                    self._tally.count(arc, -1)
            arcs = graph.said_by(rows)
        for arc in arcs:
            self._arcs.setdefault(arc.row, []).append(arc)
            self._tally.count(arc)


class Related(Result):
    id: str
    title: str
    kind: str
    type: str
    rel: str = ""


class PathEdge(Result):
    rel: str
    target: str


class Shown(Result, kw_only=True):
    id: str
    title: str = ""
    state: str
    path: str = ""
    memory: Record | None = None
    links: tuple[Related, ...] = field(default=(), metadata=ALWAYS)
    backlinks: tuple[Related, ...] = field(default=(), metadata=ALWAYS)
    similar: tuple[Related, ...] = field(default=(), metadata=ALWAYS)
    paths: tuple[PathEdge, ...] = ()
    unresolved: tuple[str, ...] = ()
    changed_sources: tuple[str, ...] = ()


class Vertex(Result):
    id: str
    title: str
    kind: str
    type: str
    degree: int  # how many memories and pages it is linked with


class GraphEdge(Result):
    subject: str
    rel: str
    target: str


class Overview(Result):
    nodes: int
    edges: int
    unresolved: int
    hubs: tuple[Vertex, ...] = field(metadata=ALWAYS)
    unresolved_links: tuple[GraphEdge, ...] = ()


class Network(Result):
    nodes: tuple[Vertex, ...] = field(metadata=ALWAYS)
    edges: tuple[GraphEdge, ...] = field(metadata=ALWAYS)
    truncated: bool | None = None


@operation
def show(session: Session, id: str, *, project: Folder | None = None) -> Shown:
    """A memory or page, by id or by any name that a link could use, with its links, backlinks and likenesses."""
    session = session.at(project)
    view = session.refresh().of("memory", "page")
    entry = require(session, id)
    record, state = entry.record, view.state(entry)
    if state == "quarantined" and session.actor != "user":
        return Shown(id=record.id, state=state)
    arcs = Graph(session.catalog, view).around(entry.row)
    links = linked(session.catalog, view, entry, arcs)
    loose_ends = [arc for arc in arcs if not arc.head]
    return Shown(
        id=record.id,
        title=record.name,
        state=state,
        path=str(entry.file),
        memory=record,
        links=_related(link for link in links if link.outgoing or link.rel == RELATES_TO),
        backlinks=_related(link for link in links if not link.outgoing or link.rel == RELATES_TO),
        similar=_related(Link(other, "", True) for other in _similar(session, view, entry)),
        paths=tuple(dict.fromkeys(PathEdge(arc.rel, arc.target) for arc in loose_ends if arc.rel in PATH_LABELS)),
        unresolved=tuple(dict.fromkeys(arc.target for arc in loose_ends if arc.rel not in PATH_LABELS)),
        changed_sources=changed_sources(session.catalog, view, entry)
        + changed_source(session.journal, entry.record, session.project),
    )


@operation
def graph(session: Session, *, limit: int = HUBS, shared: bool = False, project: Folder | None = None) -> Overview:
    """The `limit` best-linked memories and pages, and as many of the links that lead nowhere yet."""
    session = session.at(project)
    view = _view(session, shared)
    whole = Tally(view.today, Graph(session.catalog, view).all())
    hubs = vertices(session, view, whole, whole.best_linked()[: _checked(limit)])
    dangling = [GraphEdge(*edge) for edge in sorted(whole.unresolved)]
    return Overview(session.catalog.count(view), len(whole.edges), len(dangling), hubs, tuple(dangling[:limit]))


@operation
def network(
    session: Session,
    id: str | None = None,
    *,
    depth: int = 2,
    limit: int | None = None,
    shared: bool = False,
    project: Folder | None = None,
) -> Network:
    """Nodes and edges to draw or export: those within `depth` links of `id`, or else all, the best-linked first."""
    session = session.at(project)
    view = _view(session, shared)
    most = None if limit is None else _checked(limit)
    if id:
        rows, arcs = _within(session, view, require(session, id), depth, most)
        found = Tally(view.today, arcs)
    else:
        found = Tally(view.today, Graph(session.catalog, view).all())
        rows = found.best_linked()
        if most is None or len(rows) <= most:
            alone = session.catalog.newest(view, -1 if most is None else most + 1)
            rows += [entry.row for entry in alone if entry.row not in found.neighbours]
    nodes = vertices(session, view.with_retired(), found, rows[:most])
    ids = {node.id for node in nodes}
    edges = tuple(GraphEdge(*edge) for edge in sorted(found.edges) if edge.subject in ids and edge.target in ids)
    return Network(nodes, edges, len(rows) > len(nodes) or None)


def vertices(session: Session, view: View, tally: Tally, rows: list[int]) -> tuple[Vertex, ...]:
    entries = session.catalog.first(view, rows, len(rows))
    return tuple(Vertex(e.record.id, e.record.name, e.record.kind, e.record.type, tally.degree(e.row)) for e in entries)


def _within(session: Session, view: View, start: Entry, depth: int, most: int | None) -> tuple[list[int], list[Arc]]:
    """The rows within `depth` links of a record, nearest first, and their edges."""
    reader = Graph(session.catalog, view)
    distances, rows, arcs = {start.row: 0}, [start.row], []
    for number, row in enumerate(rows):
        if number == most:
            break
        arcs += (around := reader.around(row))
        for end in (end for arc in around for end in (arc.tail, arc.head) if end and end.until > view.today):
            if end.row not in distances and distances[row] < depth:
                distances[end.row] = distances[row] + 1
                rows.append(end.row)
    return rows, arcs


def _view(session: Session, shared: bool) -> View:
    """With `shared`, nothing private is read, so no title, edge or count can give it away."""
    view = session.refresh().of("memory", "page")
    return replace(view, trees={number: tree for number, tree in view.trees.items() if tree.shared or not shared})


def require(session: Session, name: str) -> Entry:
    """Lines and parts of files have no links, but recall gives their ids, so they can be shown too."""
    passages = session.view().of("source", "line", "instruction")
    entry = lookup.find(session, name) or session.catalog.get(passages, name.strip())
    return entry or resolve(session, name.strip()) or lookup.require(session, name)


def _checked(limit: int) -> int:
    if limit < 1:
        raise HoldtrueError("bad_limit", f"The limit is {limit}.", "Give a whole number from 1.")
    return limit


def _similar(session: Session, view: View, entry: Entry) -> list[Entry]:
    words = terms(f"{entry.record.title} {entry.record.text[:_LIKENESS_CHARS]}")
    matches = search(session.catalog, view, words, _SIMILAR + 1)
    return [match.entry for match in matches if match.entry.row != entry.row][:_SIMILAR]


def _related(links: Iterable[Link]) -> tuple[Related, ...]:
    records = ((link.entry.record, link.rel) for link in links)
    return tuple(dict.fromkeys(Related(r.id, r.name, r.kind, r.type, rel) for r, rel in records))


@operation
def export_graph(
    session: Session,
    format: str = "json",
    id: str | None = None,
    *,
    depth: int = 2,
    limit: int | None = None,
    shared: bool = False,
    project: Folder | None = None,
) -> str:
    """The graph, or the part around `id`, as JSON, GraphML or Mermaid."""
    write = {"json": compact, "graphml": _graphml, "mermaid": _mermaid}[one_of("format", format, FORMATS)]
    return write(network(session, id, depth=depth, limit=limit, shared=shared, project=project))


def _graphml(graph: Network) -> str:
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for name, owner in (("title", "node"), ("kind", "node"), ("type", "node"), ("rel", "edge")):
        SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": "string"})
    body = SubElement(root, "graph", edgedefault="directed")
    for node in graph.nodes:
        element = SubElement(body, "node", id=node.id)
        for name in ("title", "kind", "type"):
            SubElement(element, "data", key=name).text = _fit_for_xml(getattr(node, name))
    for edge in graph.edges:
        element = SubElement(body, "edge", source=edge.subject, target=edge.target)
        SubElement(element, "data", key="rel").text = _fit_for_xml(edge.rel)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}'


def _fit_for_xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", inert(text))


def _mermaid(graph: Network) -> str:
    names = {node.id: f"n{number}" for number, node in enumerate(graph.nodes, 1)}  # an id could be a keyword
    lines = ["graph LR", *(f"  {names[node.id]}[{_quoted(node.title)}]" for node in graph.nodes)]
    for edge in graph.edges:
        arrow = "---" if edge.rel == RELATES_TO else "-->"
        lines.append(f"  {names[edge.subject]} {arrow}|{_quoted(edge.rel)}| {names[edge.target]}")
    return "\n".join(lines)


def _quoted(text: str) -> str:
    """A Mermaid label, with whatever could be markup written as a character code."""
    return '"{}"'.format(re.sub(r"[^\w ,.'/-]", lambda match: f"#{ord(match[0])};", inert(text)))
