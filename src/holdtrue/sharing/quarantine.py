"""What came through git and waits for the user: new records, changes to approved ones, and a project's settings."""

from collections.abc import Iterable
from dataclasses import field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from holdtrue.core.index import trust
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import files, line_format, rulebook, settings
from holdtrue.core.store.edits import Edits
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.settings import FILE
from holdtrue.core.store.trees import Tree, Version
from holdtrue.english import injection
from holdtrue.guard.rules import parse_rule
from holdtrue.model.errors import HoldtrueError, OutdatedError, UnreadableError
from holdtrue.model.records import Kind, id_from
from holdtrue.model.result import Frozen, Problem
from holdtrue.model.text import diff, digest

_CAUSE = "A file that came through git has a fault; the user can read which with `holdtrue validate`."
_OUR_NAMES = (FILE, line_format.FILE, line_format.SIDECAR)


class Held(Frozen, kw_only=True):
    """One thing to approve or reject. It has no text until `in_full` reads that for the user."""

    id: str
    kind: str  # a record's kind, or "settings"
    reason: str  # "quarantined", "changed", "archived" or "settings"
    title: str = ""
    text: str = ""
    diff: str = ""
    rules: tuple[str, ...] = ()  # what is in force once it is approved
    rules_in_force: tuple[str, ...] = ()
    warning: str = ""
    digest: str
    path: str = ""
    tree: Tree
    versions: tuple[Version, ...] = field(default=(), repr=False)  # what was shown is what gets approved
    entries: tuple[Entry, ...] = field(default=(), repr=False)


def held(session: Session, view: View, *, rejected: bool = False) -> list[Held]:
    """What waits here. With `rejected`, also what the user turned down, so that they can think again."""
    entries = trust.untrusted(session.catalog, _here(view))
    found = [_listed(entry) for entry in entries if entry.record.kind != "source"]
    sections = (entry for entry in entries if entry.record.kind == "source")
    found += (_listed(*group) for _, group in groupby(sections, lambda entry: entry.file))
    if item := _settings(session):
        found.append(replace(item, title="", text="", diff="", path=""))
    return [item for item in found if rejected or not trust.REJECTED.get(session.journal, _key(item))]


def _listed(*entries: Entry) -> Held:
    """A record, or the sections of a raw file, which is approved whole."""
    first = entries[0]
    record, reason, version = first.record, "quarantined", first.digest
    if record.kind == "source":
        version = digest("".join(entry.digest for entry in entries))
    elif first.trust != "quarantined":
        reason = "archived" if record.archived else "changed"
    return Held(id=record.id, kind=record.kind, reason=reason, digest=version, tree=first.tree, entries=entries)


def in_full(session: Session, view: View, item: Held, book: dict[str, Any]) -> Held:
    """An item that was listed without its text, as this session may read it."""
    if session.actor != "user":
        return item
    if item.kind == "settings":
        return _settings(session) or item
    first = item.entries[0]
    item = replace(item, path=first.path)
    if item.kind != "source":
        return _with_version(session, view, item, version, book) if (version := _version(first)) else item
    text = "\n\n".join(f"{entry.record.heading}\n{entry.record.text}".strip() for entry in item.entries)
    versions = tuple(Version(entry.record, entry.digest) for entry in item.entries)
    return replace(item, title=first.record.name, text=text, warning=injection.warning(text), versions=versions)


def _with_version(session: Session, view: View, item: Held, version: Version, book: dict[str, Any]) -> Held:
    id, tree, record = item.id, item.tree, version.record
    before = None if item.reason == "quarantined" else session.journal.latest(id, tree.key)
    twin = trust.twin(session.catalog, view, tree, id)
    is_anothers = (twin and twin.enforce) or _is_in_force_elsewhere(session, book, tree, id)
    repeats = "It repeats the id of a record in another tree." if twin else ""
    return replace(
        item,
        title=record.name,
        text=record.text,
        diff=diff(before.content, version.content) if before else "",
        rules=() if record.archived else record.enforce,
        rules_in_force=tuple(book[id]["rules"]) if id in book and not is_anothers else (),
        warning=f"{injection.warning(version.content or record.text)} {repeats}".strip(),
        versions=(version,),
    )


def plan_approve(session: Session, plan: Plan, held: Held) -> None:
    """Trust exactly the content that was shown, and put in force the rules that it carries."""
    session.require_user("approve what came through git")
    if held.kind == "settings":
        settings.approve(plan.changes, held.tree, held.text)
    elif not held.versions:
        raise OutdatedError("outdated", f"The file of {held.id} has just changed.", "Look at the inbox again.")
    else:
        _approve_record(session, plan, held)
    trust.REJECTED.drop(plan, _key(held))
    plan.log("approved", held.id)


def plan_reject(session: Session, plan: Plan, held: Held) -> None:
    """Stop asking about this content. The shared file stays as it is, and so does whatever was approved before."""
    session.require_user("reject what came through git")
    trust.REJECTED.put(plan, _key(held), True)
    plan.log("rejected", held.id)
    if held.kind != "settings":
        _judge_again(session, plan, held)


def _approve_record(session: Session, plan: Plan, held: Held) -> None:
    if held.rules or held.rules_in_force:
        for rule in held.rules:
            parse_rule(rule)
        twin = trust.twin(session.catalog, session.view(), held.tree, held.id)
        if twin and twin.enforce and held.id in plan.rules_in_force():
            cause = f"{held.path} repeats the id of another record, whose rules approving it would replace."
            raise HoldtrueError("repeated_id", cause, "Give the file another `id`, or reject it.")
        if _is_in_force_elsewhere(session, plan.rules_in_force(), held.tree, held.id):
            plan.enforce_in_copy(held.versions[0].record)
        else:
            plan.enforce(held.versions[0].record)
    for version in held.versions:
        plan.approve(held.tree, held.path, version)
    _judge_again(session, plan, held)


def _is_in_force_elsewhere(session: Session, book: dict[str, Any], tree: Tree, id: str) -> bool:
    is_in_force = bool(tree.project) and id in book
    return is_in_force and rulebook.is_another_projects(book, id, session.projects.named(tree.project))


def _judge_again(session: Session, plan: Plan, held: Held) -> None:
    for checkout in trust.checkouts(session.catalog, held.tree):
        plan.approved.setdefault(checkout, set()).add(held.path)


def _here(view: View) -> View:
    """In a project, other projects' trees are left out: approving all must not reach a stranger's clone."""
    others = view.other_projects()
    trees = {number: tree for number, tree in view.trees.items() if tree.shared and number not in others}
    return replace(view, trees=trees, kinds=get_args(Kind), retired=True, quarantined=True, local=False)


def _version(entry: Entry) -> Version | None:
    """The record as its file has it, if that is still what the index saw."""
    reader = reader_for(entry.path)
    if entry.record.kind not in ("memory", "page") or not reader:  # these are indexed whole, with no history
        return Version(entry.record, entry.digest)
    try:
        versions = reader.read(entry.tree, entry.path, files.read_bounded(entry.file, reader.max_bytes))
    except (OSError, UnreadableError):
        return None
    return next((version for version in versions if version.digest == entry.digest), None)


def _settings(session: Session) -> Held | None:
    tree = session.project_tree
    if not tree or not (waiting := session.settings.waiting):
        return None
    return Held(
        id=f"settings-{id_from(tree.key)[:6]}",
        kind="settings",
        reason="settings",
        title="The project's settings",
        text=waiting.content,
        diff=diff(waiting.approved, waiting.content),
        digest=settings.approval_digest(waiting.content),
        path=settings.FILE,
        tree=tree,
    )


def _key(item: Held) -> str:
    return trust.rejection_key(item.tree, item.id, item.digest)


def screened(session: Session, problems: Iterable[Problem]) -> list[Problem]:
    """A cause quotes its file, and a file's name is made of its title. The user gets both; an agent, the remedy."""
    found = list(problems)
    if session.actor == "user" or not found:
        return found
    for tree in session.trees():
        if tree.shared:
            edits = Edits(tree)
            found = [_screened(session, tree, edits, problem) for problem in found]
    return found


def _screened(session: Session, tree: Tree, edits: Edits, problem: Problem) -> Problem:
    file = Path(problem.path)
    if tree.root not in file.parents:
        return problem
    path = file.relative_to(tree.root).as_posix()
    if edits.base(path) == b"" and edits.additions_are_own(session.journal):
        return problem
    approved = session.journal.latest(file.stem.rpartition("-")[2], tree.key)
    if path not in _OUR_NAMES and not (approved and approved.path == path):
        file = tree.root / path.partition("/")[0]
    return replace(problem, path=str(file), cause=_CAUSE)
