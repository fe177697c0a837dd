"""Looking at memories, and changing or erasing one."""

from typing import Any

import click

from holdtrue.content.graph import show
from holdtrue.content.lines import DISPOSITIONS
from holdtrue.core.store.secrets import Redactor
from holdtrue.maintenance.purge import Purged, purge, unsaved_edit
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import counted, one_line
from holdtrue.retrieval.browsing import list_memories
from holdtrue.retrieval.why import why, why_reminded
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import each_reported, note, reported, say, session, warn
from holdtrue.writing.forget import Forgotten, forget
from holdtrue.writing.history import edit, history, revert, source

commands = console.Commands()


@commands.command()
@click.option("--type", "--memory-type", help="Only this type, or `page`.")
@click.option("--tags", multiple=True, callback=console.joined, help="All must match.")
@click.option("--archived", is_flag=True, help="What is archived or expired, instead.")
@click.option("--all-projects", is_flag=True, help="Other projects' memories too.")
@click.option("--limit", type=int, default=50, help="How many. Default 50.")
@click.option("--offset", type=int, default=0, help="How many to skip.")
def list_command(**options: Any) -> None:
    """List the memories that apply here, newest first.

    \b
    holdtrue list
    holdtrue list --type decision --tags ops
    """
    result = reported(list_memories(session(), **options))
    for item in result.items:
        state = "" if item.state == "ready" else item.state
        notes = (item.project or "everywhere", item.visibility, state, *(f"#{tag}" for tag in item.tags))
        start = f"{item.id}  {item.updated_at[:10]}  {item.type:<10}  "
        say((start, "dim"), one_line(item.title), (f"  {' · '.join(filter(None, notes))}", "dim"))
    if not result.items:
        say("No memory is listed. `holdtrue review inbox` shows what waits; `--all-projects` looks further.")
    if result.has_more:
        say(("There are more: raise --limit, or skip these with --offset.", "dim"))


@commands.command()
@console.ids
def show_command(ids: tuple[str, ...]) -> None:
    """Show a memory or page with its links, backlinks and similar memories.

    \b
    holdtrue show k3v9x0q2ab
    holdtrue show k3v9 m7d2
    holdtrue show "Release runbook"
    """
    for result in each_reported(ids, show):
        say((result.title, "bold"), (f"  {result.id}", "dim"))
        if record := result.memory:
            facts = (record.type or record.kind, record.visibility, result.state, record.updated_at[:10])
            say((" · ".join((*facts, *(f"#{tag}" for tag in record.tags))), "dim"))
            say(f"\n{record.text}\n")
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
            for label in filter(details.get, details):
                say((f"{label}: ", "bold"), details[label])
        for label, related in (("Links", result.links), ("Backlinks", result.backlinks), ("Similar", result.similar)):
            if related:
                say((label, "bold"))
            for other in related:
                say((f"  {other.id}  ", "dim"), other.title, (f"  {other.rel}".rstrip(), "cyan"))


@commands.command()
@click.argument("id")
def edit_command(id: str) -> None:
    """Open a memory in $EDITOR.

    \b
    holdtrue edit k3v9x0q2ab
    """
    before = source(session(), id)
    content = click.edit(before.content, extension=".md", require_save=False) or before.content
    try:
        result = reported(edit(session(), before.id, content, version=before.version))
    except HoldtrueError as error:
        kept = session().home / unsaved_edit(before.id)
        kept.write_text(Redactor()(content), encoding="utf-8")
        error.next_step += f" Your text is kept in {kept}."
        raise
    say(f"Saved {result.id}." if result.changed else "Nothing changed.")
    console.say_redacted(result.redacted)
    warn(result.warning)


@commands.command()
@console.ids
@click.option("--restore", type=int, metavar="N", help="Bring back revision N, as a new revision.")
def history_command(ids: tuple[str, ...], restore: int | None) -> None:
    """Show a memory's revisions, or restore one.

    \b
    holdtrue history k3v9x0q2ab --restore 1
    """
    if restore is None:
        for revision in (revision for found in each_reported(ids, history) for revision in found.revisions):
            committed = f"  committed by {revision.author} in {revision.commit}" if revision.commit else ""
            say((f"revision {revision.revision}", "bold"), f"  {revision.at}  by {revision.actor}{committed}")
            console.say_diff(revision.diff)
            say()
        return
    if len(ids) > 1:
        raise click.UsageError("--restore takes one id.")
    result = reported(revert(session(), ids[0], restore))
    out_of_recall = f" The memory is {result.state}, so recall leaves it out." if result.state else ""
    say(f"Restored revision {restore}.{out_of_recall}")
    warn(result.warning)


@commands.command()
@click.argument("query")
@click.argument("id")
@click.option("--budget", default="small", help="The budget that the recall had.")
@click.option("--add-alias", is_flag=True, help="Save the query's wording as an alias of the memory.")
@click.option("--moment", metavar="KIND", help="Explain a reminder instead: at a prompt, command, edit or failure.")
def why_command(query: str, id: str, moment: str | None, **options: Any) -> None:
    """Explain why a memory did or did not come back for a query, or was shown at a moment.

    \b
    holdtrue why "when do we deploy?" k3v9x2m7qa
    holdtrue why --moment command "git push -f" k3v9x2m7qa
    """
    result = reported(why_reminded(session(), moment, query, id) if moment else why(session(), query, id, **options))
    if result.alias_added:
        say(("The alias was added.", "green"))
    say((result.title or result.id, "bold"), ": ", result.reason)
    signals = [f"{name} {value}" for name, value in result.signals.items()]
    console.say_fields(
        {"has": result.matched_words, "lacks": result.missing_words, "signals": signals, "behind": result.outranked_by}
    )
    for trial in result.cues_tried:
        say((f"  {trial.cue} ", "yellow" if trial.too_wide else "dim"), str(trial))
    note(result.next_step)


@commands.command()
@console.ids
@console.dry_run
def forget_command(ids: tuple[str, ...], dry_run: bool) -> None:
    """Archive a memory: out of recall, and restorable.

    \b
    holdtrue forget k3v9x0q2ab
    """
    for result in each_reported(ids, forget, dry_run=dry_run):
        say_forgotten(result)


def say_forgotten(result: Forgotten) -> None:
    if not result.existed:
        say(f"No memory has the id {result.id}. Find its id with `holdtrue recall`.")
    elif not result.forgotten:
        say(f"{result.id} was already archived.")
    elif result.dry_run:
        say(f"Would archive {result.id}.")
    elif result.id.startswith("lm_"):
        say(f"Archived {result.id}. Its text is in the sidecar, and `holdtrue lines add` brings it back.")
    else:
        say(f"Archived {result.id}. `holdtrue review restore {result.id}` brings it back.")
    warn(*result.warnings)


@commands.command()
@console.ids
@click.option("--disposition", help=f"For lines that came from a capture: {', '.join(DISPOSITIONS)}.")
@click.option("--by", help="What supersedes those lines.")
@console.dry_run
def purge_command(ids: tuple[str, ...], **options: Any) -> None:
    """Erase a memory, line or capture for good.

    \b
    holdtrue purge k3v9x0q2ab --dry-run
    """
    for result in each_reported(ids, purge, **options):
        say_purged(result)


def say_purged(result: Purged) -> None:
    say(f"{'Erased' if result.purged else 'Would erase'} {result.id} and {counted(result.revisions, 'revision')}.")
    for handle in result.lines:
        say(f"  {handle}: {result.disposition}")
    for edge in result.rules_kept:
        say(f"  Its edge still enforces a rule; `holdtrue rules release {edge}` ends that.")
    for place in result.may_remain_in:
        say(f"  It may remain in {place}.")
