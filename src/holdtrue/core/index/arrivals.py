"""Approving what arrives on a branch that the user trusts. A warning or a rule's removal still waits for them."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import get_args

from holdtrue.core.index import trust
from holdtrue.core.index.library import Library
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store import files, rulebook, trusted_branches
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import Project
from holdtrue.core.store.trees import Tree, Version
from holdtrue.english import injection
from holdtrue.guard.rules import parse_rule
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, StoreError, UnreadableError
from holdtrue.model.home import PROJECT_FOLDER
from holdtrue.model.records import Kind, Record
from holdtrue.model.text import digest

ACTOR = "trust"
_PATIENCE_SECONDS = 2  # for the lock; what is left is approved next time


def approve(library: Library, view: View, project: Project) -> None:
    """Catch up with a project's trusted branches. Git is asked only while something of its tree waits."""
    tree = next((tree for tree in view.trees.values() if tree.root == project.root / PROJECT_FOLDER), None)
    if not tree or library.read_only or not trusted_branches.is_any_trusted(library.journal, project.id):
        return
    if not (waiting := waiting_in(library, view, tree)):
        return
    branches = trusted_branches.trusted(library.journal, project.id, project.root)
    commits = [commit for branch in branches for commit in trusted_branches.commits(project.root, branch)]
    looked_at = library.home.root / "cache" / f"arrivals-{digest(str(tree.root))[:12]}"
    with suppress(OSError):
        if looked_at.read_text(encoding="ascii") == _state(commits, waiting):
            return
    with suppress(StoreError), library.lock.hold(_PATIENCE_SECONDS):
        plan = Plan(library.home, ACTOR)
        plan_approvals(library, view, plan, tree, commits)
        library.commit(plan)
        files.replace(looked_at, _state(commits, waiting_in(library, view, tree)).encode())


def plan_approvals(library: Library, view: View, plan: Plan, tree: Tree, commits: list[str]) -> list[str]:
    """Approve the waiting records that are exactly as one of these commits has them, and return their ids."""
    waiting = waiting_in(library, view, tree)
    paths = {entry.path for entry in waiting}
    reviewed = {(path, v.record.id, v.digest): v for c in commits for path, v in versions_in(tree, c, paths)}
    checkouts, approved = trust.checkouts(library.catalog, tree), []
    for path, entries in groupby(waiting, lambda entry: entry.path):
        found = [(entry, reviewed.get((path, entry.record.id, entry.digest))) for entry in entries]
        if any(entry.record.kind == "source" and (not version or _has_warning(version)) for entry, version in found):
            continue  # a raw file is approved whole
        for entry, version in found:
            if (
                version
                and _is_harmless(library, view, plan, entry, version)
                and _enforce(view, plan, entry, version.record)
            ):
                plan.approve(tree, path, version)
                plan.log("approved", entry.record.id, "from a trusted branch")
                approved.append(entry.record.id)
                for checkout in checkouts:
                    plan.approved.setdefault(checkout, set()).add(path)
    return approved


def waiting_in(library: Library, view: View, tree: Tree) -> list[Entry]:
    return trust.untrusted(library.catalog, view.only_in(tree).of(*get_args(Kind)))


def versions_in(tree: Tree, commit: str, paths: Collection[str]) -> Iterator[tuple[str, Version]]:
    """The records that a commit has in these files of the tree."""
    for path, data in trusted_branches.contents(tree.root.parent, commit, PROJECT_FOLDER, paths, limits.RAW_FILE_BYTES):
        if (reader := reader_for(path, tree)) and len(data) <= reader.max_bytes:
            with suppress(UnreadableError):
                yield from ((path, version) for version in reader.read(tree, path, data))


def _state(commits: list[str], waiting: list[Entry]) -> str:
    return digest(str([commits, [(entry.path, entry.digest) for entry in waiting]]))


def _has_warning(version: Version) -> bool:
    return bool(injection.warning(version.content or version.record.text))


def _is_harmless(library: Library, view: View, plan: Plan, entry: Entry, version: Version) -> bool:
    record = version.record
    retracts_a_rule = record.kind == "edge" and any(id in plan.rules_in_force() for id in record.supersedes)
    was_rejected = trust.REJECTED.get(library.journal, trust.rejection_key(entry.tree, record.id, version.digest))
    if _has_warning(version) or retracts_a_rule or was_rejected:
        return False
    return trust.twin(library.catalog, view, entry.tree, record.id) is None


def _enforce(view: View, plan: Plan, entry: Entry, record: Record) -> bool:
    """Put a record's added rules in force. False if it also removes or shortens one, or has a malformed one."""
    held = plan.rules_in_force().get(record.id)
    rules = () if record.archived else record.enforce
    try:
        for rule in rules:
            parse_rule(rule)
        if rulebook.is_another_projects(plan.rules_in_force(), record.id, view.project):
            if rules:
                plan.enforce_in_copy(record)
            return True
        if not held or (set(held["rules"]) <= set(rules) and not _ends_sooner(record, held.get("expires_at", ""))):
            plan.enforce(record)
            return True
        if entry.trust == "change_waiting" and (added := [rule for rule in rules if rule not in held["rules"]]):
            plan.enforce(replace(entry.record, enforce=(*held["rules"], *added), expires_at=held.get("expires_at", "")))
    except HoldtrueError:
        return False
    return False


def _ends_sooner(record: Record, until: str) -> bool:
    return bool(record.expires_at) and (not until or record.expires_at[:10] < until)
