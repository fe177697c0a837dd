"""An import under way: where each record belongs, and what has come of it so far."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from holdtrue.content.importing import undo
from holdtrue.content.importing.drafts import Caveat, Skipped
from holdtrue.content.importing.source import Source
from holdtrue.core.index.view import View
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import Project
from holdtrue.core.store.trees import Tree, team_trees
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.result import Frozen

_NAME_BYTES = 255


class Place(Frozen):
    tree: Tree
    project: str  # its label, or "" for what applies everywhere


class Intake:
    plan: Plan  # of the transaction that is open
    view: View  # memories and pages in any state, as that began

    def __init__(self, session: Session, source: Source, visibility: str, *, shareable: bool, dry_run: bool) -> None:
        """`visibility` is the one that the user gave, if any. Unless `shareable`, the default is private."""
        self.session, self.source = session, source
        self._asked = session.tree(visibility) if visibility else None
        self._shareable, self._dry_run = shareable, dry_run
        self._has_changed_files = False
        self.place = cache(self._place)
        self.counts: Counter[str] = Counter()  # by the field of `Imported`
        self.trees: Counter[str] = Counter()
        self.skipped: list[Skipped] = []
        self.warnings: list[Caveat] = []
        self.rules_waiting: list[str] = []
        self.redacted: list[str] = []
        self.placed: dict[str, Tree] = {}  # by id, for the edges that follow

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.session.writing(dry_run=self._dry_run) as self.plan:
            self.view = self.session.view().notes().with_quarantined()
            yield
            self.redacted += self.plan.redacted
            if self.plan.changes.intents:
                undo.note_changes(self.session, self.plan, first=not self._has_changed_files)
                self._has_changed_files = True

    @contextmanager
    def skipping(self, origin: str) -> Iterator[None]:
        """Report what can't be saved, and go on with the rest."""
        try:
            yield
        except (HoldtrueError, UnreadableError) as error:
            self.skipped.append(Skipped(origin, error.cause))

    def count(self, what: str, tree: Tree) -> None:
        self.counts[what] += 1
        self.trees[tree.visibility] += 1

    def project_named(self, label: str) -> Project | None:
        here = self.session.project
        return here if not label or (here and here.owns(label)) else self.session.projects.named(label)

    def _place(self, scope: str, label: str, visibility: str, team: str = "") -> Place:
        """Where a record goes, by what its source says of it. Nothing is shared that the source kept private."""
        home, is_everywhere = self.session.home_tree, scope in ("user", "global")
        project = None if is_everywhere else self.project_named(label)
        label = "" if is_everywhere else project.label if project else label
        # Only the project that the user stands in is written to, so that what is shared is in plain sight.
        is_here = project and project == self.session.project
        if self._asked:
            return Place(self._asked if is_here or self._asked.visibility != "project" else home, label)
        if visibility == "team":
            return Place(next((tree for tree in team_trees(home.root) if tree.root.name == team), home), label)
        is_shared = is_here and (visibility == "project" or (not visibility and self._shareable))
        return Place((self.session.project_tree if is_shared else None) or home, label)


def checked_path(path: str, folder: str) -> str:
    """A path that an import gives, which must lie under one folder of a tree."""
    parts = path.split("/")
    is_under_the_folder = parts[0] == folder and len(parts) > 1
    has_an_odd_name = any(not part or part[0] == "." or "\\" in part or "\0" in part for part in parts)
    if has_an_odd_name or not is_under_the_folder:
        raise HoldtrueError("bad_path", f"{path[:80]!r} is not a path under {folder}/.", "Correct or remove it.")
    if any(len(part.encode()) > _NAME_BYTES for part in parts):
        raise HoldtrueError("bad_path", f"A name in {path[:80]!r} is over {_NAME_BYTES} bytes.", "Shorten it.")
    return path


def check_size(size: int, limit: int, remedy: str) -> None:
    if size > limit:
        raise HoldtrueError("too_large", f"It is {size:,} bytes; the limit is {limit:,}.", remedy)
