"""Looking over the whole store: what it knows of the user, how healthy it is, and what changed."""

import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import field

from holdtrue.content.graph import graph
from holdtrue.core import lookup
from holdtrue.core.session import Progress, Session, operation
from holdtrue.core.store import rulebook
from holdtrue.english.memory_types import is_standing
from holdtrue.maintenance.consolidate import suggestions
from holdtrue.maintenance.health import validate
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Candidate, Problem, Result
from holdtrue.model.text import one_line, shorten
from holdtrue.sharing.quarantine import screened
from holdtrue.writing.gates.neighbours import Models
from holdtrue.writing.inbox.review import inbox
from holdtrue.writing.request import EXCERPT
from holdtrue.writing.sweep import times_given

_LISTED = 30
_TAGS = 10
_LOGGED = 50
_ARCHIVING = ("archived", "superseded", "merged", "auto-consolidated", "swept")


class Profile(Result, kw_only=True):
    """Lists run from newest to oldest."""

    count: int  # of the memories that apply everywhere
    standing_preferences: tuple[Candidate, ...] = field(metadata=ALWAYS)
    preferences: tuple[Candidate, ...]  # for some tasks, or for this project
    other: tuple[Candidate, ...]
    projects: dict[str, int]
    tags: dict[str, int]
    has_more: bool | None


class Audit(Result, kw_only=True):
    healthy: bool
    memories: int
    states: dict[str, int]
    types: dict[str, int]
    visibilities: dict[str, int]
    rules_in_force: int
    never_given: int  # to an agent, as far back as the usage ledger goes
    unresolved_links: int
    inbox: dict[str, int]
    consolidation: dict[str, int]
    problems: tuple[Problem, ...]
    next_steps: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return self.healthy


class LoggedChange(Result):
    at: str
    actor: str
    action: str
    id: str
    title: str
    detail: str
    undo: str
    member: str = ""  # in a workspace


class Log(Result):
    entries: tuple[LoggedChange, ...] = field(metadata=ALWAYS)  # newest first
    has_more: bool | None


@operation
def profile(session: Session, *, limit: int | None = None) -> Profile:
    """What is known of the user."""
    view, limit = session.refresh(), limit or _LISTED
    entries = session.catalog.newest(view)
    here = [entry.record for entry in entries if view.applies_here(entry)]
    groups = (
        [record for record in here if is_standing(record)],
        [record for record in here if record.type == "preference" and not is_standing(record)],
        [record for record in here if record.type != "preference" and not record.project],
    )
    return Profile(
        count=sum(not record.project for record in here),
        standing_preferences=_excerpts(groups[0][:limit]),
        preferences=_excerpts(groups[1][:limit]),
        other=_excerpts(groups[2][:limit]),
        projects=dict(Counter(e.record.project.partition("@")[0] for e in entries if e.record.project)),
        tags=dict(Counter(tag for entry in entries for tag in entry.record.tags).most_common(_TAGS)),
        has_more=any(len(group) > limit for group in groups) or None,
    )


def _excerpts(records: Iterable[Record]) -> tuple[Candidate, ...]:
    return tuple(
        Candidate(r.id, r.title, shorten(one_line(r.text), EXCERPT), "unreviewed" if r.unreviewed else "")
        for r in records
    )


@operation
def audit(session: Session, *, progress: Progress | None = None) -> Audit:
    """The store's health. It is healthy with no faulty file, no conflict and no stale memory."""
    problems = screened(session, validate(session).findings)
    view = session.view()
    entries = list(session.catalog.all(view.with_retired().with_quarantined()))
    live = [entry for entry in entries if view.state(entry) not in ("archived", "expired", "quarantined")]
    given, waiting = times_given(session), inbox(session, limit=1).counts
    plan = Counter(item.kind for item in suggestions(session, view, progress, models=Models()))
    steps = {
        "Repair the files that `holdtrue validate` names.": problems,
        "Go through the inbox with `holdtrue review`.": waiting,
        "Go through the plan with `holdtrue consolidate`.": plan,
    }
    return Audit(
        healthy=not (problems or plan["conflict"] or plan["stale"]),
        memories=len(live),
        states=dict(Counter(map(view.state, entries))),
        types=dict(Counter(entry.record.type for entry in live)),
        visibilities=dict(Counter(entry.tree.visibility for entry in live)),
        rules_in_force=sum(len(page["rules"]) for page in rulebook.load(session.home).values()),
        never_given=sum(entry.record.id not in given for entry in live),
        unresolved_links=graph(session, limit=1).unresolved,
        inbox=waiting,
        consolidation=dict(plan),
        problems=tuple(problems[:_LISTED]),
        next_steps=tuple(step for step, needed in steps.items() if needed),
    )


@operation
def log(session: Session, id: str | None = None, *, limit: int | None = None) -> Log:
    """Every change and who made it, in the store or to one memory."""
    view, limit = session.refresh().notes(), min(limit or _LOGGED, sys.maxsize - 1)
    named = lookup.find(session, id) if id else None
    found = session.journal.log(limit + 1, [named.record.id if named else id.strip()] if id else ())
    changes = []
    for change in found[:limit]:
        entry = session.catalog.get(view, change.id)
        restorable = entry and entry.record.archived and change.action in _ARCHIVING
        undo = f"holdtrue review restore {change.id}" if restorable else ""
        title = entry.record.name if entry else ""
        changes.append(
            LoggedChange(change.at, change.actor, change.action, change.id, title, change.detail, undo, change.member)
        )
    return Log(tuple(changes), len(found) > limit or None)
