import click

from holdtrue.content.graph import FORMATS, Overview, export_graph, graph
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("id", required=False)
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help="Export the nodes and edges.")
@click.option("--depth", type=click.IntRange(0), default=2, help="With ID: how many links away to go.")
@click.option("--limit", type=click.IntRange(1), help="How many hubs (10), or nodes in an export (all).")
@click.option("--shared", is_flag=True, help="Leave out all that is private.")
@console.common
def command(id: str | None, format: str | None, depth: int, limit: int | None, shared: bool) -> None:
    """List the hubs and unresolved links, or export the graph.

    With ID, export only what lies around that memory.

    \b
    holdtrue graph
    holdtrue graph --format graphml > memory.graphml
    holdtrue graph ADR-7 --format mermaid
    """
    if format or id:
        console.say(export_graph(console.session(), format or "json", id, depth=depth, limit=limit, shared=shared))
    else:
        console.report(graph(console.session(), limit=limit or 10, shared=shared), render)


def render(result: Overview) -> None:
    console.say(f"{result.nodes:,} memories and pages, {result.edges:,} edges, {result.unresolved:,} unresolved.")
    if result.hubs:
        console.say(("Hubs", "bold"))
    for hub in result.hubs:
        console.say(f"{hub.degree:>6}  ", (f"{hub.id}  ", "dim"), hub.title)
    if result.unresolved_links:
        console.say(("Unresolved", "bold"))
    for link in result.unresolved_links:
        console.say((f"  {link.subject} {link.rel} ", "dim"), link.target)
