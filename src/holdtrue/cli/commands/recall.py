from typing import Any

import click

from holdtrue.cli import console
from holdtrue.ops.recall import recall
from holdtrue.recall.brief import Brief
from holdtrue.recall.packet import Packet


@click.command()
@click.argument("query", nargs=-1)
@click.option("--budget", default="small", help="micro, small (default), medium or large.")
@click.option("--mode", help="brief: what an agent gets at the start of a session.")
@click.option("--memory-type", help="Only memories of this type.")
@click.option("--tags", multiple=True, help="All must match. With no query, list the newest.")
@click.option("--id", help="Fetch one memory whole.")
@click.option("--full", is_flag=True, help="Whole bodies, within the budget.")
@click.option("--limit", type=int, help="The best N, weak ones included.")
@console.common
def command(query: tuple[str, ...], tags: tuple[str, ...], **options: Any) -> None:
    """Ask a question, or with none get the brief.

    \b
    holdtrue recall "which port does staging use?"
    """
    console.report(recall(console.session(), " ".join(query), tags=console.joined(tags), **options), render)


def render(result: Packet | Brief) -> None:
    if isinstance(result, Brief):
        console.say(result.brief)
        return
    for item in result.items:
        console.say((item.title, "bold"), (f"  {item.id}", "dim"))
        console.say(f"  {item.text}")
    console.say((result.recall_capsule, "dim"))
