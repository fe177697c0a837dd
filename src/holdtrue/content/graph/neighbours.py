"""Reading the graph: one memory with its links, the hubs, and a neighbourhood to draw."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from holdtrue.content.graph.edges import resolve
from holdtrue.content.graph.tally import Tally
from holdtrue.core import lookup
from holdtrue.core.index.citations import changed_sources
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.index.graph import Arc, Graph, Link, linked
from holdtrue.core.index.search import search
from holdtrue.core.index.terms import terms
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store.imported import changed_source
from holdtrue.core.store.kinds.edges import PATH_LABELS, RELATES_TO
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result

_SIMILAR = 8
_LIKENESS_CHARS = 2_000  # how much of a text is compared


@frozen
class Related(Result):
    id: str
    title: str
    kind: str
    type: str
    rel: str = ""


@frozen
class PathEdge(Result):
    rel: str
    target: str


@frozen(kw_only=True)
class Shown(Result):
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


@frozen
class Vertex(Result):
    id: str
    title: str
    kind: str
    type: str
    degree: int  # how many memories and pages it is linked with


@dataclass(frozen=True, slots=True, order=True)
class Connection(Result):
    subject: str
    rel: str
    target: str


@frozen
class Overview(Result):
    nodes: int
    edges: int
    unresolved: int
    hubs: tuple[Vertex, ...] = field(metadata=ALWAYS)
    unresolved_links: tuple[Connection, ...] = ()


@frozen
class Network(Result):
    nodes: tuple[Vertex, ...] = field(metadata=ALWAYS)
    edges: tuple[Connection, ...] = field(metadata=ALWAYS)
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
def graph(session: Session, *, limit: int = 10, shared: bool = False, project: Folder | None = None) -> Overview:
    """The `limit` best-linked memories and pages, and as many of the links that lead nowhere yet."""
    session = session.at(project)
    view = _view(session, shared)
    whole = Tally(view.today, Graph(session.catalog, view).all())
    hubs = vertices(session, view, whole, whole.best_linked()[: _checked(limit)])
    dangling = [Connection(*edge) for edge in sorted(whole.unresolved)]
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
    edges = tuple(sorted(Connection(*edge) for edge in found.edges if edge.subject in ids and edge.target in ids))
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
    entry = lookup.find(session, name) or session.catalog.get(
        session.view().of("source", "line", "instruction"), name.strip()
    )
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
