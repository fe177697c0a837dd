from typing import TYPE_CHECKING, Any

import click

from holdtrue.model.titles import repeats
from holdtrue.retrieval.recall.brief_text import Brief
from holdtrue.retrieval.recall.packet import Item, Packet
from holdtrue.retrieval.recall.recall import recall
from holdtrue.surfaces.cli import console

if TYPE_CHECKING:
    from holdtrue.retrieval.recall.conversations import Conversations

_COLOURS = {"strong": "green", "moderate": "cyan", "weak": "yellow"}


@click.command()
@click.argument("query", nargs=-1)
@click.option("--budget", default="small", help="micro, small (default), medium or large.")
@click.option("--mode", help="brief: what an agent gets at the start of a session. conversations: search those kept.")
@click.option("--as-of", metavar="YYYY-MM-DD", help="What held on that day, in the words it had then.")
@click.option("--memory-type", help="Only memories of this type.")
@click.option("--tags", multiple=True, help="All must match. With no query, list the newest.")
@click.option("--id", help="Fetch one memory whole.")
@click.option("--full", is_flag=True, help="Whole bodies, within the budget.")
@click.option("--limit", type=int, help="The best N, weak ones included.")
@click.option("--spread", type=int, help="Steps that association may take: 0 for direct hits only. Default 1.")
@click.option("--session", help="Recalls with the same name prime each other.")
@console.common
def command(query: tuple[str, ...], tags: tuple[str, ...], **options: Any) -> None:
    """Ask a question, or with none get the brief.

    \b
    holdtrue recall "which port does staging use?"
    holdtrue recall "what did we decide last month?"
    holdtrue recall staging port --as-of 2026-03-01
    """
    console.report(recall(console.session(), " ".join(query), tags=console.joined(tags), **options), render)


def render(result: "Packet | Brief | Conversations") -> None:
    if not isinstance(result, Packet | Brief):
        _render_conversations(result)
        return
    if isinstance(result, Brief):
        console.say(result.brief)
        return
    for item in result.ranked:
        _render_item(item)
    if time := result.time:
        span = f"As of {time.as_of}." if time.as_of else f"From {time.start} to {time.end}."
        console.say((f"{span} {time.note}".strip(), "dim"))
    console.say((result.recall_capsule, "dim"))
    if result.has_more:
        console.say(("There is more: raise --budget or --limit.", "dim"))


def _render_conversations(result: "Conversations") -> None:
    for found in result.conversations:
        console.say((f"{found.date}  {found.client}", "bold"), (f"  {found.resume}", "dim"))
        for line in f"{'You' if found.role == 'user' else 'Agent'}: {found.text}".splitlines():
            console.say(("  | ", "dim"), line)
    if not result.conversations:
        console.say(result.agent_guidance)
    if result.has_more:
        console.say(("There is more: raise --budget or --limit.", "dim"))


def _render_item(item: Item) -> None:
    state = item.recall["state"]
    facts = (item.type, item.path, item.project and f"from {item.project}", item.via != "direct" and item.via)
    lines = item.text.split("\n")
    repeats_text = repeats(item.title, item.text) and lines[0]
    console.say((lines.pop(0) if repeats_text else item.title or item.id, "bold"))
    for line in lines:
        console.say(f"  {line}")
    console.say(
        (f"  {item.confidence}", _COLOURS.get(item.confidence, "dim")),
        (f"  {state}" if state != "ready" else "", "yellow"),
        ("  " + " · ".join(fact for fact in (*facts, item.updated_at, item.id) if fact), "dim"),
    )
    if item.disputed:
        console.say((f"  disputed: it may contradict {', '.join(item.disputed)}; see `holdtrue review`", "yellow"))
    for gone in item.stale_paths:
        moved = f", now {gone.successor}" if gone.successor else ""
        console.say((f"  stale: {gone.path} {gone.symbol}".rstrip() + f" ({gone.reason}{moved})", "red"))
    for change in item.changed:
        console.say((f"  changed: {change}", "yellow"))
    for source in item.changed_sources:
        console.say((f"  its source has changed: {source}", "yellow"))
    for thing in item.other_branch:
        console.say((f"  only on the branch {thing.branch}: {thing.kind} {thing.path}", "yellow"))
    if item.correction:
        said = item.correction.text or ("it is outdated" if item.correction.outdated else "see `holdtrue review`")
        console.say((f"  the {item.correction.by}'s correction waits: {said}", "yellow"))
    if item.evidence:
        console.say((f"  evidence: {', '.join(item.evidence)}", "dim"))
    if item.unchecked:
        console.say(("  unchecked: time ran out; `holdtrue stale` has no limit", "yellow"))
    if item.verified:
        console.say((f"  verified against the code at {item.verified.commit}", "green"))
    console.say()
