"""The store itself: its state, settings, models and backups."""

from typing import Any

import click
from click.shell_completion import get_completion_class

from holdtrue.maintenance import semantic
from holdtrue.maintenance.backup import backup, migrate, restore_backup
from holdtrue.maintenance.config import Configuration, config_get, config_set
from holdtrue.maintenance.health import rebuild, status, validate
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import compact
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import note, reported, say, say_problems, session, with_progress

commands = console.Commands()


@commands.command()
def status_command() -> None:
    """Show the store's state, and what to do next.

    \b
    holdtrue status --json
    """
    result = reported(status(session()))
    project, reader = result.project, result.reader
    _say_rows("home", f"{result.home} (format {result.schema['format']}{', read-only' if result.read_only else ''})")
    _say_rows("project", f"{project.name} at {project.path}" if project else "none")
    _say_rows("memories", f"{result.memories:,}, and {result.waiting:,} waiting in the inbox")
    _say_rows("reads", ", ".join(result.instruction_files))
    for tier, state in result.tiers.items():
        _say_rows(tier, state)
    reading = reader.use
    if reader.backlog is not None:
        spent = f"{reader.tokens_today:,} of {reader.daily_tokens:,} tokens spent today"
        reading += f"; {spent}; backlog: {counted(reader.backlog, 'conversation')}. {reader.next_step}"
    _say_rows("reader", reading.rstrip())
    _say_rows("reader", reader.last_failure, reader.dropped, style="yellow")
    _say_rows("checks", result.code_checks, style="yellow")
    _say_rows("hook", *result.hook_failures, style="yellow")
    _say_rows("sync", *(failure for failure in result.sync_failures if failure != result.next_action), style="yellow")
    say_problems(result.validation.problems)
    _say_rows("next", result.next_action)


def _say_rows(label: str, *values: str, style: str = "dim") -> None:
    for value in filter(None, values):
        say((f"{label:10}", style), value)


@commands.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 4653, or a free one if that is taken."
)
@click.option("--open", "launch", is_flag=True, help="Open the viewer in your browser.")
def serve(port: int | None, launch: bool) -> None:
    """Search, edit and approve your memory in a browser.

    \b
    holdtrue serve --open
    """
    from holdtrue.surfaces.web.app import Viewer  # help lists every command, and must not load a web server

    viewer = Viewer(port, project=console.given("--project"))
    if console.given("--json"):
        click.echo(compact({"url": viewer.url}))
    else:
        say("The viewer is at ", (viewer.url, "bold"))
        say(("Whoever has this address on this machine acts as you. Ctrl+C stops it.", "dim"))
    if launch:
        click.launch(viewer.url)
    viewer.run()


@commands.group()
def semantic_group() -> None:
    """Find memories by meaning too, with small local models.

    \b
    holdtrue semantic setup
    """


@semantic_group.command()
@click.option("--model", metavar="MODEL", help="small, large, multilingual, a Hugging Face name, or a folder.")
@click.option("--rerank", is_flag=False, flag_value="", metavar="[MODEL]", help="Add a cross-encoder: better, slower.")
@click.option("--nli", is_flag=False, flag_value="", metavar="[MODEL]", help="Add a model that spots contradictions.")
def setup(model: str | None, **others: str | None) -> None:
    """Download the models, and embed the store.

    \b
    holdtrue semantic setup --rerank
    holdtrue semantic setup --model multilingual   # for 50 languages
    holdtrue semantic setup --model ./my-onnx-folder
    """
    wanted = {tier: name or True for tier, name in others.items() if name is not None}
    _say_tiers(reported(with_progress("Setting up", semantic.setup, session(), model=model, **wanted)))


@semantic_group.command("status")
def semantic_status() -> None:
    """Show which tiers are in use."""
    _say_tiers(reported(semantic.semantic_status(session())))


@semantic_group.command()
def off() -> None:
    """Go back to lexical recall. The models stay on disk."""
    _say_tiers(reported(semantic.semantic_off(session())))


def _say_tiers(result: semantic.Semantic) -> None:
    for tier, state in result.tiers.items():
        say(f"{tier:10}", (state, "green" if state == "on" else "dim"))
    if result.embedded:
        say(f"Embedded {result.embedded:,} passages.")


@commands.command()
@click.argument("path", required=False, type=click.Path())
@click.option(
    "--restore", type=click.Path(), metavar="ARCHIVE", help="Verify this backup, then make the store equal to it."
)
@console.dry_run
def backup_command(path: str | None, restore: str | None, dry_run: bool) -> None:
    """Write the whole store to one archive, or restore it.

    PATH is a folder or a new file; by default, backups/ in the home. A restore first backs up what is here.

    \b
    holdtrue backup ~/memory.tar.gz
    holdtrue backup --restore ~/memory.tar.gz --dry-run
    """
    if not restore and not dry_run:
        made = reported(backup(session(), path))
        say(f"Backed up {made.files:,} files ({made.bytes:,} bytes) to {made.path}")
        for skipped in made.skipped:
            say(("Left out: ", "yellow"), f"{skipped} is a link, is too large, or has a name that can't travel.")
        return
    if path or not restore:
        cause = "A restore takes no PATH." if restore else "--dry-run previews a restore; a backup changes nothing."
        raise HoldtrueError("usage", cause, "Use `holdtrue backup --restore ARCHIVE [--dry-run]`.")
    result = reported(restore_backup(session(), restore, dry_run=dry_run))
    verb = "Restored" if result.restored else "Would restore"
    say(f"{verb} the backup of {result.made_at}: {counted(result.written, 'file')} written, {result.deleted} deleted.")
    if result.left_to_git:
        say(f"Left as committed, since git has the older versions: {counted(result.left_to_git, 'file')}.")
    if result.other_projects:
        say(f"It also has the trees of: {', '.join(result.other_projects)}. Restore it there to get those.")
    if result.previous:
        say(f"What was here before is in {result.previous}")


@commands.command()
def validate_command() -> None:
    """Check every file; exit 1 on any finding.

    \b
    holdtrue validate
    """
    result = reported(validate(session()))
    say_problems(result.findings)
    say(f"{result.checked:,} checked, {counted(len(result.findings), 'finding')}.")


@commands.command()
@console.dry_run
def migrate_command(dry_run: bool) -> None:
    """Upgrade the store's format, after a backup.

    \b
    holdtrue migrate --dry-run
    """
    result = reported(migrate(session(), dry_run=dry_run))
    if not result.migrated:
        say(f"Everything is in format {result.format} already.")
    for tree in result.migrated:
        say(f"{'Would upgrade' if dry_run else 'Upgraded'} {tree} to format {result.format}.")
    if result.backup:
        say(f"The backup is {result.backup}")


@commands.command()
def rebuild_command() -> None:
    """Make the index afresh from the files.

    \b
    holdtrue rebuild
    """
    result = reported(with_progress("Rebuilding", rebuild, session()))
    say_problems(result.problems)
    say(f"Indexed {counted(result.records, 'record')}.")


@commands.group()
def config() -> None:
    """Read or change settings.

    \b
    holdtrue config set writes auto
    holdtrue config set active false --here
    """


@config.command()
@click.argument("key", required=False)
def get(key: str | None) -> None:
    """Show one setting, or all."""
    _say_settings(reported(config_get(session(), key)))


@config.command()
@click.argument("key")
@click.argument("value")
@click.option("--shared", is_flag=True, help="Write it to the project's settings, for everyone who approves them.")
@click.option("--here", is_flag=True, help="Only for you, and only in this project.")
@console.dry_run
def set_command(**options: Any) -> None:
    """Change a setting."""
    _say_settings(reported(config_set(session(), **options)))


def _say_settings(result: Configuration) -> None:
    for setting in result.settings:
        value = f'"{setting.value}"' if isinstance(setting.value, str) else str(setting.value).lower()
        say(f"{setting.key} = {value}", (f"  # {setting.origin}", "dim"))
    say_problems(result.problems)
    note(result.note)


@commands.command(cls=click.Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
    eval "$(holdtrue completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(context.find_root().command, {}, "holdtrue", "_HOLDTRUE_COMPLETE").source())
