import click

from holdtrue.content.importing.imports import Imported, import_path
from holdtrue.content.importing.sources import FORMATS
from holdtrue.content.importing.undo import UndoneImport, undo_import
from holdtrue.model.records import VISIBILITIES
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("path", type=click.Path(), required=False)
@click.option("--format", type=click.Choice(tuple(FORMATS)), help="Read it as this, instead of detecting it.")
@click.option("--visibility", type=click.Choice(VISIBILITIES), help="Put it in this tree, whatever the source says.")
@click.option("--undo", is_flag=True, help="Take the last import back, except what you have changed since.")
@console.dry_run
@console.common
def command(path: str | None, format: str | None, visibility: str | None, undo: bool, dry_run: bool) -> None:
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
    session = console.session()
    if path is None:
        console.report(undo_import(session, dry_run=dry_run), render_undone)
        return
    with console.progress("Importing") as progress:
        result = import_path(session, path, format=format, visibility=visibility, dry_run=dry_run, progress=progress)
    console.report(result, render)


def render_undone(result: UndoneImport) -> None:
    for kept in result.kept:
        console.say(("kept ", "yellow"), f"{kept.origin}: {kept.reason}")
    removed = "Would remove" if result.dry_run else "Removed"
    added, changed = counted(result.removed, "file"), f"{result.restored:,} that it changed"
    console.say(f"{removed} {added} that the last import added to the store, and put back {changed}.")


def render(result: Imported) -> None:
    for skipped in result.skipped:
        console.say(("skipped ", "yellow"), f"{skipped.origin}: {skipped.reason}")
    for warning in result.warnings:
        console.say(("warning ", "yellow"), f"{warning.origin}: {warning.reason}")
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
    console.say(f"{verb} {result.imported:,} from {result.format or 'this source'}{details}.")
    for visibility, count in result.trees.items():
        console.say((f"{count:,} in the {visibility} tree.", "dim"))
    if result.redacted:
        console.say(("Redacted: ", "yellow"), ", ".join(result.redacted))
    if result.rules_waiting:
        console.say(f"Rules wait for your approval in {', '.join(result.rules_waiting)}. See `holdtrue review inbox`.")
