"""Taking back what one action wrote, as long as nothing has touched the same files or state since.

What it takes is kept in memory only, so a rejected or purged text never stays on the disk for the sake of an undo.
"""

import copy
import json
from dataclasses import dataclass, field
from typing import Any

from holdtrue.core.session import Session, operation
from holdtrue.core.store import files, markdown
from holdtrue.core.store.journal import Revision
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import OutdatedError


@dataclass(slots=True)
class _Change:
    before: Any
    after: Any


@dataclass(slots=True)
class _Trust:
    """What was approved of a record before the action trusted another version."""

    approvals: list[tuple[str, str, str]]
    revisions: list[Revision]


@dataclass(slots=True)
class Undo:
    """Run the action on the session that `watching` gives, then hand this to `take_back`."""

    files: dict[tuple[Tree, str], _Change] = field(default_factory=dict)
    state: dict[tuple[str, str], _Change] = field(default_factory=dict)
    trust: dict[str, _Trust] = field(default_factory=dict)  # by id
    judged: dict[Tree, set[str]] = field(default_factory=dict)  # files whose trust changed
    notes: set[tuple[str, str]] = field(default_factory=set)  # the tree key and path of each memory or page
    ids: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.files or self.state or self.trust)

    def watching(self, session: Session) -> Session:
        watched = copy.copy(session)
        watched.before_commit = lambda plan: self._note(session, plan)
        return watched

    def _note(self, session: Session, plan: Plan) -> None:
        changes, journal, as_it_is = plan.changes, session.journal, session.plan()
        for intent in changes.intents.values():
            place = plan.trees[intent.root], intent.path
            self.files.setdefault(place, _Change(as_it_is.read(*place), None)).after = intent.data
        for key, value in changes.state.items():
            self.state.setdefault(key, _Change(journal.get(*key), None)).after = json.loads(json.dumps(value))
        for tree_key, id, digest in changes.approvals:
            if id not in plan.saved and id not in self.trust and not journal.is_approved(tree_key, id, digest):
                keys = {tree.key for tree in session.trees()}
                approved = [(one, *row) for one in keys for row in journal.approvals(one) if row[0] == id]
                self.trust[id] = _Trust(approved, journal.revisions(id))
        for tree, paths in plan.approved.items():
            self.judged.setdefault(tree, set()).update(paths)
        self.notes.update((revision.tree, revision.path) for revision in changes.revisions)
        self.ids.update(entry.id for entry in changes.log)


@operation
def take_back(session: Session, undo: Undo) -> None:
    """Put everything back as it was. An edit that is taken back stays in the memory's history."""
    session.require_user("undo a change")
    with session.writing() as plan:
        if not _is_untouched(session, plan, undo):
            cause = "That can't be undone now, because something that it changed has changed again."
            raise OutdatedError("outdated", cause, "Open the memory, and go back to a revision from its history.")
        for (tree, path), change in undo.files.items():
            plan.write(tree, path, change.before)
            if change.before is not None and (tree.key, path) in undo.notes:
                _keep_as_revision(session, plan, tree, path, change.before)
        plan.changes.state.update((key, change.before) for key, change in undo.state.items())
        for id, earlier in undo.trust.items():
            plan.changes.erased.append(id)
            plan.changes.approvals += earlier.approvals
            plan.changes.revisions += earlier.revisions
        for tree, paths in undo.judged.items():
            plan.approved.setdefault(tree, set()).update(paths)
        for id in sorted(undo.ids):
            plan.log("undone", id)


def _is_untouched(session: Session, plan: Plan, undo: Undo) -> bool:
    journal = session.journal
    return (
        all(plan.read(*place) == change.after for place, change in undo.files.items())
        and all(journal.get(*key) == change.after for key, change in undo.state.items())
        and all(len(journal.revisions(id)) <= len(earlier.revisions) + 1 for id, earlier in undo.trust.items())
    )


def _keep_as_revision(session: Session, plan: Plan, tree: Tree, path: str, data: bytes) -> None:
    """Unless the file held a teammate's change that was never approved, which an undo must not approve."""
    version = markdown.version(tree, path, files.decode(data))
    if not tree.shared or session.journal.is_approved(tree.key, version.record.id, version.digest):
        plan.approve(tree, path, version)
