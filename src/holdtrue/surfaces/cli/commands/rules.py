import shlex
from typing import Any

import click

from holdtrue.learning.preview import Preview, preview_rule
from holdtrue.retrieval.rules_in_force import Released, Rules, RuleVerdict, check_rules, release_rules, rules
from holdtrue.surfaces.cli import console

_COLOURS = {"pause": "cyan", "deny": "red", "ask": "yellow", "allow": "green"}


@click.group(invoke_without_command=True)
@console.common
@click.pass_context
def command(context: click.Context) -> None:
    """List the enforced rules, or try a command against them.

    \b
    holdtrue rules
    holdtrue rules test "git push -f"
    holdtrue rules preview "deny command: git push --force"
    """
    if not context.invoked_subcommand:
        console.report(rules(console.session()), render_rules)


@command.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="COMMAND", nargs=-1, type=click.UNPROCESSED)
@click.option("--read", metavar="PATH", help="Try a tool that reads this file.")
@click.option("--write", metavar="PATH", help="Try a tool that edits this file.")
@console.common
def test(words: tuple[str, ...], read: str | None, write: str | None) -> None:
    """Show the verdict on a shell command, without running it. Exits 1 on any objection.

    \b
    holdtrue rules test "cd api && rm -rf db"
    holdtrue rules test --write db/migrations/1.sql
    """
    script = words[0] if len(words) == 1 else shlex.join(words)
    console.report(check_rules(console.session(), script, read=read, write=write), render_verdict)


@command.command()
@click.argument("rule")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--since", metavar="DATE", help="Only calls from this day on.")
@click.option("--all-projects", is_flag=True, help="Every project's conversations.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="List at most this many calls.")
@console.common
def preview(rule: str, paths: tuple[str, ...], **options: Any) -> None:
    """Show what a rule would have stopped in past conversations, or in the transcripts at PATH.

    \b
    holdtrue rules preview "ask write: migrations/**"
    """
    with console.progress("Reading conversations") as progress:
        result = preview_rule(console.session(), rule, paths, progress=progress, **options)
    console.report(result, render_preview)


@command.command()
@click.argument("id")
@console.dry_run
@console.common
def release(id: str, dry_run: bool) -> None:
    """Take a memory's rules out of force, even if its file is gone.

    \b
    holdtrue rules release k3v9x0q2ab
    """
    console.report(release_rules(console.session(), id, dry_run=dry_run), render_released)


def render_rules(result: Rules) -> None:
    if not result.rules:
        console.say('No rules are in force. Add one: holdtrue remember TEXT --enforce "deny write: db/**"')
    for rule in result.rules:
        where = f"in {rule.project}" if rule.project else "everywhere"
        until = f", until {rule.expires_at}" if rule.expires_at else ""
        colour = _COLOURS.get(rule.rule.partition(" ")[0], "yellow") if rule.applies_here else "dim"
        console.say(f"{rule.id}  ", (rule.rule, colour), f"  {rule.title}", (f"  ({where}{until})", "dim"))


def render_verdict(result: RuleVerdict) -> None:
    console.say((result.verdict, _COLOURS[result.verdict]), "" if result.matches else ": no objection")
    for match in result.matches:
        console.say(f"  {match.id}  {match.rule}  " if match.id else "  ", (match.reason, "dim"))


def render_preview(result: Preview) -> None:
    console.say(result.summary)
    for match in result.matches:
        console.say(f"  {match.times:4} × {match.call}", (f"  last on {match.date}, in {match.client}", "dim"))
    if result.has_more:
        console.say(("There are more: raise --limit.", "dim"))


def render_released(result: Released) -> None:
    for rule in result.released:
        console.say(f"{'Would release' if result.dry_run else 'Released'} {rule}")
