import os
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click

from holdtrue.checks.report import StaleFinding, StaleReport
from holdtrue.checks.stale import accept_line_rewrite, stale, stale_files
from holdtrue.learning.reader.backlog import repair_lines, repair_memories
from holdtrue.learning.reader.job import ReaderReport
from holdtrue.learning.reader.jobs import repair
from holdtrue.maintenance.mend import accept_rewrite
from holdtrue.model.home import home_path
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console, reader_views

# What to do about a finding that has no rewrite, by the kind of record.
_BY_HAND = {
    "": "Revise it with `holdtrue edit {0}`, or if it is still true, `holdtrue review confirm {0}`.",
    "line": "Replace it with `holdtrue lines supersede {0} --by TEXT --confirm`.",
}
_OF_THE_READER = {
    "still_true": "The reader holds that it is still true. If so, put `holdtrue: ignore` in its paragraph.",
    "outdated": "The reader holds it to be outdated. If so, delete it.",
}


@click.command()
@click.argument("files", nargs=-1, type=click.Path(readable=False), metavar="[FILE]...")
@click.option("--fix", is_flag=True, help="Show the commit that broke each, and offer a rewrite.")
@click.option("--yes", is_flag=True, help="With --fix, ask the reader and accept every rewrite, without asking.")
@console.common
def command(files: tuple[str, ...], fix: bool, yes: bool) -> None:
    """List what the code no longer bears out; exit 1 on any.

    It checks this project's memories, or the FILEs, which needs no store. With a reader,
    --fix asks that about what no new name or value mends, after showing the cost.

    \b
    holdtrue stale
    holdtrue stale AGENTS.md
    holdtrue stale --fix
    """
    if yes and not fix:
        raise click.UsageError("--yes goes with --fix.")
    project = click.get_current_context().meta.get("--project")
    accept: Callable[[StaleFinding], bool]
    if files:
        check, accept = partial(stale_files, *files, fix=fix, project=project), accept_line_rewrite
    else:
        session = console.session()
        check, accept = partial(stale, session, fix=fix), partial(accept_rewrite, session)
    result = _with_offers_taken(check(), check, accept, yes=yes)
    if fix and not files:
        if answers := reader_views.with_consent(partial(repair_memories, session), yes=yes):
            result = replace(check(), rewritten=result.rewritten, reader=answers)
            if any(":" in each.id and each.verdict != "still_true" for each in answers.verdicts):  # FILE:LINE
                result = replace(result, note="`holdtrue stale --fix FILE` offers its changes to an instruction file.")
    elif fix and result.commit and os.path.isdir(home_path()):  # without a store there is no reader, and none is made
        session = console.session()
        session = session if project else session.around(os.path.dirname(os.path.abspath(files[0])))
        if answers := reader_views.with_consent(partial(repair_lines, session, files), yes=yes):
            offered = partial(repair.offered, session, files)
            result = _with_offers_taken(offered(result), lambda: offered(check()), accept, yes=yes, of_the_reader=True)
            result = replace(result, reader=answers)
    console.report(result, partial(render, fix=fix))


def _with_offers_taken(
    result: StaleReport,
    check: Callable[[], StaleReport],
    accept: Callable[[StaleFinding], bool],
    *,
    yes: bool,
    of_the_reader: bool = False,
) -> StaleReport:
    offers = [finding for finding in result.findings if finding.rewrite and bool(finding.reader) == of_the_reader]
    if not offers or not (yes or (sys.stdin.isatty() and not console.wants_json())):
        return result
    offers.sort(key=lambda finding: finding.kind != "edge")  # or a memory's rewrite would take its edges along
    saved = sum((yes or _agrees(finding)) and accept(finding) for finding in offers)
    return replace(check(), rewritten=saved + (result.rewritten or 0))


def _agrees(finding: StaleFinding) -> bool:
    _say_finding(finding)
    return click.confirm("Save this rewrite?")


def render(result: StaleReport, *, fix: bool) -> None:
    for finding in result.findings:
        _say_finding(finding)
        if fix and finding.id and not finding.rewrite:
            console.say((f"  {_BY_HAND.get(finding.kind, _BY_HAND['']).format(finding.id)}", "dim"))
    if isinstance(result.reader, ReaderReport):
        reader_views.report(result.reader)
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


def _say_finding(finding: StaleFinding) -> None:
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
    if finding.reader in _OF_THE_READER:
        console.say((f"  {_OF_THE_READER[finding.reader]}", "dim"))
    for path in finding.left:
        console.say((f"  {path} stays where the text tells of the past.", "dim"))
