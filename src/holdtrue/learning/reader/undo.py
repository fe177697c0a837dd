"""Noting what each run of the reader changed, and taking the last one back."""

import copy
from collections.abc import Iterator
from dataclasses import field

from holdtrue.core import lookup
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import baselines, local_cues, proposals, provenance, repairs
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.learning.reader import books
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import ALWAYS, Result

_KEPT = 30  # runs


class _Changes(Result):
    """Of one run in one project."""

    memories: dict[str, list[str]] = field(default_factory=dict)  # by id, the digest before and after
    items: dict[str, list[str]] = field(default_factory=dict)  # by bucket, the keys that it added


class Undone(Result, kw_only=True):
    removed: tuple[str, ...] = field(metadata=ALWAYS)  # findings, saved or waiting
    restored: tuple[str, ...] = ()  # memories that it had replaced or changed
    kept: tuple[str, ...] = ()  # since you have approved, changed or rejected them
    dry_run: bool | None = None


_RUNS = Bucket.of(_Changes, "reader runs", erase_if=never)
_NOTED = (books.DONE.name, proposals.BUCKET.name, local_cues.BUCKET.name, repairs.OUTDATED.name, baselines.BUCKET.name)


def recording(session: Session, run: str) -> Session:
    """The session, noting each of its writes in the same commit."""
    key = f"{run} {session.project.id if session.project else ''}"

    def note(plan: Plan) -> None:
        changes = _RUNS.get(session.journal, key)
        if not changes:
            changes = _Changes()
            for old in sorted(_RUNS.items(session.journal))[:-_KEPT]:
                _RUNS.drop(plan, old)
        for revision in plan.changes.revisions:
            before = session.journal.latest(revision.id, revision.tree)
            changes.memories.setdefault(revision.id, [before.digest if before else "", ""])[1] = revision.digest
        for (bucket, item), value in plan.changes.state.items():
            if bucket in _NOTED and value is not None:
                changes.items.setdefault(bucket, []).append(item)
        _RUNS.put(plan, key, changes)

    recorded = copy.copy(session)
    recorded.before_commit = note
    return recorded


@operation
def undo_learning(session: Session, *, project: Folder | None = None, dry_run: bool = False) -> Undone:
    """Take back the reader's last run in this project. What it read counts as unread again."""
    session.require_user("undo what was learned")
    session = session.at(project)
    with session.writing(dry_run=dry_run) as plan:
        runs = _RUNS.items(session.journal)
        here = [key for key in runs if not session.project or key.endswith(f" {session.project.id}")]
        if not here:
            raise HoldtrueError("nothing_to_undo", "The reader has no run to take back here.", "Run `holdtrue learn`.")
        last = max(here).partition(" ")[0]
        ids: dict[str, tuple[str, ...]] = {"removed": (), "restored": (), "kept": ()}
        for key in (key for key in runs if key.startswith(f"{last} ")):
            for id, fate in _take_back(session, plan, runs[key]):
                ids[fate] += (id,)
            _RUNS.drop(plan, key)
    return Undone(**ids, dry_run=dry_run or None)


def _take_back(session: Session, plan: Plan, changes: _Changes) -> Iterator[tuple[str, str]]:
    """Each id that the run touched, with whether it is now removed, restored or kept."""
    view = session.view().with_retired()
    entries = {id: entry for id in changes.memories if (entry := lookup.find(session, id, view))}
    touched = {id for id, entry in entries.items() if entry.digest != changes.memories[id][1]}
    removed = [id for id in changes.items.get(proposals.BUCKET.name, ()) if proposals.get(session.journal, id)]
    for id, entry in entries.items():
        before = next((each for each in session.journal.revisions(id) if each.digest == changes.memories[id][0]), None)
        if id in touched or entry.record.superseded_by in touched:
            yield id, "kept"
        elif before:
            plan.save_content(entry.tree, entry.path, before.content, "undone")
            yield id, "restored"
        else:
            plan.write(entry.tree, entry.path, None)
            plan.changes.erased.append(id)
            removed.append(id)
    for id in removed:
        proposals.remove(plan, id)
        plan.log("undone", id)
        yield id, "removed"
    provenance.forget(session.journal, plan, set(removed))
    for bucket in (books.DONE, repairs.OUTDATED, baselines.BUCKET, local_cues.BUCKET):
        for key in changes.items.get(bucket.name, ()):
            bucket.drop(plan, key)
    for id in changes.items.get(local_cues.BUCKET.name, ()):
        if id not in removed and (cued := lookup.find(session, id, view)):
            plan.approved.setdefault(cued.tree, set()).add(cued.path)  # so that it is indexed again
