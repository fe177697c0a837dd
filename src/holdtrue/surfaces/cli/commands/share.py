"""Sharing memories with a project, a team, your other devices or the web."""

from typing import Any

import click

from holdtrue.core.session import Session
from holdtrue.maintenance.sync import Synced, sync, team_sync
from holdtrue.model.text import counted
from holdtrue.sharing.init import init
from holdtrue.sharing.moving import Moved, set_visibility
from holdtrue.sharing.snapshot import snapshot
from holdtrue.sharing.trusting import Trusted, trust
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import note, reported, say, session, warn

commands = console.Commands()


@commands.command()
@click.option("--same-as", metavar="PATH", help="Make this one project with the one at PATH, as for a fork.")
def init_command(same_as: str | None) -> None:
    """Keep this project's memories in its repository.

    A folder without git becomes a project too.

    \b
    holdtrue init && git add .holdtrue
    holdtrue init --same-as ../upstream
    """
    result = reported(init(session(), same_as=same_as))
    if result.same_as:
        say(f"This and {result.same_as} are now one project, {result.project}.")
    if result.created:
        say(f"Made {result.tree}. This project's new memories go there; commit them to share them.")
    else:
        say(f"{result.tree} is already there.")
    if result.lines_moved:
        say(f"Moved {counted(result.lines_moved, 'line')} there from your home. Read them before you commit.")


@commands.command()
@click.argument("ref", required=False)
@click.option("--revoke", is_flag=True, help="End the trust. What was approved stays approved.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@console.dry_run
def trust_command(ref: str | None, revoke: bool, yes: bool, dry_run: bool) -> None:
    """Approve what a reviewed branch holds, now and as it arrives.

    REF is the remote's main branch unless given. Where nobody can run this, as in CI, set HOLDTRUE_TRUST=REF.

    \b
    holdtrue trust
    holdtrue trust origin/release
    holdtrue trust --revoke
    """
    asks = console.can_ask() and not (revoke or yes or dry_run)
    result = reported(trust(session(), ref, revoke=revoke, dry_run=dry_run or asks))
    if revoke:
        ended = f"{result.branch} {'would no longer be' if dry_run else 'is no longer'} trusted."
        say(ended if result.revoked else "No branch was trusted here.")
        warn(result.note)
        return
    say(("Remote  ", "bold"), result.remote or "none")
    say(("Branch  ", "bold"), f"{result.branch} at {result.commit}")
    say(("Rules   ", "bold"), str(len(result.rules) or "none"))
    for rule in result.rules:
        say(f"  {rule.id}  ", (rule.rule, "yellow"), f"  {rule.title}")
    warn(result.note)
    _say_approved(result)
    if asks:
        console.require_agreement("Trust this branch, and what is later fetched on it?")
        _say_approved(trust(session(), ref, seen=result.commit))


def _say_approved(result: Trusted) -> None:
    records = counted(result.approved, "record")
    say(f"This would approve {records}." if result.dry_run else f"Trusted, and approved {records}.")
    if result.waiting:
        say(f"Left for `holdtrue review`: {counted(result.waiting, 'record')}.")


@commands.command()
@click.argument("remote", required=False)
@console.dry_run
def sync_command(**options: Any) -> None:
    """Sync private memories between your own devices.

    REMOTE is a git repository that is yours alone. It is remembered. Approvals, history and settings stay here.

    \b
    holdtrue sync git@example.com:me/memory.git
    holdtrue sync
    """
    _say_synced(reported(sync(session(), **options)))


@commands.command()
@click.argument("remote", required=False)
@click.option("--name", help="The team's name on this machine; by default, the repository's.")
@click.option("--token-variable", metavar="NAME", help="Where a workspace's token is; by default, HOLDTRUE_TOKEN.")
@click.option("--insecure", is_flag=True, help="Join a workspace over plain HTTP beyond loopback.")
@console.dry_run
def team_sync_command(**options: Any) -> None:
    """Join a team, or pull, merge and push its memories.

    REMOTE is the team's git repository, its workspace's URL, or its name; without it, every team is synced. Nothing
    is pushed while a private record or a secret would be shared.

    \b
    holdtrue team-sync git@example.com:acme/memory.git
    holdtrue team-sync https://memory.example.com
    holdtrue team-sync --dry-run
    """
    _say_synced(reported(team_sync(session(), **options)))


def _say_synced(result: Synced) -> None:
    for tree in result.trees:
        say((tree.name, "bold"), f"  {tree.remote}")
    pulled, pushed = ("Would pull", "push") if result.dry_run else ("Pulled", "pushed")
    say(f"{pulled} {counted(result.pulled, 'file')}, and {pushed} {result.pushed}.")
    done = "Would be deleted" if result.dry_run else "Deleted"
    for path in result.deleted:
        say((f"{done} here, as on the remote: ", "yellow"), path)
    for path in result.deleted_remotely:
        say((f"{done} on the remote, as here: ", "yellow"), path)
    for conflict in result.conflicts:
        kept = f"the other version is {conflict.copy}" if conflict.copy else "one side deleted it; the edit is kept"
        say(("Changed on both sides: ", "yellow"), f"{conflict.path}; {kept}.")
    for path in result.skipped:
        say(("Left out: ", "yellow"), f"{path} is a link, is too large, or has a name that can't travel.")
    console.say_problems(result.findings)
    if result.waiting:
        say(f"Waiting for your approval: {counted(result.waiting, 'record')}.")
    note(result.next_step)


@commands.command()
@click.argument("directory", metavar="DIR", type=click.Path())
@click.option("--include-memories", is_flag=True, help="Add the project's and the team's memories.")
@click.option("--include-private-memories", is_flag=True, help="Add all memories, and your private pages.")
@console.dry_run
def snapshot_command(**options: Any) -> None:
    """Write a static site of the shared wiki.

    \b
    holdtrue snapshot site --include-memories
    """
    result = reported(snapshot(session(), **options))
    say("Would write " if result.dry_run else "Wrote ", (result.path, "bold"))
    say(f"  pages: {result.pages:,}, memories: {result.memories:,}")
    if result.home_pages:
        warn(f"  private pages: {result.home_pages:,}. Read them before you publish.")
    if result.removed:
        say(f"  files of the earlier snapshot that go: {result.removed:,}")
    warn(result.next_step)
    console.say_redacted(result.redacted)


@commands.command()
@console.ids
@click.argument("visibility", metavar="private|project|team")
@click.option("--confirm", "--yes", "-y", is_flag=True, help="At a terminal, move it without asking first.")
@console.dry_run
def set_visibility_command(ids: tuple[str, ...], visibility: str, confirm: bool, dry_run: bool) -> None:
    """Move a memory between private, project and team.

    At a terminal it shows the file that others would get, and asks.

    \b
    holdtrue set-visibility k3v9x0q2ab team --dry-run
    """
    move = _move_if_agreed if console.can_ask() and not (confirm or dry_run) else set_visibility
    for result in console.each_reported(ids, move, visibility=visibility, dry_run=dry_run):
        _say_moved(result)


def _move_if_agreed(session: Session, id: str, visibility: str, dry_run: bool) -> Moved:
    preview = set_visibility(session, id, visibility, dry_run=True)
    if preview.version:
        _say_moved(preview)
        console.require_agreement("Move it?")
    return set_visibility(session, id, visibility, version=preview.version or None, dry_run=dry_run)


def _say_moved(result: Moved) -> None:
    if result.moved or result.dry_run:
        verb = "Moved" if result.moved else "Would move"
        say(f"{verb} {result.id} from {result.was} to {result.visibility}: {result.path}")
    note(result.content, style="dim")
    console.say_redacted(result.redacted)
    warn(*result.warnings)
    note(result.next_step)
