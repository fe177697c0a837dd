"""One transaction of an import: where each record belongs, and the running count."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from holdtrue.content.importing.drafts import Caveat, Skipped
from holdtrue.content.importing.source import Source
from holdtrue.core.index.view import View
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import Project
from holdtrue.core.store.trees import Tree, team_trees
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.result import frozen

_NAME_BYTES = 255


@frozen
class Place:
    tree: Tree
    project: str  # its label, or "" for what applies everywhere


class Placement:
    def __init__(self, session: Session, asked: str, *, shareable: bool) -> None:
        """`asked` is the visibility that the user gave. Unless `shareable`, the default is private."""
        self._session = session
        self._here = session.project
        self._asked = session.tree(asked) if asked else None
        self._shareable = shareable
        self._known: dict[tuple[str, str, str, str], Place] = {}

    def of(self, *, scope: str = "project", project: str = "", visibility: str = "", team: str = "") -> Place:
        said = (scope, project, visibility, team)
        if said not in self._known:
            self._known[said] = self._decide(*said)
        return self._known[said]

    def project_named(self, label: str) -> Project | None:
        if not label or (self._here and self._here.owns(label)):
            return self._here
        return self._session.projects.named(label)

    def _decide(self, scope: str, label: str, visibility: str, team: str) -> Place:
        home = self._session.home_tree
        project = None if scope in ("user", "global") else self.project_named(label)
        label = project.label if project else label if scope not in ("user", "global") else ""
        if self._asked and (self._asked.visibility != "project" or (project and project == self._here)):
            return Place(self._asked, label)
        if self._asked:
            return Place(home, label)
        if visibility == "team":
            return Place(next((tree for tree in team_trees(home.root) if tree.root.name == team), home), label)
        # Only the project that the user stands in is written to, so that what is shared is in plain sight.
        shared = project and project == self._here and (visibility == "project" or (not visibility and self._shareable))
        return Place((self._session.project_tree if shared else None) or home, label)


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


@dataclass(slots=True)
class ImportTally:
    counts: Counter[str] = field(default_factory=Counter)  # by the field of `Imported`
    trees: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[Caveat] = field(default_factory=list)
    rules_waiting: list[str] = field(default_factory=list)
    placed: dict[str, Tree] = field(default_factory=dict)  # by id, for the edges that follow
    redacted: list[str] = field(default_factory=list)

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


@frozen
class Batch:
    session: Session
    source: Source
    plan: Plan
    view: View  # memories and pages in any state
    placement: Placement
    tally: ImportTally
