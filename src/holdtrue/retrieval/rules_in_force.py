"""The rules in force: listing them, trying a call against them, and releasing one."""

import os
from dataclasses import field, replace

from holdtrue.core import lookup
from holdtrue.core.session import Session, operation
from holdtrue.core.store import rulebook
from holdtrue.guard.access import READ, WRITE, Access
from holdtrue.guard.project_lookup import Places
from holdtrue.guard.rules import has_lapsed, projects_of
from holdtrue.guard.script import resolve
from holdtrue.guard.verdict import Action, judge
from holdtrue.model import limits
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import command_line


class Rule(Result, kw_only=True):
    id: str
    title: str
    rule: str
    project: str  # the name of the project that it holds in, or "" for everywhere
    applies_here: bool
    expires_at: str


class Rules(Result):
    rules: tuple[Rule, ...] = field(metadata=ALWAYS)


class RuleMatch(Result):
    verdict: str
    rule: str
    id: str
    reason: str


class RuleVerdict(Result):
    verdict: str  # "deny", "ask", "pause", or "allow" when there is no objection
    matches: tuple[RuleMatch, ...]

    @property
    def ok(self) -> bool:
        return not self.matches


class Released(Result):
    id: str
    released: tuple[str, ...]
    dry_run: bool | None = None


@operation
def rules(session: Session) -> Rules:
    """Every rule in force on this machine, those that apply here first."""
    here = session.refresh().project  # which takes in the rules of a trusted branch
    found = []
    for id, entry in rulebook.load(session.home).items():
        key = entry["project"]
        project = session.projects.named(key) if key else None
        found += [
            Rule(
                id=id,
                title=entry["title"],
                rule=rule,
                project=project.name if project else key,
                applies_here=not key or bool(here and any(map(here.sees, projects_of(entry)))),
                expires_at=entry.get("expires_at", ""),
            )
            for rule in entry["rules"]
            if not has_lapsed(entry)
        ]
    return Rules(tuple(sorted(found, key=lambda rule: (not rule.applies_here, rule.project))))


@operation
def check_rules(
    session: Session, command: str = "", *, read: str | None = None, write: str | None = None
) -> RuleVerdict:
    """What the hook would say to a shell command, or to a tool that reads or writes a path. Nothing is run."""
    if not (command.strip() or read or write):
        raise HoldtrueError("empty_command", "There is nothing to test.", 'Try `holdtrue rules test "git push -f"`.')
    session.refresh()
    folder = _working_folder(session)
    paths = {READ: read, WRITE: write}
    touched = [Access(kind, resolve(limits.check_text("path", path), folder)) for kind, path in paths.items() if path]
    action = Action(folder, limits.check_text("command", command), touched)
    places = Places(str(session.home), folder, session.projects.around)
    objections = judge(action, rulebook.load(session.home), places)
    matches = tuple(RuleMatch(o.verdict, o.rule, o.id, f"{o.reason} {o.way_round}".strip()) for o in objections)
    return RuleVerdict(matches[0].verdict if matches else "allow", matches)


@operation
def release_rules(session: Session, id: str, *, dry_run: bool = False) -> Released:
    """Take a record's rules out of force, even if its file is broken or gone. The memory itself stays."""
    session.require_user("release enforced rules")
    with session.writing(dry_run=dry_run) as plan:
        if not (held := plan.rules_in_force().get(id)):
            raise HoldtrueError("not_found", f"No rule in force has the id {shown(id)}.", "See `holdtrue rules`.")
        entry = lookup.find(session, id)
        if entry and entry.trust == "trusted" and entry.record.enforce:
            plan.save(entry.tree, replace(entry.record, enforce=()), "updated", entry.path)
        elif (edge := session.catalog.get(session.view().of("edge"), id)) is not None:
            subject, target = edge.record.links
            undo = f"Retract it: `{command_line('unlink', subject, target, '--rel', edge.record.type)}`."
            raise HoldtrueError("rule_is_an_edge", f"{id} is an edge.", undo)
        plan.enforce(Record(id=id))
        plan.log("released", id)
        return Released(id, tuple(held["rules"]), dry_run or None)


def _working_folder(session: Session) -> str:
    """The working directory, unless the session was given a project that it is not in."""
    folder = os.path.realpath(starting_folder(session.folder))
    project, around = session.project, session.projects.around(folder)
    return str(project.root) if project and (not around or around.root != project.root) else folder
