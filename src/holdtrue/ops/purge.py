"""Erasing a memory for good."""

from dataclasses import dataclass, replace

from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.ops.session import Session, operation
from holdtrue.store import database, git, proposals
from holdtrue.store.frontmatter import Document
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree


@dataclass(frozen=True, slots=True)
class Purged(Result):
    id: str
    purged: bool
    files: tuple[str, ...]
    revisions: int
    may_remain_in: tuple[str, ...]


@operation
def purge(session: Session, id: str, *, dry_run: bool = False) -> Purged:
    """Erase a memory's text from files, history, index and ledgers. Git and backups may still hold it."""
    session.require_user("purge a memory")
    with session.writing(dry_run=dry_run) as plan:
        entry = session.find(id)
        id = entry.record.id if entry else id
        revisions = session.journal.revisions(id)
        if not entry and not revisions and not proposals.get(session.journal, id):
            raise HoldtrueError("not_found", f"No memory has the id {shown(id)}.", "Find its id with `recall`.")
        if entry:
            plan.write(entry.tree, entry.path, None)
        plan.enforce(replace(entry.record, enforce=()) if entry else Record(id=id))
        plan.changes.erased.append(id)
        _erase_state(session, plan, id, {Document.parse(revision.content).body for revision in revisions})
        plan.log("purged", id)
    if not dry_run:
        scrub(session)
    places = (
        *_in_git(entry.tree if entry else session.library.home),
        "any backup, export or snapshot made before now",
    )
    return Purged(id, not dry_run, (str(entry.file),) if entry else (), len(revisions), places)


def scrub(session: Session) -> None:
    """Remove what deleted text leaves behind in the databases' free pages and logs."""
    with session.library.exclusive():
        database.scrub(session.journal.db)
        session.library.discard_index()
        session.refresh()


def _erase_state(session: Session, plan: Plan, id: str, texts: set[str]) -> None:
    proposals.remove(plan, id)
    for text in filter(None, texts):
        for shelf, key in session.journal.state_holding(text):
            plan.put(shelf, key, None)


def _in_git(tree: Tree) -> tuple[str, ...]:
    if (tree.shared or (tree.root / ".git").exists()) and (top := git.ask(tree.root, "rev-parse", "--show-toplevel")):
        return (f"the git history of {top.strip()}, its remotes and its clones",)
    return ()
