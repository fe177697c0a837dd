"""What agents were stopped from doing, and what they were told."""

import shlex
from typing import Any

import click

from holdtrue.learning.preview import preview_rule
from holdtrue.learning.receipts import UNKNOWN, Injection, SessionReceipt, UsageSummary, receipt
from holdtrue.model.text import counted
from holdtrue.retrieval.rules_in_force import check_rules, release_rules, rules
from holdtrue.surfaces.cli import console
from holdtrue.surfaces.cli.console import note, reported, say, session

commands = console.Commands()
_VERDICT_COLOURS = {"pause": "cyan", "deny": "red", "ask": "yellow", "allow": "green"}
_DELIVERY_COLOURS = {"whole": "green", "truncated": "yellow", "missing": "red", "unverified": "dim"}
_OUTCOMES = {"pause": "paused", "ask": "asked", "deny": "blocked"}


@commands.group(invoke_without_command=True)
@console.as_json
@console.in_project
@click.pass_context
def rules_group(context: click.Context) -> None:
    """List the enforced rules, or try a command against them.

    \b
    holdtrue rules
    holdtrue rules test "git push -f"
    holdtrue rules preview "deny command: git push --force"
    """
    if context.invoked_subcommand:
        return
    if not (in_force := reported(rules(session())).rules):
        say('No rules are in force. Add one: holdtrue remember TEXT --enforce "deny write: db/**"')
    for rule in in_force:
        where = f"in {rule.project}" if rule.project else "everywhere"
        until = f", until {rule.expires_at}" if rule.expires_at else ""
        colour = _VERDICT_COLOURS.get(rule.rule.partition(" ")[0], "yellow") if rule.applies_here else "dim"
        say(f"{rule.id}  ", (rule.rule, colour), f"  {rule.title}", (f"  ({where}{until})", "dim"))


@rules_group.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="COMMAND", nargs=-1, type=click.UNPROCESSED)
@click.option("--read", metavar="PATH", help="Try a tool that reads this file.")
@click.option("--write", metavar="PATH", help="Try a tool that edits this file.")
def test(words: tuple[str, ...], **options: Any) -> None:
    """Show the verdict on a shell command, without running it. Exits 1 on any objection.

    \b
    holdtrue rules test "cd api && rm -rf db"
    holdtrue rules test --write db/migrations/1.sql
    """
    result = reported(check_rules(session(), words[0] if len(words) == 1 else shlex.join(words), **options))
    say((result.verdict, _VERDICT_COLOURS[result.verdict]), "" if result.matches else ": no objection")
    for match in result.matches:
        say(f"  {match.id}  {match.rule}  " if match.id else "  ", (match.reason, "dim"))


@rules_group.command()
@click.argument("rule")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--since", metavar="DATE", help="Only calls from this day on.")
@click.option("--all-projects", is_flag=True, help="Every project's conversations.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="List at most this many calls.")
def preview(**options: Any) -> None:
    """Show what a rule would have stopped in past conversations, or in the transcripts at PATH.

    \b
    holdtrue rules preview "ask write: migrations/**"
    """
    result = reported(console.with_progress("Reading conversations", preview_rule, session(), **options))
    say(result.summary)
    for match in result.matches:
        say(f"  {match.times:4} × {match.call}", (f"  last on {match.date}, in {match.client}", "dim"))
    if result.has_more:
        say(("There are more: raise --limit.", "dim"))


@rules_group.command()
@click.argument("id")
@console.dry_run
def release(id: str, dry_run: bool) -> None:
    """Take a memory's rules out of force, even if its file is gone.

    \b
    holdtrue rules release k3v9x0q2ab
    """
    for rule in reported(release_rules(session(), id, dry_run=dry_run)).released:
        say(f"{'Would release' if dry_run else 'Released'} {rule}")


@commands.command()
@click.option("--sessions", type=int, metavar="N", help="How many sessions to show, newest first. The default is 3.")
@click.option("--memory", metavar="ID", help="List every session that received this memory.")
def receipt_command(**options: Any) -> None:
    """Show which memories reached your agents.

    \b
    holdtrue receipt --sessions 5
    holdtrue receipt --memory k3v9x0q2ab
    """
    result = reported(receipt(session(), **options))
    for sitting in result.sessions:
        _say_session(sitting)
    if result.has_more:
        say("There are earlier sessions: raise --sessions.")
    note(result.note)
    if result.summary and result.summary.tokens:
        _say_summary(result.summary)


def _say_session(sitting: SessionReceipt) -> None:
    period = f"{sitting.start[:10]} {_clock(sitting.start)} to {_clock(sitting.end)} UTC"
    say((period, "bold"), f"  project {sitting.project}, via {', '.join(sitting.surfaces + sitting.agents)}")
    _say_injections("brief", sitting.briefs)
    _say_injections("guard reminder", sitting.guard_reminders)
    _say_injections("code reminder", sitting.code_reminders)
    for check in sitting.rule_checks:
        outcome = _OUTCOMES.get(check.verdict, check.verdict)
        say(f"  {_clock(check.at)} rule {outcome} ({check.rule or UNKNOWN}): {_named(check.memories)}")
    say(f"  Recalls: {sitting.recalls}")
    for given in sitting.memories:
        title = given.title or "(no longer stored)"
        say(f"  {given.count:>3} x ", (given.id, "cyan"), f" {title}", (f"  {', '.join(given.via)}", "dim"))
        say((f"        {'  |  '.join(filter(None, (given.explain, given.forget)))}", "dim"))
    if sitting.never_arrived:
        say((f"  Never arrived: {' '.join(given.id for given in sitting.never_arrived)}", "red"))
    say()


def _say_injections(label: str, injections: tuple[Injection, ...]) -> None:
    for injection in injections:
        cut = {True: ", cut to fit", UNKNOWN: ", unknown whether cut"}.get(injection.cut or "", "")
        say(
            f"  {_clock(injection.at)} {label}{f' ({injection.moment})' if injection.moment else ''} ",
            (injection.delivery, _DELIVERY_COLOURS[injection.delivery]),
            f" ({injection.tokens} tokens{cut}): {_named(injection.memories)}",
        )


def _say_summary(value: UsageSummary) -> None:
    say((f"In the last {value.days} days", "bold"))
    say(f"  {counted(value.reminders, 'reminder')}: {value.helped} helped, {value.noise} noise")
    parts = (
        f"{value.reminder_tokens:,} in reminders, {value.brief_tokens:,} in briefs, {value.recall_tokens:,} in recalls"
    )
    say(f"  {value.tokens:,} tokens given to agents: {parts}")
    if value.reader_tokens:
        say(f"  {value.reader_tokens:,} tokens spent by the reader")
    for label, memories in (("helped", value.most_helpful), ("noise", value.noisiest)):
        for memory in memories:
            say(f"  {label:6} {memory.count:>3} x ", (memory.id, "cyan"), f" {memory.title}")
    if value.reminders and not (value.helped or value.noise):
        say(("  Say which were which: `holdtrue review helped ID`, or `holdtrue review noise ID`.", "dim"))


def _named(memories: tuple[str, ...] | str) -> str:
    return memories if isinstance(memories, str) else " ".join(memories) or "no memories"


def _clock(at: str) -> str:
    return at[11:16]
