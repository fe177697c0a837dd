"""`holdtrue workspace`: the operator's commands."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import compact
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.commands.link_and_import import report_imported
from holdtrue.surfaces.cli.commands.memories import say_purged
from holdtrue.surfaces.cli.console import F, reported, say
from holdtrue.workspace import operator
from holdtrue.workspace.members import Issued, Listed
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.operator import purge_memory
from holdtrue.workspace.server.options import CLIENT_SECRET, ServerOptions
from holdtrue.workspace.storage.database import Sqlite
from holdtrue.workspace.transfer import export_tree, import_tree

_USUAL = ServerOptions()
_ROLES = "reader, writer, reviewer or admin."
_PUBLIC_URL = "HOLDTRUE_PUBLIC_URL"
_PROJECTS = ("--project", "--projects", "projects")
_EXPIRY = ("--expires-at", "--expires", "expires_at")


def _common(command: F) -> F:
    """Add `--database`, which `_opened` then acts on, and `--json`."""
    database = click.option(
        "--database",
        metavar="URL",
        envvar="HOLDTRUE_DATABASE",
        expose_value=False,
        callback=console.keep,
        help="PostgreSQL's URL, or set HOLDTRUE_DATABASE. With neither, the workspace is kept in the home.",
    )
    return database(console.as_json(command))


def _opened() -> Workspace:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    return click.get_current_context().with_resource(Workspace(console.given("--database")))


def _serving(name: str, help: str, **details: Any) -> Callable[[F], F]:
    default = getattr(_USUAL, name.removeprefix("--").replace("-", "_"))
    return click.option(name, default=default, show_default=bool(default), help=help, **details)


@click.group()
def workspace_group() -> None:
    """Run a team's server, for agents with no checkout or home.

    \b
    holdtrue workspace member add maria --role admin
    holdtrue workspace serve --database postgresql://holdtrue@db/holdtrue
    """


@workspace_group.command()
@_serving("--host", "The address to listen on.", metavar="H")
@_serving("--port", "0 takes a free one.", metavar="N", type=click.IntRange(0, 65535))
@_serving("--insecure", "Allow plain HTTP beyond loopback, as on a private network behind a proxy.", is_flag=True)
@_serving("--public-url", f"The address that members use, or set {_PUBLIC_URL}.", metavar="URL", envvar=_PUBLIC_URL)
@_serving("--issuer", "Also take tokens from this OpenID Connect provider.", metavar="URL")
@_serving("--client-id", f"Let people sign in at the issuer. A secret goes in {CLIENT_SECRET}.", metavar="ID")
@_serving("--audience", "What the provider's tokens must be for; by default, the address of /mcp.", metavar="TEXT")
@_serving("--rate-limit", "Requests a minute for each member; 0 for no limit.", metavar="N", type=click.IntRange(0))
@_serving("--size-limit", "Bytes in a request.", metavar="N", type=click.IntRange(1_000))
@_common
def serve(**options: Any) -> None:
    """Offer the tools at /mcp and the viewer at /, with /healthz and /metrics."""
    from holdtrue.workspace.server.app import Listening  # the MCP SDK takes seconds to import

    workspace = _opened()
    server = Listening(workspace, ServerOptions(**options))
    if console.given("--json"):
        click.echo(compact({"url": server.url}))
    else:
        say("The workspace is at ", (server.url, "bold"), " and its tools are at /mcp. Ctrl+C stops it.")
        if not workspace.members.list().members:
            say("It has no members yet. Run `holdtrue workspace member add NAME --role admin`.")
    server.run()


@workspace_group.group()
def member() -> None:
    """Add, change and remove members, and let them in."""


@member.command()
@click.argument("name")
@click.option("--role", required=True, metavar="ROLE", help=_ROLES)
@click.option(*_PROJECTS, multiple=True, metavar="NAME", help="Only these projects, by name or remote.")
@click.option(*_EXPIRY, default="", metavar="DATE", help="The last day on which they are let in.")
@click.option("--subject", default="", help="Their `sub` or verified email at the issuer; by default, NAME.")
@_common
def add(name: str, role: str, projects: tuple[str, ...], **details: str) -> None:
    """Add a member. It prints a token for their agents and an invitation for them, once."""
    members = _opened().members
    added = members.add(name, role, projects=",".join(projects) or None, **details)
    _say_issued(reported(members.issue(added, token=True, invitation=True)))


@member.command()
@click.argument("name")
@_common
def invite(name: str) -> None:
    """Print an invitation, with which a member chooses a password and signs in."""
    workspace = _opened()
    _say_issued(reported(operator.let_in(workspace, workspace.members.named(name), invitation=True)))


@member.command("list")
@_common
def list_() -> None:
    """List the members."""
    _say_members(reported(_opened().members.list()))


@member.command()
@click.argument("name")
@click.option("--erase-notes", is_flag=True, help="Also erase their private notes from the database, for good.")
@console.dry_run
@_common
def remove(name: str, erase_notes: bool, dry_run: bool) -> None:
    """Remove a member, at once. What they wrote for the team stays."""
    workspace = _opened()
    removed = workspace.members.named(name) if dry_run else workspace.members.remove(name)
    if erase_notes and not dry_run:
        operator.erase_notes(workspace, removed.id, *removed.former_ids)
    reported(removed)
    say(f"{'Would remove' if dry_run else 'Removed'} {removed.name}{' and their private notes' * erase_notes}.")


@member.command()
@click.argument("name")
@click.option(*_EXPIRY, default="", metavar="DATE", help="A new last day for the member, or `none`.")
@_common
def rotate(name: str, expires_at: str) -> None:
    """Replace all of a member's tokens with a new one, and sign them out."""
    workspace = _opened()
    changed = workspace.members.change(name, expires_at=expires_at or None)
    _say_issued(reported(operator.let_in(workspace, changed, token=True)))


@member.command("set-role")
@click.argument("name")
@click.option("--role", required=True, metavar="ROLE", help=_ROLES)
@_common
def set_role(name: str, role: str) -> None:
    """Change a member's role."""
    changed = reported(_opened().members.change(name, role=role))
    say(f"{changed.name} has the role {changed.role}.")


@member.command("set-projects")
@click.argument("name")
@click.option(*_PROJECTS, multiple=True, metavar="NAME", help="By name or remote. With none, all.")
@_common
def set_projects(name: str, projects: tuple[str, ...]) -> None:
    """Change which projects a member sees."""
    changed = reported(_opened().members.change(name, projects=",".join(projects) or ()))
    say(f"{changed.name} sees {', '.join(changed.projects) or 'all'}.")


@workspace_group.command("import")
@click.argument("path")
@click.option("--project", default="", metavar="NAME", help="File the memories under this project.")
@console.dry_run
@_common
def import_(path: str, project: str, dry_run: bool) -> None:
    """Bring in a team's Markdown tree, with its history."""
    session = _opened().session()
    report_imported(console.with_progress("Importing", import_tree, session, path, project=project, dry_run=dry_run))


@workspace_group.command()
@click.argument("folder", metavar="DIR")
@_common
def export(folder: str) -> None:
    """Write the team's memory as a Markdown tree, with its history. Private notes are left out."""
    done = reported(export_tree(_opened().session(), folder))
    say(f"Wrote {counted(done.files, 'file')} and {counted(done.revisions, 'revision')} to {done.path}.")


@workspace_group.command()
@click.argument("id")
@console.dry_run
@_common
def purge(id: str, dry_run: bool) -> None:
    """Erase one of the team's memories and its history, or a file under raw/, for good."""
    say_purged(reported(purge_memory(_opened(), id, dry_run=dry_run)))


@workspace_group.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@_common
def backup(file: Path) -> None:
    """Copy a workspace that is kept in the home, with its members and private notes, even while it is served."""
    database = _opened().database
    if not isinstance(database, Sqlite):
        raise HoldtrueError("bad_database", "PostgreSQL has its own backups.", "Run `pg_dump --format custom URL`.")
    if file.exists():
        raise HoldtrueError("exists", f"{file} exists.", "Name a new file.")
    file.touch(0o600)
    database.copy_to(file)
    click.echo(compact({"path": str(file)})) if console.given("--json") else say(f"Wrote {file}.")


def _say_issued(issued: Issued) -> None:
    say(f"{issued.name} has the role {issued.role}.")
    if issued.token:
        say("token: ", (issued.token, "bold"))
    if issued.invitation:
        site = os.environ.get(_PUBLIC_URL, "").rstrip("/") or f"http://{_USUAL.host}:{_USUAL.port}"
        say("invitation: ", (f"{site}/join?invitation={issued.invitation}", "bold"))
    say(("A token is for agents. A person signs in by an invitation, which is good once, for a week.", "dim"))
    say((issued.next_step, "dim"))


def _say_members(listed: Listed) -> None:
    for each in listed.members:
        projects = f"  only {', '.join(each.projects)}" if each.projects else ""
        expiry = f"  {'expired' if each.expired else 'expires'} {each.expires_at}" if each.expires_at else ""
        say((f"{each.name:24}", "bold"), f" {each.role:8}", (projects + expiry, "dim"))
    if not listed.members:
        say("There are no members yet. Run `holdtrue workspace member add NAME --role admin`.")
