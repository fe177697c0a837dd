"""The graph in the formats that other tools draw."""

import re

from holdtrue.content.graph.neighbours import Network, network
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store.kinds.edges import RELATES_TO
from holdtrue.model.errors import one_of
from holdtrue.model.result import compact
from holdtrue.model.text import inert

FORMATS = ("json", "graphml", "mermaid")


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
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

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
