import click

from holdtrue.content.graph import Shown, show
from holdtrue.surfaces.cli import console, several


@click.command()
@several.ids
@console.common
def command(ids: tuple[str, ...]) -> None:
    """Show a memory or page with its links, backlinks and similar memories.

    \b
    holdtrue show k3v9x0q2ab
    holdtrue show k3v9 m7d2
    holdtrue show "Release runbook"
    """
    session = console.session()
    several.report(ids, lambda id: show(session, id), render)


def render(result: Shown) -> None:
    console.say((result.title, "bold"), (f"  {result.id}", "dim"))
    if record := result.memory:
        facts = (record.type or record.kind, record.visibility, result.state, record.updated_at[:10])
        console.say((" · ".join((*facts, *(f"#{tag}" for tag in record.tags))), "dim"))
        console.say(f"\n{record.text}\n")
        details = {
            "Source": record.source,
            "Changed since it was written": ", ".join(result.changed_sources),
            "Supersedes": ", ".join(record.supersedes),
            "Replaced by": record.superseded_by,
            "Rules": "; ".join(record.enforce),
            "When": "; ".join(record.when),
            "Paths": "; ".join(f"{edge.rel} {edge.target}" for edge in result.paths),
            "Unresolved": "; ".join(result.unresolved),
        }
        for label, value in details.items():
            if value:
                console.say((f"{label}: ", "bold"), value)
    for label, related in (("Links", result.links), ("Backlinks", result.backlinks), ("Similar", result.similar)):
        if related:
            console.say((label, "bold"))
        for other in related:
            console.say((f"  {other.id}  ", "dim"), other.title, (f"  {other.rel}".rstrip(), "cyan"))
