import sys

import click

from holdtrue.model.text import counted
from holdtrue.sharing.trusting import Trusted, trust
from holdtrue.surfaces.cli import console


@click.command()
@click.argument("ref", required=False)
@click.option("--revoke", is_flag=True, help="End the trust. What was approved stays approved.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@console.dry_run
@console.common
def command(ref: str | None, revoke: bool, yes: bool, dry_run: bool) -> None:
    """Approve what a reviewed branch holds, now and as it arrives.

    REF is the remote's main branch unless given. Where nobody can run this, as in CI, set HOLDTRUE_TRUST=REF.

    \b
    holdtrue trust
    holdtrue trust origin/release
    holdtrue trust --revoke
    """
    session = console.session()
    if revoke:
        console.report(trust(session, revoke=True, dry_run=dry_run), render_revoked)
    elif yes or dry_run or console.wants_json() or not sys.stdin.isatty():
        console.report(trust(session, ref, dry_run=dry_run), render)
    else:
        shown = trust(session, ref, dry_run=True)
        render(shown)
        if not click.confirm("Trust this branch, and what is later fetched on it?"):
            console.say("Nothing was changed.")
            click.get_current_context().exit(1)
        render_outcome(trust(session, ref, seen=shown.commit))


def render(result: Trusted) -> None:
    console.say(("Remote  ", "bold"), result.remote or "none")
    console.say(("Branch  ", "bold"), f"{result.branch} at {result.commit}")
    console.say(("Rules   ", "bold"), str(len(result.rules) or "none"))
    for rule in result.rules:
        console.say(f"  {rule.id}  ", (rule.rule, "yellow"), f"  {rule.title}")
    if result.note:
        console.say((result.note, "yellow"))
    render_outcome(result)


def render_outcome(result: Trusted) -> None:
    records = counted(result.approved, "record")
    console.say(f"This would approve {records}." if result.dry_run else f"Trusted, and approved {records}.")
    if result.waiting:
        console.say(f"Left for `holdtrue review`: {counted(result.waiting, 'record')}.")


def render_revoked(result: Trusted) -> None:
    if not result.revoked:
        console.say("No branch was trusted here.")
    else:
        console.say(f"{result.branch} {'would no longer be' if result.dry_run else 'is no longer'} trusted.")
    if result.note:
        console.say((result.note, "yellow"))
