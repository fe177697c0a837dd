"""How the inbox and the other answers of `review` look in a terminal."""

from collections.abc import Iterable, Mapping

from holdtrue.maintenance.audit import Audit, Log, Profile
from holdtrue.maintenance.explain import Explanation
from holdtrue.model.result import Candidate
from holdtrue.model.text import one_line, shorten
from holdtrue.surfaces.cli import console
from holdtrue.writing.inbox.cards import InboxItem
from holdtrue.writing.inbox.review import Decided, Inbox

_LISTED_TEXT = 400


def inbox(result: Inbox) -> None:
    for waiting in result.items:
        item(waiting, whole=False)
        console.say()
    if not result.count:
        console.say("Nothing waits.")
        return
    console.say(f"{result.count} waiting: {_counts(result.counts)}.")
    if result.has_more:
        console.say(f"{len(result.items)} are shown. `--offset N` skips to the next ones, and `--kind` picks a kind.")
    console.say(("Decide with `holdtrue review`, or `holdtrue review approve|reject ID`.", "dim"))


def item(shown: InboxItem, *, whole: bool = True) -> None:
    where = f"  ({shown.project})" if shown.project else ""
    title = "" if shown.text.startswith(shown.title.rstrip("…")) else f"  {shown.title}"
    console.say((shown.id, "bold"), "  ", (shown.kind, "cyan"), title, (where, "dim"))
    committed = f" Committed by {shown.author} in {shown.commit}." if shown.commit else ""
    console.say((f"  {shown.reason}{committed}", "dim"))
    if shown.diff:
        console.say_diff(shown.diff)
    elif shown.sides:
        for side in shown.sides:
            console.say((f"  {side.id}  {side.at[:10]}", "dim"))
            _quoted(side.text if whole else shorten(side.text, _LISTED_TEXT))
    elif shown.text:
        _quoted(shown.text if whole else shorten(shown.text, _LISTED_TEXT))
    _fields({"replaces": ", ".join(shown.replaces), "when": "; ".join(shown.when)})
    if shown.reach:
        console.say((f"  {shown.reach}", "dim"))
    for detail in shown.details:
        console.say((f"  {detail.label}:", "dim"))
        _quoted("\n".join(detail.lines))
    for rule in dict.fromkeys((*shown.rules_in_force, *shown.rules)):
        if rule not in shown.rules:
            console.say(("  releases: ", "red"), one_line(rule))
        else:
            console.say(("  in force: " if rule in shown.rules_in_force else "  enforces: ", "green"), one_line(rule))
    if shown.preview:
        _quoted("\n".join(shown.preview))
    if shown.warning:
        console.say((f"  {shown.warning}", "yellow"))


def decided(result: Decided) -> None:
    for decision in result.decisions:
        saved = f" as {decision.saved_as}" if decision.saved_as not in ("", decision.id) else ""
        console.say((decision.action, "green" if decision.ok else "yellow"), f" {decision.id}{saved}")
        candidates(decision.candidates)
        doubts = ", ".join(doubt.name for doubt in decision.possible_contradictions)
        _fields({"in force": "; ".join(decision.rules), "released": "; ".join(decision.released)})
        _fields({"may contradict": doubts, "next": decision.next_step})
    if result.skipped:
        console.say(f"Left for you to look at, since they carry rules or a warning: {', '.join(result.skipped)}")
    elif not result.decisions:
        console.say("Nothing to decide.")
    if result.dry_run:
        console.say("Dry run: nothing was changed.")


def candidates(listed: Iterable[Candidate]) -> None:
    for candidate in listed:
        console.say((f"  {candidate.id}  ", "dim"), one_line(candidate.text), (f"  {candidate.reason}".rstrip(), "dim"))


def explanation(result: Explanation) -> None:
    facts = ", ".join(filter(None, (result.type, result.scope and f"{result.scope} scope", result.visibility)))
    console.say((result.id, "bold"), f"  {result.title}  ", (result.state, "cyan"), (f"  {facts}", "dim"))
    _quoted(result.text)
    _fields({"rules": "; ".join(result.rules), "waiting": result.waiting})
    if origin := result.origin:
        made = f"{origin.at}, {origin.how}" + (f" by the {origin.by}" if origin.by else "")
        _fields({"origin": made, "approved by": origin.approved_by, "source": origin.source})
        _fields({"author": origin.author, "capture": origin.capture, "file": origin.path})
    if lineage := result.lineage:
        _fields({"revisions": str(lineage.revisions)})
        for label, relatives in (("supersedes", lineage.supersedes), ("superseded by", lineage.superseded_by)):
            _fields({label: "; ".join(f"{relative.id} {relative.title}" for relative in relatives)})
    for label, links in (("links", result.links), ("backlinks", result.backlinks)):
        _fields({label: "; ".join(f"{link.rel} {link.id} {link.title}" for link in links)})
    _fields({"paths": "; ".join(f"{edge.rel} {edge.target}" for edge in result.paths)})
    if checks := result.checks:
        _fields(
            {"verified at": checks.verified.commit if checks.verified else "", "changed": "; ".join(checks.changed)}
        )
        _fields({"stale": "; ".join(f"{path.path} ({path.reason})" for path in checks.stale_paths)})
        _fields({"other branch": "; ".join(f"{thing.path} ({thing.branch})" for thing in checks.other_branch)})
    if use := result.use:
        _fields({"given to agents": f"{_counts(use.events)}; last {use.last}" if use.count else "never"})


def profile(result: Profile) -> None:
    sections = {
        "Standing preferences": result.standing_preferences,
        "Preferences for some tasks": result.preferences,
        "Also known": result.other,
    }
    for heading, listed in sections.items():
        if listed:
            console.say((heading, "bold"))
            candidates(listed)
    if not any(sections.values()):
        console.say("Nothing is known about you yet.")
    _fields({"projects": _counts(result.projects), "tags": _counts(result.tags)})
    if result.has_more:
        console.say("There is more: raise --limit.")


def audit(result: Audit) -> None:
    verdict = ("Healthy", "green") if result.healthy else ("Needs attention", "yellow")
    console.say(verdict, f": {result.memories} memories, {result.rules_in_force} rules in force.")
    _fields(
        {name: _counts(getattr(result, name)) for name in ("states", "types", "visibilities", "inbox", "consolidation")}
    )
    _fields({"never given to an agent": str(result.never_given), "unresolved links": str(result.unresolved_links)})
    console.say_problems(result.problems)
    for step in result.next_steps:
        console.say(step)


def log(result: Log) -> None:
    for change in result.entries:
        notes = "  ".join(filter(None, (change.detail, change.undo and f"undo: {change.undo}")))
        what = f"  {change.actor:5}  {change.action:10}  {change.id}  {one_line(change.title)}  "
        console.say((change.at, "dim"), what, (notes, "dim"))
    if not result.entries:
        console.say("No changes are on record.")
    elif result.has_more:
        console.say("There are earlier changes: raise --limit.")


def _quoted(text: str) -> None:
    """With a margin, so that stored text can't pose as one of our own lines."""
    for line in text.splitlines():
        console.say(("  | ", "dim"), line)


def _fields(fields: Mapping[str, str]) -> None:
    for label, value in fields.items():
        if value:
            console.say((f"  {label}: ", "dim"), one_line(value))


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items())
