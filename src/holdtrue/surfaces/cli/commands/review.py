"""Deciding what waits, looking over the store, and tidying it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import click

from holdtrue.learning import preview
from holdtrue.learning.reader.backlog import settle_memories
from holdtrue.maintenance import audit, consolidate, explain, mend
from holdtrue.model.text import one_line
from holdtrue.retrieval.reminders import verdicts
from holdtrue.surfaces.cli import console, inbox
from holdtrue.surfaces.cli.commands import learn, memories, rules
from holdtrue.surfaces.cli.console import F, each_reported, note, reported, say, say_fields, session
from holdtrue.writing import forget
from holdtrue.writing.inbox import review
from holdtrue.writing.sweep import sweep

commands = console.Commands()
_INBOX_PAGE = 200
_ids = click.argument("ids", nargs=-1, metavar="[ID]...", callback=console.joined)
_offset = click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip this many first.")


def _limit(default: int | None = None) -> Callable[[F], F]:
    help = f"List at most this many ({default})." if default else "List at most this many."
    return click.option("--limit", type=click.IntRange(1), default=default, metavar="N", help=help)


@commands.group(invoke_without_command=True)
@console.as_json
@console.in_project
@click.pass_context
def review_group(context: click.Context) -> None:
    """Go through the inbox, and look after the store.

    With no action, at a terminal, it walks through the inbox one key at a time.

    \b
    holdtrue review
    holdtrue review approve k3v9x0q2ab
    holdtrue review archive k3v9x0q2ab --replaced-by m7c4t8w1xe
    """
    if not context.invoked_subcommand:
        inbox.walk(session()) if console.is_interactive() else context.invoke(inbox_command)


@review_group.command()
@_limit(_INBOX_PAGE)
@_offset
@click.option("--kind", metavar="KIND", help="Only items of this kind, such as proposal or rule.")
def inbox_command(**options: Any) -> None:
    """List what waits for you, a page at a time."""
    result = reported(preview.inbox(session(), **options))
    for item in result.items:
        inbox.say_item(item, whole=False)
        say()
    if not result.count:
        say("Nothing waits.")
        return
    say(f"{result.count} waiting: {_counts(result.counts)}.")
    if result.has_more:
        say(f"{len(result.items)} are shown. `--offset N` skips to the next ones, and `--kind` picks a kind.")
    say(("Decide with `holdtrue review`, or `holdtrue review approve|reject ID`.", "dim"))


@review_group.command()
@_ids
@click.option("--all", is_flag=True, help="Everything that carries no rules and no warning.")
@click.option("--to", metavar="lines|project", help="Save a proposal as a line; or share a finding with the project.")
@click.option("--text", metavar="TEXT", help="Correct a proposal: save this text in its place.")
@click.option("--acknowledge", is_flag=True, help="With --to lines: you have read the proposal's warning.")
@click.option(
    "--supersedes", multiple=True, callback=console.joined, metavar="ID", help="Settle a conflict: archive this memory."
)
@click.option("--force", is_flag=True, help="Settle a conflict: keep both.")
@click.option("--yes", is_flag=True, help="Don't ask again about rules that you have seen.")
@console.dry_run
def approve(ids: str | None, yes: bool, dry_run: bool, **options: Any) -> None:
    """Approve inbox items, or apply an item of the plan."""
    if ids and consolidate.names_suggestion(ids):
        _report_applied(consolidate.apply_suggestion(session(), ids, dry_run=dry_run))
        return
    seen = _agree_to_rules(ids) if ids and console.is_interactive() and not (yes or dry_run) else None
    inbox.say_decided(reported(review.approve(session(), ids, seen=seen, dry_run=dry_run, **options)))


def _agree_to_rules(ids: str) -> dict[str, str]:
    ruled = preview.with_previews(session(), [item for item in review.look_up(session(), ids) if item.has_rules])
    for item in ruled:
        inbox.say_item(item)
    if ruled:
        console.require_agreement("Approve, with these rules?")
    return {item.id: item.version for item in ruled}


@review_group.command()
@_ids
@click.option("--all", is_flag=True, help="Every proposal that carries no rules and no warning.")
@console.dry_run
def reject(ids: str | None, all: bool, dry_run: bool) -> None:
    """Turn down inbox items, or dismiss an item of the plan."""
    if ids and consolidate.names_suggestion(ids):
        _report_applied(consolidate.dismiss_suggestion(session(), ids, dry_run=dry_run))
    else:
        inbox.say_decided(reported(review.reject(session(), ids, all=all, dry_run=dry_run)))


@review_group.command()
@console.ids
def explain_command(ids: tuple[str, ...]) -> None:
    """Show a memory's origin, lineage, links, checks and use."""
    for result in each_reported(ids, explain.explain):
        facts = ", ".join(filter(None, (result.type, result.scope and f"{result.scope} scope", result.visibility)))
        say((result.id, "bold"), f"  {result.title}  ", (result.state, "cyan"), (f"  {facts}", "dim"))
        console.say_quoted(result.text)
        fields = {"rules": "; ".join(result.rules), "waiting": result.waiting}
        if origin := result.origin:
            fields["origin"] = f"{origin.at}, {origin.how}" + (f" by the {origin.by}" if origin.by else "")
            fields |= {"approved by": origin.approved_by, "source": origin.source, "author": origin.author}
            fields |= {"capture": origin.capture, "file": origin.path}
        if lineage := result.lineage:
            fields["revisions"] = str(lineage.revisions)
            fields["supersedes"] = "; ".join(f"{other.id} {other.title}" for other in lineage.supersedes)
            fields["superseded by"] = "; ".join(f"{other.id} {other.title}" for other in lineage.superseded_by)
        fields["links"] = "; ".join(f"{link.rel} {link.id} {link.title}" for link in result.links)
        fields["backlinks"] = "; ".join(f"{link.rel} {link.id} {link.title}" for link in result.backlinks)
        fields["paths"] = "; ".join(f"{edge.rel} {edge.target}" for edge in result.paths)
        if checks := result.checks:
            fields["verified at"] = checks.verified.commit if checks.verified else ""
            fields["changed"] = "; ".join(checks.changed)
            fields["stale"] = "; ".join(f"{path.path} ({path.reason})" for path in checks.stale_paths)
            fields["other branch"] = "; ".join(f"{thing.path} ({thing.branch})" for thing in checks.other_branch)
        if use := result.use:
            fields["given to agents"] = f"{_counts(use.events)}; last {use.last}" if use.count else "never"
        say_fields(fields)


@review_group.command()
@_limit()
def profile(limit: int | None) -> None:
    """Show what is known about you."""
    result = reported(audit.profile(session(), limit=limit))
    sections = {
        "Standing preferences": result.standing_preferences,
        "Preferences for some tasks": result.preferences,
        "Also known": result.other,
    }
    for heading in filter(sections.get, sections):
        say((heading, "bold"))
        inbox.say_candidates(sections[heading])
    if not any(sections.values()):
        say("Nothing is known about you yet.")
    say_fields({"projects": _counts(result.projects), "tags": _counts(result.tags)})
    if result.has_more:
        say("There is more: raise --limit.")


@review_group.command()
def audit_command() -> None:
    """Check the store's health. Exits 1 on a faulty file, a conflict or a stale memory."""
    result = reported(console.with_progress("Comparing", audit.audit, session()))
    verdict = ("Healthy", "green") if result.healthy else ("Needs attention", "yellow")
    say(verdict, f": {result.memories} memories, {result.rules_in_force} rules in force.")
    for name in ("states", "types", "visibilities", "inbox", "consolidation"):
        say_fields({name: _counts(getattr(result, name))})
    say_fields({"never given to an agent": str(result.never_given), "unresolved links": str(result.unresolved_links)})
    console.say_problems(result.problems)
    note(*result.next_steps)


@review_group.command()
@click.argument("id", required=False)
@_limit()
def log(id: str | None, limit: int | None) -> None:
    """List every change and who made it, newest first."""
    result = reported(audit.log(session(), id, limit=limit))
    for change in result.entries:
        notes = "  ".join(filter(None, (change.detail, change.undo and f"undo: {change.undo}")))
        what = f"  {change.actor:5}  {change.action:10}  {change.id}  {one_line(change.title)}  "
        say((change.at, "dim"), what, (notes, "dim"))
    if not result.entries:
        say("No changes are on record.")
    elif result.has_more:
        say("There are earlier changes: raise --limit.")


@review_group.command()
@console.ids
@click.option("--replaced-by", metavar="ID", help="Queries and links that led to it lead here instead.")
@console.dry_run
def archive(ids: tuple[str, ...], **options: Any) -> None:
    """Archive a memory, or merge it into another."""
    for result in each_reported(ids, forget.forget, **options):
        memories.say_forgotten(result)


@review_group.command()
@console.ids
def restore(ids: tuple[str, ...]) -> None:
    """Bring an archived memory back."""
    for result in each_reported(ids, forget.restore):
        say(f"Restored {result.id}. {result.next_step}".strip() if result.restored else f"{result.id} is not archived.")


@review_group.command()
@console.ids
def helped(ids: tuple[str, ...]) -> None:
    """Say that a reminder helped."""
    for result in each_reported(ids, verdicts.helped):
        say(f"{result.id} {result}. {result.note}".strip())


@review_group.command()
@console.ids
def noise(ids: tuple[str, ...]) -> None:
    """Say that a reminder was noise. What is noise more often than not stops coming there."""
    for result in each_reported(ids, verdicts.noise):
        say(f"{result.id} {result}. {result.note}".strip())


@review_group.command()
@click.argument("id")
def confirm(id: str) -> None:
    """Say that a stale memory is still true, which clears its findings."""
    result = reported(mend.confirm(session(), id))
    say(f"Confirmed {result.id}." if result.cleared else f"The code has nothing against {result.id}.")
    for finding in result.cleared:
        say_fields({"cleared": finding})


@commands.command()
@click.option("--apply", metavar="ITEM", help="Carry out this item of the plan.")
@click.option("--keep", metavar="ID", help="With --apply: the side of a merge, conflict or dispute to keep.")
@click.option("--text", help="With --apply: the principle behind a cluster.")
@click.option("--dismiss", metavar="ITEM", help="Never suggest this item again.")
@click.option("--sweep", "sweeps", is_flag=True, help="Archive up to five old, unused, unlinked memories.")
@_limit(50)
@_offset
@click.option("--yes", "-y", is_flag=True, help="Send close pairs to the reader without asking.")
@console.dry_run
def consolidate_command(
    apply: str | None, keep: str | None, text: str | None, dismiss: str | None, sweeps: bool, dry_run: bool, **rest: Any
) -> None:
    """Plan merges and other tidying. Each item is applied on its own.

    With a reader, it first asks that which of two close memories stands, after showing the cost.

    \b
    holdtrue consolidate
    holdtrue consolidate --apply plan-k3v9x0q2
    """
    if sum(map(bool, (apply, dismiss, sweeps))) > 1 or ((keep or text) and not apply):
        raise click.UsageError("Give one of --apply, --dismiss and --sweep; --keep and --text go with --apply.")
    if apply:
        _report_applied(consolidate.apply_suggestion(session(), apply, keep=keep, text=text, dry_run=dry_run))
    elif dismiss:
        _report_applied(consolidate.dismiss_suggestion(session(), dismiss, dry_run=dry_run))
    elif not sweeps:
        _report_plan(dry_run=dry_run, **rest)
    elif swept := ", ".join(reported(sweep(session(), dry_run=dry_run)).archived):
        say(f"{'Would archive' if dry_run else 'Archived'} {swept}. `holdtrue review restore ID` brings one back.")
    else:
        say("Nothing to sweep.")


def _report_plan(limit: int, offset: int, yes: bool, dry_run: bool) -> None:
    settled = learn.with_consent(partial(settle_memories, session()), yes=yes, dry_run=dry_run)
    plan = console.with_progress("Comparing", consolidate.consolidate, session(), limit=limit, offset=offset)
    learn.say_reading(reported(replace(plan, reader=settled)).reader)
    for item in plan.items:
        say((item.id, "bold"), "  ", (item.kind, "cyan"), f"  keeps {item.keep}" if item.keep else "")
        inbox.say_candidates(item.memories)
        say((f"  {item.reason}\n", "dim"))
    how = "Run `holdtrue consolidate --apply ITEM`, or `--dismiss ITEM`."
    how += " `--offset N` shows more." if plan.has_more else ""
    say(f"{len(plan.items)} of {plan.count} shown. {how}" if plan.count else "Nothing to tidy.")


def _report_applied(result: consolidate.AppliedSuggestion) -> None:
    reported(result)
    kept = f"; kept {result.kept}" if result.kept and result.ok else ""
    archived = f"; archived {', '.join(result.archived)}" if result.archived else ""
    say((result.action, "green" if result.ok else "yellow"), f" {result.id}{kept}{archived}")
    note(console.DRY_RUN if result.dry_run else result.next_step)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())


for _also_an_action in (memories.forget_command, consolidate_command, rules.receipt_command):
    review_group.add_command(_also_an_action)
