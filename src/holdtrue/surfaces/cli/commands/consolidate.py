from dataclasses import replace
from functools import partial

import click

from holdtrue.learning.reader.backlog import settle_memories
from holdtrue.maintenance.consolidate import (
    AppliedSuggestion,
    Consolidation,
    apply_suggestion,
    consolidate,
    dismiss_suggestion,
)
from holdtrue.surfaces.cli import console, reader_views, review_views
from holdtrue.writing.sweep import Swept, sweep

_PAGE = 50


@click.command()
@click.option("--apply", metavar="ITEM", help="Carry out this item of the plan.")
@click.option("--keep", metavar="ID", help="With --apply: the side of a merge, conflict or dispute to keep.")
@click.option("--text", help="With --apply: the principle behind a cluster.")
@click.option("--dismiss", metavar="ITEM", help="Never suggest this item again.")
@click.option("--sweep", "sweeps", is_flag=True, help="Archive up to five old, unused, unlinked memories.")
@click.option("--limit", type=click.IntRange(1), default=_PAGE, metavar="N", help=f"List at most this many ({_PAGE}).")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip this many first.")
@click.option("--yes", "-y", is_flag=True, help="Send close pairs to the reader without asking.")
@console.dry_run
@console.common
def command(
    apply: str | None,
    keep: str | None,
    text: str | None,
    dismiss: str | None,
    sweeps: bool,
    limit: int,
    offset: int,
    yes: bool,
    dry_run: bool,
) -> None:
    """Plan merges and other tidying. Each item is applied on its own.

    With a reader, it first asks that which of two close memories stands, after showing the cost.

    \b
    holdtrue consolidate
    holdtrue consolidate --apply plan-k3v9x0q2
    """
    if sum(map(bool, (apply, dismiss, sweeps))) > 1 or ((keep or text) and not apply):
        raise click.UsageError("Give one of --apply, --dismiss and --sweep; --keep and --text go with --apply.")
    session = console.session()
    if apply:
        console.report(apply_suggestion(session, apply, keep=keep, text=text, dry_run=dry_run), render_applied)
    elif dismiss:
        console.report(dismiss_suggestion(session, dismiss, dry_run=dry_run), render_applied)
    elif sweeps:
        console.report(sweep(session, dry_run=dry_run), render_swept)
    else:
        settled = reader_views.with_consent(partial(settle_memories, session), yes=yes, dry_run=dry_run)
        with console.progress("Comparing") as progress:
            plan = consolidate(session, limit=limit, offset=offset, progress=progress)
        console.report(replace(plan, reader=settled), render)


def render(plan: Consolidation) -> None:
    reader_views.report(plan.reader)
    for item in plan.items:
        console.say((item.id, "bold"), "  ", (item.kind, "cyan"), f"  keeps {item.keep}" if item.keep else "")
        review_views.candidates(item.memories)
        console.say((f"  {item.reason}\n", "dim"))
    how = "Run `holdtrue consolidate --apply ITEM`, or `--dismiss ITEM`."
    how += " `--offset N` shows more." if plan.has_more else ""
    console.say(f"{len(plan.items)} of {plan.count} shown. {how}" if plan.count else "Nothing to tidy.")


def render_applied(result: AppliedSuggestion) -> None:
    kept = f"; kept {result.kept}" if result.kept and result.ok else ""
    archived = f"; archived {', '.join(result.archived)}" if result.archived else ""
    console.say((result.action, "green" if result.ok else "yellow"), f" {result.id}{kept}{archived}")
    if note := "Dry run: nothing was changed." if result.dry_run else result.next_step:
        console.say(note)


def render_swept(result: Swept) -> None:
    if result.archived:
        verb = "Would archive" if result.dry_run else "Archived"
        console.say(f"{verb} {', '.join(result.archived)}. `holdtrue review restore ID` brings one back.")
    else:
        console.say("Nothing to sweep.")
