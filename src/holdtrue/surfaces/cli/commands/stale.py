import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click

from holdtrue.checks.report import StaleFinding, StaleReport
from holdtrue.checks.stale import accept_line_rewrite, stale, stale_files
from holdtrue.learning.reader.backlog import repair_lines, repair_memories
from holdtrue.learning.reader.jobs import repair
from holdtrue.learning.reader.outcome import ReaderReport
from holdtrue.maintenance.mend import accept_rewrite
from holdtrue.model.home import home_path
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.commands.learn import say_reading, with_consent
from holdtrue.surfaces.cli.console import reported, say, session

commands = console.Commands()
# What to do about a finding that has no rewrite.
_BY_HAND = "Revise it with `holdtrue edit {0}`, or if it is still true, `holdtrue review confirm {0}`."
_LINE_BY_HAND = "Replace it with `holdtrue lines supersede {0} --by TEXT --confirm`."
_OF_THE_READER = {
    "still_true": "The reader holds that it is still true. If so, put `holdtrue: ignore` in its paragraph.",
    "outdated": "The reader holds it to be outdated. If so, delete it.",
}


@commands.command()
@click.argument("files", nargs=-1, type=click.Path(readable=False), metavar="[FILE]...")
@click.option("--fix", is_flag=True, help="Show the commit that broke each, and offer a rewrite.")
@click.option("--yes", is_flag=True, help="With --fix, ask the reader and accept every rewrite, without asking.")
def stale_command(files: tuple[str, ...], fix: bool, yes: bool) -> None:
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
    result = reported(_check_files(files, fix, yes) if files else _check_memories(fix, yes))
    for finding in result.findings:
        _say_finding(finding)
        if fix and finding.id and not finding.rewrite:
            say((f"  {(_LINE_BY_HAND if finding.kind == 'line' else _BY_HAND).format(finding.id)}", "dim"))
    if isinstance(result.reader, ReaderReport):
        say_reading(result.reader)
    if result.rewritten is not None:
        say(f"{result.rewritten:,} rewritten.")
    if result.commit:
        say(f"{counted(result.references_checked, 'reference')} checked, {counted(len(result.findings), 'finding')}.")
    if any(finding.rewrite for finding in result.findings):
        say("Add --yes to save the rewrites.")
    elif result.findings and not fix:
        say("Add --fix to see the commits that broke them, and rewrites.")
    console.warn(result.note)


def _check_memories(fix: bool, yes: bool) -> StaleReport:
    check = partial(stale, session(), fix=fix)
    result = _with_offers_taken(check(), check, partial(accept_rewrite, session()), yes)
    if fix and (answers := with_consent(partial(repair_memories, session()), yes=yes)):
        result = replace(check(), rewritten=result.rewritten, reader=answers)
        if any(":" in each.id and each.verdict != "still_true" for each in answers.verdicts):  # FILE:LINE
            return replace(result, note="`holdtrue stale --fix FILE` offers its changes to an instruction file.")
    return result


def _check_files(files: tuple[str, ...], fix: bool, yes: bool) -> StaleReport:
    project = console.given("--project")
    check = partial(stale_files, *files, fix=fix, project=project)
    result = _with_offers_taken(check(), check, accept_line_rewrite, yes)
    if not (fix and result.commit and os.path.isdir(home_path())):  # without a store there is no reader
        return result
    there = session() if project else session().around(os.path.dirname(os.path.abspath(files[0])))
    if answers := with_consent(partial(repair_lines, there, files), yes=yes):
        offered = partial(repair.offered, there, files)
        result = _with_offers_taken(offered(result), lambda: offered(check()), accept_line_rewrite, yes, readers=True)
        return replace(result, reader=answers)
    return result


def _with_offers_taken(
    result: StaleReport,
    check: Callable[[], StaleReport],
    accept: Callable[[StaleFinding], bool],
    yes: bool,
    readers: bool = False,
) -> StaleReport:
    """Save the rewrites that the user agrees to, our own or else the `readers`, and check again."""
    offers = [finding for finding in result.findings if finding.rewrite and bool(finding.reader) == readers]
    if not offers or not (yes or console.can_ask()):
        return result
    offers.sort(key=lambda finding: finding.kind != "edge")  # or a memory's rewrite would take its edges along
    saved = sum(_agrees(finding, yes) and accept(finding) for finding in offers)
    return replace(check(), rewritten=saved + (result.rewritten or 0))


def _agrees(finding: StaleFinding, yes: bool) -> bool:
    if not console.given("--json"):
        _say_finding(finding)
    return yes or click.confirm("Save this rewrite?")


def _say_finding(finding: StaleFinding) -> None:
    say((finding.id or f"{finding.file}:{finding.line}", "yellow"), finding.title and f" {finding.title}")
    for lost in finding.stale_paths:
        now = f", now {lost.successor}" if lost.successor else ""
        say(f"  {lost.kind} ", (f"{lost.path} {lost.symbol}".strip(), "bold"), f": {lost.evidence}{now}")
    for change in finding.changed:
        if change in map(str, finding.values):
            say("  value ", (change, "bold"))
        elif " was " in change:
            say("  evidence ", (change, "bold"))
        else:
            say("  anchor ", (change, "bold"), ": its definition has changed")
    for commit in finding.commits:
        say(f"  broken by {commit}")
    for old, new in zip(finding.text.split("\n"), finding.rewrite.split("\n"), strict=True):
        if old != new:
            console.say_diff(f"- {old}\n+ {new}")
    for edit in finding.edits:
        console.say_diff(f"- {edit.field}: {edit.old}\n+ {edit.field}: {edit.new}")
    if finding.reader in _OF_THE_READER:
        say((f"  {_OF_THE_READER[finding.reader]}", "dim"))
    for path in finding.left:
        say((f"  {path} stays where the text tells of the past.", "dim"))
