"""Links between memories, and bringing documents and notes in and out."""

import os
from typing import Any

import click

from holdtrue.content.documents import FOLDERS, FilePlan, Ingestion, ingest, save_page
from holdtrue.content.graph import FORMATS, HUBS, export_graph, graph
from holdtrue.content.importing import imports
from holdtrue.content.importing.export import export, export_to
from holdtrue.content.importing.imports import Imported, import_path
from holdtrue.content.importing.save_others import add_raw
from holdtrue.content.importing.undo import undo_import
from holdtrue.content.linking import Linked, link, unlink
from holdtrue.model.records import VISIBILITIES
from holdtrue.model.result import Several
from holdtrue.model.text import as_list, counted
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import note, reported, say, session, warn

commands = console.Commands()
_rel = click.option("--rel", metavar="LABEL", help="The label; relates-to unless given.")
_VERBS = {"exists": "Already linked:", "not_linked": "There is no edge"}


@commands.command()
@click.argument("subject")
@click.argument("target")
@_rel
@click.option("--visibility", type=click.Choice(VISIBILITIES), help="The tree that keeps the edge.")
@console.dry_run
def link_command(**options: Any) -> None:
    """Record a labelled edge between two memories.

    An end is an id, a title or ADR-n. Under governs, asks-for-a-person and refuses-a-write the target is a
    path or glob, and the last two are enforced.

    \b
    holdtrue link "Retry policy" ADR-7 --rel derived-from
    holdtrue link ADR-7 "db/migrations/**" --rel refuses-a-write
    """
    _say_linked(reported(link(session(), **options)))


@commands.command()
@click.argument("subject")
@click.argument("target")
@_rel
@console.dry_run
def unlink_command(**options: Any) -> None:
    """Retract an edge that `link` recorded.

    \b
    holdtrue unlink "Retry policy" ADR-7 --rel derived-from
    """
    _say_linked(reported(unlink(session(), **options)))


def _say_linked(result: Linked) -> None:
    verb = _VERBS.get(result.action, result.action.capitalize())
    say("Dry run. " if result.dry_run else "", f"{verb} {result.subject} ", (result.rel, "cyan"), f" {result.target}")
    if result.tree:
        say((f"In the {result.tree} tree. Published: {result.published}", "dim"))
    for name in result.unresolved if result.action == "linked" else ():
        say(f"Nothing is called {name} yet; the edge connects when something is.")
    console.say_redacted(result.redacted)
    warn(result.warning)
    note(result.next_step)


@commands.command()
@click.argument("id", required=False)
@click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help="Export the nodes and edges.")
@click.option("--depth", type=click.IntRange(0), default=2, help="With ID: how many links away to go.")
@click.option("--limit", type=click.IntRange(1), help="How many hubs (10), or nodes in an export (all).")
@click.option("--shared", is_flag=True, help="Leave out all that is private.")
def graph_command(id: str | None, format: str | None, depth: int, limit: int | None, shared: bool) -> None:
    """List the hubs and unresolved links, or export the graph.

    With ID, export only what lies around that memory.

    \b
    holdtrue graph
    holdtrue graph --format graphml > memory.graphml
    holdtrue graph ADR-7 --format mermaid
    """
    if format or id:
        say(export_graph(session(), format or "json", id, depth=depth, limit=limit, shared=shared))
        return
    result = reported(graph(session(), limit=limit or HUBS, shared=shared))
    say(f"{result.nodes:,} memories and pages, {result.edges:,} edges, {result.unresolved:,} unresolved.")
    if result.hubs:
        say(("Hubs", "bold"))
    for hub in result.hubs:
        say(f"{hub.degree:>6}  ", (f"{hub.id}  ", "dim"), hub.title)
    if result.unresolved_links:
        say(("Unresolved", "bold"))
    for edge in result.unresolved_links:
        say((f"  {edge.subject} {edge.rel} ", "dim"), edge.target)


@commands.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--visibility", help="The tree that a FILE is copied to: private (default), project or team.")
@click.option(
    "--sources",
    multiple=True,
    callback=console.joined,
    metavar="PATH",
    help="Raw files to read, or for the page to cite.",
)
@click.option("--start", type=click.IntRange(1), default=1, help="The section to read from.")
@click.option("--title", default="", help="Save a page with this title, or revise the one that has it.")
@click.option("--text", default="", help="The page's Markdown.")
@click.option("--type", type=click.Choice(tuple(FOLDERS)), help="What the page is about.")
@console.dry_run
def ingest_command(
    files: tuple[str, ...], visibility: str | None, sources: str | None, start: int, dry_run: bool, **page: Any
) -> None:
    """List what is new in raw/ with a plan of wiki pages, or save a page.

    A FILE from outside raw/ is first copied there, with its secrets removed.

    \b
    holdtrue ingest
    holdtrue ingest ~/Downloads/cache.pdf
    holdtrue ingest --title "Cache design" --sources raw/cache.pdf --text "Entries live for ten minutes."
    """
    # A name that is no file here may be one that `ingest` lists, such as raw/plan.md.
    copies = [add_raw(session(), f, visibility=visibility, dry_run=dry_run) for f in filter(os.path.exists, files)]
    named = [*(copy.path for copy in copies), *(file for file in files if not os.path.exists(file))]
    paths = [*named, *as_list(sources)] if files else sources
    for copy in copies:
        if copy.copied and not console.given("--json"):
            say(f"{'Would copy' if dry_run else 'Copied'} it to {copy.path}.")
            console.say_redacted(copy.redacted)
    if dry_run and any(copy.copied for copy in copies):
        reported(Several(tuple(copies)))
    elif page["title"] or page["text"]:
        saved = reported(save_page(session(), sources=paths, dry_run=dry_run, **page))
        verb = "Would save" if dry_run else saved.action.capitalize()
        say(f"{verb} {saved.path} in the {saved.visibility} tree, citing {', '.join(saved.sources) or 'nothing'}.")
        console.say_redacted(saved.redacted)
        warn(saved.warning)
    else:
        _say_ingestion(reported(ingest(session(), paths, start=start)))


def _say_ingestion(result: Ingestion) -> None:
    for state, paths in (("new", result.new), ("changed", result.changed)):
        for path in paths:
            say((f"{state:<9}", "green"), path)
    for page in result.outdated_pages:
        say(("outdated ", "yellow"), f"{page.title} ({page.id}) cites {', '.join(page.changed_sources)}")
    console.say_problems(result.unreadable)
    if result.quarantined:
        say(f"{result.quarantined} raw files came through git. See `holdtrue review inbox`.")
    for plan in result.plan:
        _say_plan(plan)
    for passage in result.passages:
        say((f"\n{passage.heading or passage.source}\n", "bold"), passage.text)
    if result.next_start:
        say((f"\nRead on with --start {result.next_start}.", "dim"))
    if result.has_more:
        say(("\nMore files follow once these have pages.", "dim"))
    if not result.plan:
        say(f"Nothing is new in raw/; {result.ingested} files have pages.")


def _say_plan(plan: FilePlan) -> None:
    say((f"\nPlan for {plan.source}", "bold"))
    for page in plan.pages_to_write:
        say(f"  write    {page.title} ", (f"({page.type})", "dim"))
    for page in plan.pages_to_update:
        say(f"  update   {page.title} ", (f"({page.id})", "dim"))
    for claim in plan.memories_to_propose:
        say(f"  propose  {claim}")
    warn(plan.warning)


@commands.command()
@click.argument("path", type=click.Path(), required=False)
@click.option("--format", type=click.Choice(tuple(imports.FORMATS)), help="Read it as this, instead of detecting it.")
@click.option("--visibility", type=click.Choice(VISIBILITIES), help="Put it in this tree, whatever the source says.")
@click.option("--undo", is_flag=True, help="Take the last import back, except what you have changed since.")
@console.dry_run
def import_command(path: str | None, undo: bool, dry_run: bool, **options: Any) -> None:
    """Import notes, decision records, rule files or another tool's store.

    The source is left untouched. Importing it again updates, follows renames and archives what it no longer has,
    but never over an edit made here.

    \b
    holdtrue import CLAUDE.md
    holdtrue import docs/adr --dry-run
    holdtrue import ~/vault
    holdtrue import --undo
    """
    if undo == (path is not None):
        raise click.UsageError("Give either a PATH to import, or --undo.")
    if not undo:
        report_imported(console.with_progress("Importing", import_path, session(), path, dry_run=dry_run, **options))
        return
    result = reported(undo_import(session(), dry_run=dry_run))
    for kept in result.kept:
        say(("kept ", "yellow"), f"{kept.origin}: {kept.reason}")
    removed = f"{'Would remove' if dry_run else 'Removed'} {counted(result.removed, 'file')}"
    say(f"{removed} that the last import added to the store, and put back {result.restored:,} that it changed.")


def report_imported(result: Imported) -> None:
    for skipped in reported(result).skipped:
        say(("skipped ", "yellow"), f"{skipped.origin}: {skipped.reason}")
    for warning in result.warnings:
        say(("warning ", "yellow"), f"{warning.origin}: {warning.reason}")
    counts = {
        "of them archived": result.archived,
        "in the edge log": result.edges,
        "updated": result.updated,
        "already here": result.unchanged,
        "under a new name": result.renamed,
        "archived, as the source no longer has them": result.dropped,
        "skipped": len(result.skipped),
    }
    details = "".join(f"; {count:,} {what}" for what, count in counts.items() if count)
    verb = "Would import" if result.dry_run else "Imported"
    say(f"{verb} {result.imported:,} from {result.format or 'this source'}{details}.")
    for visibility, count in result.trees.items():
        say((f"{count:,} in the {visibility} tree.", "dim"))
    console.say_redacted(result.redacted)
    if result.rules_waiting:
        say(f"Rules wait for your approval in {', '.join(result.rules_waiting)}. See `holdtrue review inbox`.")


@commands.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
def export_command(file: str) -> None:
    """Write the whole store as JSON Lines, private memories included.

    \b
    holdtrue export memories.jsonl
    """
    if file == "-":
        click.echo("".join(f"{line}\n" for line in export(session())).encode(), nl=False)
    else:
        result = reported(export_to(session(), file))
        say(f"Exported {result.records:,} records to {result.path}.")
