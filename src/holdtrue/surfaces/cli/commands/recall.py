from typing import Any

import click

from holdtrue.model.titles import repeats
from holdtrue.retrieval.recall.brief_text import Brief
from holdtrue.retrieval.recall.packet import Item, Packet
from holdtrue.retrieval.recall.recall import recall
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import reported, say, session, warn

commands = console.Commands()
_COLOURS = {"strong": "green", "moderate": "cyan", "weak": "yellow"}


@commands.command()
@click.argument("query", nargs=-1)
@click.option("--budget", default="small", help="micro, small (default), medium or large.")
@click.option("--mode", help="brief: what an agent gets at the start of a session. conversations: search those kept.")
@click.option("--as-of", metavar="YYYY-MM-DD", help="What held on that day, in the words it had then.")
@click.option("--memory-type", help="Only memories of this type.")
@click.option("--tags", multiple=True, callback=console.joined, help="All must match. With no query, list the newest.")
@click.option("--id", help="Fetch one memory whole.")
@click.option("--full", is_flag=True, help="Whole bodies, within the budget.")
@click.option("--limit", type=int, help="The best N, weak ones included.")
@click.option("--spread", type=int, help="Steps that association may take: 0 for direct hits only. Default 1.")
@click.option("--session", help="Recalls with the same name prime each other.")
def recall_command(query: tuple[str, ...], **options: Any) -> None:
    """Ask a question, or with none get the brief.

    \b
    holdtrue recall "which port does staging use?"
    holdtrue recall "what did we decide last month?"
    holdtrue recall staging port --as-of 2026-03-01
    """
    result = reported(recall(session(), " ".join(query), **options))
    if isinstance(result, Brief):
        say(result.brief)
        return
    if isinstance(result, Packet):
        for item in result.ranked:
            _say_item(item)
        if time := result.time:
            span = f"As of {time.as_of}." if time.as_of else f"From {time.start} to {time.end}."
            say((f"{span} {time.note}".strip(), "dim"))
        say((result.recall_capsule, "dim"))
    else:
        for found in result.conversations:
            say((f"{found.date}  {found.client}", "bold"), (f"  {found.resume}", "dim"))
            console.say_quoted(f"{'You' if found.role == 'user' else 'Agent'}: {found.text}")
        if not result.conversations:
            say(result.agent_guidance)
    if result.has_more:
        say(("There is more: raise --budget or --limit.", "dim"))


def _say_item(item: Item) -> None:
    state = item.recall["state"]
    facts = (item.type, item.path, item.project and f"from {item.project}", item.via != "direct" and item.via)
    lines = item.text.split("\n")
    repeats_text = repeats(item.title, item.text) and lines[0]
    say((lines.pop(0) if repeats_text else item.title or item.id, "bold"))
    for line in lines:
        say(f"  {line}")
    say(
        (f"  {item.confidence}", _COLOURS.get(item.confidence, "dim")),
        (f"  {state}" if state != "ready" else "", "yellow"),
        ("  " + " · ".join(fact for fact in (*facts, item.updated_at, item.id) if fact), "dim"),
    )
    if item.disputed:
        warn(f"  disputed: it may contradict {', '.join(item.disputed)}; see `holdtrue review`")
    for gone in item.stale_paths:
        moved = f", now {gone.successor}" if gone.successor else ""
        say((f"  stale: {gone.path} {gone.symbol}".rstrip() + f" ({gone.reason}{moved})", "red"))
    warn(*(f"  changed: {change}" for change in item.changed))
    warn(*(f"  its source has changed: {source}" for source in item.changed_sources))
    warn(*(f"  only on the branch {thing.branch}: {thing.kind} {thing.path}" for thing in item.other_branch))
    if item.correction:
        said = item.correction.text or ("it is outdated" if item.correction.outdated else "see `holdtrue review`")
        warn(f"  the {item.correction.by}'s correction waits: {said}")
    console.say_fields({"evidence": item.evidence})
    if item.unchecked:
        warn("  unchecked: time ran out; `holdtrue stale` has no limit")
    if item.verified:
        say((f"  verified against the code at {item.verified.commit}", "green"))
    say()
