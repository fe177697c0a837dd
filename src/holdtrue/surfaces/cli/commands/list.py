from typing import Any

import click

from holdtrue.model.text import one_line
from holdtrue.retrieval.browsing import Listing, list_memories
from holdtrue.surfaces.cli import console


@click.command()
@click.option("--type", "--memory-type", help="Only this type, or `page`.")
@click.option("--tags", multiple=True, help="All must match.")
@click.option("--archived", is_flag=True, help="What is archived or expired, instead.")
@click.option("--all-projects", is_flag=True, help="Other projects' memories too.")
@click.option("--limit", type=int, default=50, help="How many. Default 50.")
@click.option("--offset", type=int, default=0, help="How many to skip.")
@console.common
def command(tags: tuple[str, ...], **options: Any) -> None:
    """List the memories that apply here, newest first.

    \b
    holdtrue list
    holdtrue list --type decision --tags ops
    """
    console.report(list_memories(console.session(), tags=console.joined(tags), **options), render)


def render(result: Listing) -> None:
    for item in result.items:
        state = "" if item.state == "ready" else item.state
        notes = (item.project or "everywhere", item.visibility, state, *(f"#{tag}" for tag in item.tags))
        start = f"{item.id}  {item.updated_at[:10]}  {item.type:<10}  "
        console.say((start, "dim"), one_line(item.title), (f"  {' · '.join(filter(None, notes))}", "dim"))
    if not result.items:
        console.say("No memory is listed. `holdtrue review inbox` shows what waits; `--all-projects` looks further.")
    if result.has_more:
        console.say(("There are more: raise --limit, or skip these with --offset.", "dim"))
