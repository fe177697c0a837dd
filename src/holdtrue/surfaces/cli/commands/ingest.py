import os

import click

from holdtrue.content.documents import FOLDERS, FilePlan, Ingestion, SavedPage, ingest, save_page
from holdtrue.content.importing.imports import RawCopy, add_raw
from holdtrue.model.result import Several
from holdtrue.model.text import as_list
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--visibility", help="The tree that a FILE is copied to: private (default), project or team.")
@click.option("--sources", multiple=True, metavar="PATH", help="Raw files to read, or for the page to cite.")
@click.option("--start", type=click.IntRange(1), default=1, help="The section to read from.")
@click.option("--title", help="Save a page with this title, or revise the one that has it.")
@click.option("--text", help="The page's Markdown.")
@click.option("--type", type=click.Choice(tuple(FOLDERS)), help="What the page is about.")
@console.dry_run
@console.common
def command(
    files: tuple[str, ...],
    visibility: str | None,
    sources: tuple[str, ...],
    start: int,
    title: str | None,
    text: str | None,
    type: str | None,
    dry_run: bool,
) -> None:
    """List what is new in raw/ with a plan of wiki pages, or save a page.

    A FILE from outside raw/ is first copied there, with its secrets removed.

    \b
    holdtrue ingest
    holdtrue ingest ~/Downloads/cache.pdf
    holdtrue ingest --title "Cache design" --sources raw/cache.pdf --text "Entries live for ten minutes."
    """
    session = console.session()
    # A name that is no file here may be one that `ingest` lists, such as raw/plan.md.
    copies = [add_raw(session, file, visibility=visibility, dry_run=dry_run) for file in files if os.path.exists(file)]
    named = [*(copy.path for copy in copies), *(file for file in files if not os.path.exists(file))]
    paths = [*named, *as_list(console.joined(sources))] if files else console.joined(sources)
    if not console.wants_json():
        for copy in copies:
            render_copy(copy)
    if dry_run and any(copy.copied for copy in copies):
        console.report(Several(tuple(copies)), lambda _: None)
    elif title or text:
        console.report(save_page(session, title or "", text or "", paths, type=type, dry_run=dry_run), render_page)
    else:
        console.report(ingest(session, paths, start=start), render)


def render_copy(copy: RawCopy) -> None:
    if copy.copied:
        redacted = f" Redacted: {', '.join(copy.redacted)}." if copy.redacted else ""
        console.say(f"{'Would copy' if copy.dry_run else 'Copied'} it to {copy.path}.{redacted}")


def render_page(result: SavedPage) -> None:
    verb = "Would save" if result.dry_run else result.action.capitalize()
    console.say(
        f"{verb} {result.path} in the {result.visibility} tree, citing {', '.join(result.sources) or 'nothing'}."
    )
    if result.redacted:
        console.say(("Redacted: ", "yellow"), ", ".join(result.redacted))
    if result.warning:
        console.say((result.warning, "yellow"))


def render(result: Ingestion) -> None:
    for state, paths in (("new", result.new), ("changed", result.changed)):
        for path in paths:
            console.say((f"{state:<9}", "green"), path)
    for page in result.outdated_pages:
        console.say(("outdated ", "yellow"), f"{page.title} ({page.id}) cites {', '.join(page.changed_sources)}")
    console.say_problems(result.unreadable)
    if result.quarantined:
        console.say(f"{result.quarantined} raw files came through git. See `holdtrue review inbox`.")
    for step in result.plan:
        _render_step(step)
    for passage in result.passages:
        console.say((f"\n{passage.heading or passage.source}\n", "bold"), passage.text)
    if result.next_start:
        console.say((f"\nRead on with --start {result.next_start}.", "dim"))
    if result.has_more:
        console.say(("\nMore files follow once these have pages.", "dim"))
    if not result.plan:
        console.say(f"Nothing is new in raw/; {result.ingested} files have pages.")


def _render_step(step: FilePlan) -> None:
    console.say((f"\nPlan for {step.source}", "bold"))
    for page in step.pages_to_write:
        console.say(f"  write    {page.title} ", (f"({page.type})", "dim"))
    for page in step.pages_to_update:
        console.say(f"  update   {page.title} ", (f"({page.id})", "dim"))
    for claim in step.memories_to_propose:
        console.say(f"  propose  {claim}")
    if step.warning:
        console.say((f"  {step.warning}", "yellow"))
