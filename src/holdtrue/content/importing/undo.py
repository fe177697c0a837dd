"""Taking a project's last import back. Each notes what it did to each file, until the next one there changes any."""

import os
from dataclasses import asdict, field
from typing import Any

from holdtrue.content.importing.drafts import Skipped
from holdtrue.core.session import Session, operation
from holdtrue.core.store import files, imported, line_format, written
from holdtrue.core.store.journal import Bucket, Purging
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import ALWAYS, Frozen, Result
from holdtrue.model.text import digest


class Overwritten(Frozen):
    root: str
    path: str
    after: str  # the digest of what the import wrote
    before: str | None = None  # what was there, if there was a file
    id: str = ""  # of a memory or page
    had_history: bool = False
    origin: Any = None  # what the bucket of origins had for it
    project: str = ""  # the id of the project that it ran in


def _may_hold_its_text(purging: Purging, key: str, change: Overwritten) -> bool:
    is_an_old_line_file = not change.id and change.before is not None
    return change.id == purging.id or is_an_old_line_file


BUCKET: Bucket[Overwritten] = Bucket(
    "last-import", erase_if=_may_hold_its_text, read=lambda data: Overwritten(**data), write=asdict
)


class UndoneImport(Result, kw_only=True):
    removed: int  # files that the import had made
    restored: int  # and those that it had changed
    kept: tuple[Skipped, ...] = field(default=(), metadata=ALWAYS)
    dry_run: bool | None = None


def note_changes(session: Session, plan: Plan, *, first: bool) -> None:
    """Note how to take this plan back. The `first` of an import's plans replaces the notes of the import before."""
    journal, as_it_is = session.journal, session.plan()
    project = session.project_id
    for key, change in BUCKET.items(journal).items() if first else ():
        if change.project == project:
            BUCKET.drop(plan, key)
    ids = {(revision.tree, revision.path): revision.id for revision in plan.changes.revisions}
    for (root, path), intent in plan.changes.intents.items():
        tree = plan.trees[root]
        id = ids.get((tree.key, path), "")
        before = as_it_is.read(tree, path) if intent.expected else None
        origin = imported.BUCKET.get(journal, id)
        change = Overwritten(
            root,
            path,
            after=digest(intent.data or b""),
            before=None if before is None else files.decode(before),
            id=id,
            had_history=bool(id and journal.latest(id, tree.key)),
            origin=origin and imported.to_json(origin),
            project=project,
        )
        BUCKET.put(plan, digest(f"{project} {root}/{path}"), change)


@operation
def undo_import(session: Session, *, dry_run: bool = False) -> UndoneImport:
    """Remove what the last import here added, and put back what it changed or archived. What was edited since stays."""
    session.require_user("undo an import")
    with session.writing(dry_run=dry_run) as plan:
        trees = {str(tree.root): tree for tree in session.trees()}
        changes = _last_import(session, trees)
        reasons = {key: _why_keep(plan, trees.get(change.root), change) for key, change in changes.items()}
        # A line file and its sidecar go back together, or neither does.
        of_lines = [key for key, change in changes.items() if _is_of_lines(trees.get(change.root), change)]
        reasons |= dict.fromkeys(of_lines, max((reasons[key] for key in of_lines), default=""))
        undone, kept = [], []
        for key, change in changes.items():
            BUCKET.drop(plan, key)
            if reason := reasons[key]:
                kept.append(Skipped(change.path, reason))
            else:
                _take_back(plan, trees[change.root], change)
                undone.append(change)
        _forget_entries(session, plan, undone)
    removed = sum(change.before is None for change in undone)
    return UndoneImport(removed=removed, restored=len(undone) - removed, kept=tuple(kept), dry_run=dry_run or None)


def _last_import(session: Session, trees: dict[str, Tree]) -> dict[str, Overwritten]:
    """The notes of the last import that ran in this project or in none. Outside a project, that of any."""
    notes, here = BUCKET.items(session.journal), session.project
    projects = [change.project for change in notes.values() if not here or change.project in (here.id, "")]
    if not projects:
        step = "Only a project's last import can be, from inside that project."
        raise HoldtrueError("nothing_to_undo", "There is no import to take back here.", step)
    changes = {key: change for key, change in notes.items() if change.project == projects[-1]}
    for root in {change.root for change in changes.values()}:
        is_another = root not in trees or (here and trees[root].project and trees[root] != session.project_tree)
        if is_another and os.path.isdir(root):
            raise HoldtrueError("other_checkout", f"The last import wrote to {root}.", "Run this in that checkout.")
    return changes


def _is_of_lines(tree: Tree | None, change: Overwritten) -> bool:
    return tree is not None and change.path.endswith(line_format.paths_in(tree))


def _why_keep(plan: Plan, tree: Tree | None, change: Overwritten) -> str:
    if not tree:
        return "Its checkout is gone."
    if digest(plan.read(tree, change.path) or b"") != change.after:
        return "It was changed or moved after the import."
    if change.before is None and change.id in plan.rules_in_force():
        return f"Its rules were approved after the import. `holdtrue forget {change.id}` ends them."
    return ""


def _take_back(plan: Plan, tree: Tree, change: Overwritten) -> None:
    if change.id and change.before is not None:
        plan.save_content(tree, change.path, change.before, "import_undone")
    else:
        plan.write(tree, change.path, None if change.before is None else change.before.encode())
    if not change.id:
        return
    if change.origin:
        imported.BUCKET.put(plan, change.id, imported.from_json(change.origin))
    else:
        imported.BUCKET.drop(plan, change.id)
    if change.before is None:
        plan.log("import_undone", change.id)
        if not change.had_history:
            plan.changes.erased.append(change.id)


def _forget_entries(session: Session, plan: Plan, undone: list[Overwritten]) -> None:
    """The lines and edges that the import added go on purpose, so the inbox must not offer them back as lost."""
    before = {(change.root, change.path): change.before or "" for change in undone}
    for key, entry in written.ENTRIES.items(session.journal).items():
        if entry.id not in before.get((entry.root, entry.path), entry.id):
            written.ENTRIES.drop(plan, key)
