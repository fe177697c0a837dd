import click

from holdtrue.learning.receipts import UNKNOWN, Injection, Receipt, SessionReceipt, UsageSummary, receipt
from holdtrue.model.text import counted
from holdtrue.surfaces.cli import console

_COLOURS = {"whole": "green", "truncated": "yellow", "missing": "red", "unverified": "dim"}
_VERDICTS = {"pause": "paused", "ask": "asked", "deny": "blocked"}


@click.command()
@click.option("--sessions", type=int, metavar="N", help="How many sessions to show, newest first. The default is 3.")
@click.option("--memory", metavar="ID", help="List every session that received this memory.")
@console.common
def command(sessions: int | None, memory: str | None) -> None:
    """Show which memories reached your agents.

    \b
    holdtrue receipt --sessions 5
    holdtrue receipt --memory k3v9x0q2ab
    """
    console.report(receipt(console.session(), sessions=sessions, memory=memory), render)


def render(result: Receipt) -> None:
    for sitting in result.sessions:
        _render_sitting(sitting)
        console.say()
    if result.has_more:
        console.say("There are earlier sessions: raise --sessions.")
    if result.note:
        console.say(result.note)
    if result.summary and result.summary.tokens:
        _render_summary(result.summary)


def _render_summary(value: UsageSummary) -> None:
    console.say((f"In the last {value.days} days", "bold"))
    console.say(f"  {counted(value.reminders, 'reminder')}: {value.helped} helped, {value.noise} noise")
    console.say(
        f"  {value.tokens:,} tokens given to agents: {value.reminder_tokens:,} in reminders, "
        f"{value.brief_tokens:,} in briefs, {value.recall_tokens:,} in recalls"
    )
    if value.reader_tokens:
        console.say(f"  {value.reader_tokens:,} tokens spent by the reader")
    for label, memories in (("helped", value.most_helpful), ("noise", value.noisiest)):
        for memory in memories:
            console.say(f"  {label:6} {memory.count:>3} x ", (memory.id, "cyan"), f" {memory.title}")
    if value.reminders and not (value.helped or value.noise):
        console.say(("  Say which were which: `holdtrue review helped ID`, or `holdtrue review noise ID`.", "dim"))


def _render_sitting(sitting: SessionReceipt) -> None:
    period = f"{sitting.start[:10]} {_clock(sitting.start)} to {_clock(sitting.end)} UTC"
    console.say((period, "bold"), f"  project {sitting.project}, via {', '.join(sitting.surfaces + sitting.agents)}")
    kinds = {
        "brief": sitting.briefs,
        "guard reminder": sitting.guard_reminders,
        "code reminder": sitting.code_reminders,
    }
    for label, injections in kinds.items():
        for injection in injections:
            _render_injection(label, injection)
    for check in sitting.rule_checks:
        outcome = _VERDICTS.get(check.verdict, check.verdict)
        console.say(f"  {_clock(check.at)} rule {outcome} ({check.rule or UNKNOWN}): {_named(check.memories)}")
    console.say(f"  Recalls: {sitting.recalls}")
    for given in sitting.memories:
        console.say(
            f"  {given.count:>3} x ",
            (given.id, "cyan"),
            f" {given.title or '(no longer stored)'}",
            (f"  {', '.join(given.via)}", "dim"),
        )
        console.say((f"        {'  |  '.join(filter(None, (given.explain, given.forget)))}", "dim"))
    if sitting.never_arrived:
        console.say((f"  Never arrived: {' '.join(given.id for given in sitting.never_arrived)}", "red"))


def _render_injection(label: str, injection: Injection) -> None:
    cut = {True: ", cut to fit", UNKNOWN: ", unknown whether cut"}.get(injection.cut or "", "")
    console.say(
        f"  {_clock(injection.at)} {label}{f' ({injection.moment})' if injection.moment else ''} ",
        (injection.delivery, _COLOURS[injection.delivery]),
        f" ({injection.tokens} tokens{cut}): {_named(injection.memories)}",
    )


def _named(memories: tuple[str, ...] | str) -> str:
    return memories if isinstance(memories, str) else " ".join(memories) or "no memories"


def _clock(at: str) -> str:
    return at[11:16]
