import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click

from holdtrue.checks.stale import Finding, StaleReport, accept_line_rewrite, stale, stale_files
from holdtrue.cli import console
from holdtrue.model.text import counted
from holdtrue.upkeep.mend import accept_rewrite

# What to do about a finding that has no rewrite, by the kind of record.
_BY_HAND = {
    "": "Revise it with `holdtrue edit {0}`, or if it is still true, `holdtrue review confirm {0}`.",
    "line": "Replace it with `holdtrue lines supersede {0} --by TEXT --confirm`.",
}


@click.command()
@click.argument("files", nargs=-1, type=click.Path(readable=False), metavar="[FILE]...")
@click.option("--fix", is_flag=True, help="Show the commit that broke each, and offer a rewrite.")
@click.option("--yes", is_flag=True, help="With --fix, accept every rewrite without asking.")
@console.common
def command(files: tuple[str, ...], fix: bool, yes: bool) -> None:
    """List what the code no longer bears out; exit 1 on any.

    It checks this project's memories, or the FILEs, which needs no store.

    \b
    holdtrue stale
    holdtrue stale AGENTS.md
    holdtrue stale --fix
    """
    if yes and not fix:
        raise click.UsageError("--yes goes with --fix.")
    accept: Callable[[Finding], bool]
    if files:
        check = partial(stale_files, *files, fix=fix, project=click.get_current_context().meta.get("--project"))
        accept = accept_line_rewrite
    else:
        session = console.session()
        check, accept = partial(stale, session, fix=fix), partial(accept_rewrite, session)
    result = check()
    offers = [finding for finding in result.findings if finding.rewrite]
    if offers and (yes or (sys.stdin.isatty() and not console.wants_json())):
        offers.sort(key=lambda finding: finding.kind != "edge")  # or a memory's rewrite would take its edges along
        saved = sum((yes or _agrees(finding)) and accept(finding) for finding in offers)
        result = replace(check(), rewritten=saved)
    console.report(result, partial(render, fix=fix))


def _agrees(finding: Finding) -> bool:
    _say_finding(finding)
    return click.confirm("Save this rewrite?")


def render(result: StaleReport, *, fix: bool) -> None:
    for finding in result.findings:
        _say_finding(finding)
        if fix and finding.id and not finding.rewrite:
            console.say((f"  {_BY_HAND.get(finding.kind, _BY_HAND['']).format(finding.id)}", "dim"))
    if result.rewritten is not None:
        console.say(f"{result.rewritten:,} rewritten.")
    if result.commit:
        console.say(
            f"{counted(result.references_checked, 'reference')} checked, {counted(len(result.findings), 'finding')}."
        )
    if any(finding.rewrite for finding in result.findings):
        console.say("Add --yes to save the rewrites.")
    elif result.findings and not fix:
        console.say("Add --fix to see the commits that broke them, and rewrites.")
    if result.note:
        console.say((result.note, "yellow"))


def _say_finding(finding: Finding) -> None:
    console.say((finding.id or f"{finding.file}:{finding.line}", "yellow"), finding.title and f" {finding.title}")
    for lost in finding.stale_paths:
        now = f", now {lost.successor}" if lost.successor else ""
        console.say(f"  {lost.kind} ", (f"{lost.path} {lost.symbol}".strip(), "bold"), f": {lost.evidence}{now}")
    for change in finding.changed:
        if change in map(str, finding.values):
            console.say("  value ", (change, "bold"))
        elif " was " in change:
            console.say("  evidence ", (change, "bold"))
        else:
            console.say("  anchor ", (change, "bold"), ": its definition has changed")
    for commit in finding.commits:
        console.say(f"  broken by {commit}")
    for old, new in zip(finding.text.split("\n"), finding.rewrite.split("\n"), strict=True):
        if old != new:
            console.say_diff(f"- {old}\n+ {new}")
    for edit in finding.edits:
        console.say_diff(f"- {edit.field}: {edit.old}\n+ {edit.field}: {edit.new}")
    for path in finding.left:
        console.say((f"  {path} stays where the text tells of the past.", "dim"))
