from typing import Any

import click

from holdtrue.core.session import Session
from holdtrue.learning import preview
from holdtrue.maintenance import audit, explain, mend
from holdtrue.maintenance.consolidate import apply_suggestion, dismiss_suggestion, names_suggestion
from holdtrue.retrieval.reminders import verdicts
from holdtrue.surfaces.cli import console, review_views, review_walk, several
from holdtrue.surfaces.cli.commands import consolidate, forget, receipt
from holdtrue.writing import forget as lifecycle
from holdtrue.writing.inbox import review

_PAGE = 200
_limit = click.option("--limit", type=click.IntRange(1), metavar="N", help="List at most this many.")


@click.group(invoke_without_command=True)
@console.common
@click.pass_context
def command(context: click.Context) -> None:
    """Go through the inbox, and look after the store.

    With no action, at a terminal, it walks through the inbox one key at a time.

    \b
    holdtrue review
    holdtrue review approve k3v9x0q2ab
    holdtrue review archive k3v9x0q2ab --replaced-by m7c4t8w1xe
    """
    if context.invoked_subcommand:
        return
    if review_walk.is_interactive():
        review_walk.walk(console.session())
    else:
        console.report(preview.inbox(console.session(), limit=_PAGE), review_views.inbox)


@command.command("inbox")
@click.option("--limit", type=click.IntRange(1), default=_PAGE, metavar="N", help=f"List at most this many ({_PAGE}).")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip this many first.")
@click.option("--kind", metavar="KIND", help="Only items of this kind, such as proposal or rule.")
@console.common
def inbox_(**options: Any) -> None:
    """List what waits for you, a page at a time."""
    console.report(preview.inbox(console.session(), **options), review_views.inbox)


@command.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", is_flag=True, help="Everything that carries no rules and no warning.")
@click.option("--to", metavar="lines|project", help="Save a proposal as a line; or share a finding with the project.")
@click.option("--text", metavar="TEXT", help="Correct a proposal: save this text in its place.")
@click.option("--acknowledge", is_flag=True, help="With --to lines: you have read the proposal's warning.")
@click.option("--supersedes", multiple=True, metavar="ID", help="Settle a conflict: archive this memory.")
@click.option("--force", is_flag=True, help="Settle a conflict: keep both.")
@click.option("--yes", is_flag=True, help="Don't ask again about rules that you have seen.")
@console.dry_run
@console.common
def approve(ids: tuple[str, ...], supersedes: tuple[str, ...], yes: bool, **options: Any) -> None:
    """Approve inbox items, or apply an item of the plan."""
    session, named = console.session(), console.joined(ids)
    if names_suggestion(named):
        console.report(apply_suggestion(session, ids[0], dry_run=options["dry_run"]), consolidate.render_applied)
        return
    asks = named and review_walk.is_interactive() and not (yes or options["dry_run"])
    seen = _confirm_rules(session, named) if asks else None
    result = review.approve(session, named, supersedes=console.joined(supersedes), seen=seen, **options)
    console.report(result, review_views.decided)


def _confirm_rules(session: Session, ids: str | None) -> dict[str, str]:
    ruled = preview.with_previews(session, [item for item in review.look_up(session, ids) if item.has_rules])
    for item in ruled:
        review_views.item(item)
    if ruled and not click.confirm("Approve, with these rules?"):
        click.get_current_context().exit(1)
    return {item.id: item.version for item in ruled}


@command.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--all", is_flag=True, help="Every proposal that carries no rules and no warning.")
@console.dry_run
@console.common
def reject(ids: tuple[str, ...], all: bool, dry_run: bool) -> None:
    """Turn down inbox items, or dismiss an item of the plan."""
    session, named = console.session(), console.joined(ids)
    if names_suggestion(named):
        console.report(dismiss_suggestion(session, ids[0], dry_run=dry_run), consolidate.render_applied)
    else:
        console.report(review.reject(session, named, all=all, dry_run=dry_run), review_views.decided)


@command.command("explain")
@several.ids
@console.common
def explain_(ids: tuple[str, ...]) -> None:
    """Show a memory's origin, lineage, links, checks and use."""
    session = console.session()
    several.report(ids, lambda id: explain.explain(session, id), review_views.explanation)


@command.command()
@_limit
@console.common
def profile(limit: int | None) -> None:
    """Show what is known about you."""
    console.report(audit.profile(console.session(), limit=limit), review_views.profile)


@command.command("audit")
@console.common
def audit_() -> None:
    """Check the store's health. Exits 1 on a faulty file, a conflict or a stale memory."""
    with console.progress("Comparing") as progress:
        result = audit.audit(console.session(), progress=progress)
    console.report(result, review_views.audit)


@command.command()
@click.argument("id", required=False)
@_limit
@console.common
def log(id: str | None, limit: int | None) -> None:
    """List every change and who made it, newest first."""
    console.report(audit.log(console.session(), id, limit=limit), review_views.log)


@command.command()
@several.ids
@click.option("--replaced-by", metavar="ID", help="Queries and links that led to it lead here instead.")
@console.dry_run
@console.common
def archive(ids: tuple[str, ...], replaced_by: str | None, dry_run: bool) -> None:
    """Archive a memory, or merge it into another."""
    session = console.session()
    several.report(
        ids, lambda id: lifecycle.forget(session, id, replaced_by=replaced_by, dry_run=dry_run), forget.render
    )


@command.command()
@several.ids
@console.common
def restore(ids: tuple[str, ...]) -> None:
    """Bring an archived memory back."""
    session = console.session()
    several.report(
        ids,
        lambda id: lifecycle.restore(session, id),
        lambda r: console.say(f"Restored {r.id}. {r.next_step}".strip() if r.restored else f"{r.id} is not archived."),
    )


@command.command()
@several.ids
@console.common
def helped(ids: tuple[str, ...]) -> None:
    """Say that a reminder helped."""
    session = console.session()
    several.report(ids, lambda id: verdicts.helped(session, id), _say_judged)


@command.command()
@several.ids
@console.common
def noise(ids: tuple[str, ...]) -> None:
    """Say that a reminder was noise. What is noise more often than not stops coming there."""
    session = console.session()
    several.report(ids, lambda id: verdicts.noise(session, id), _say_judged)


def _say_judged(result: verdicts.Judged) -> None:
    console.say(f"{result.id} {result}. {result.note}".strip())


for _name, _module in {"forget": forget, "consolidate": consolidate, "receipt": receipt}.items():
    _module.command.name = _name
    command.add_command(_module.command)


@command.command()
@click.argument("id")
@console.common
def confirm(id: str) -> None:
    """Say that a stale memory is still true, which clears its findings."""
    console.report(mend.confirm(console.session(), id), _say_confirmed)


def _say_confirmed(result: mend.Confirmed) -> None:
    console.say(f"Confirmed {result.id}." if result.cleared else f"The code has nothing against {result.id}.")
    for finding in result.cleared:
        console.say(("  cleared: ", "dim"), finding)
