"""Who is acting, in which project, on which trees. Every operation takes a session first."""

from __future__ import annotations

import copy
import functools
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.library import Library
from holdtrue.core.index.view import Audience, View
from holdtrue.core.store import database, worktrees
from holdtrue.core.store.journal import Journal
from holdtrue.core.store.projects import Project
from holdtrue.core.store.settings import Settings
from holdtrue.core.store.trees import Tree, instructions_tree, team_trees
from holdtrue.model import dates
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.home import FORMAT, home_path
from holdtrue.model.records import Actor
from holdtrue.model.result import Result

if TYPE_CHECKING:  # only a write loads it
    from holdtrue.core.store.plan import Plan

Folder = str | os.PathLike[str]
Progress = Callable[[int, int], None]
"""Told how many of how many steps are done."""


class Session:
    member = ""  # in a workspace, the name of who is acting
    folder: str | None = None  # where a client says it works
    narrowed = False  # other projects' records are out of view
    before_commit: Callable[[Plan], None] | None = None  # shown each plan, so that it can be undone

    def __init__(self, library: Library, *, actor: Actor = "user", surface: str = "cli") -> None:
        self.library = library
        self.actor = actor
        self.surface = surface
        self.home_tree = library.home
        self.home = library.home.root
        self.projects = library.projects
        self._settled: tuple[Project | None, ...] = ()  # the project once it is settled, even if that is None

    @classmethod
    def open(
        cls, home: Folder | None = None, *, project: Folder | None = None, actor: Actor = "user", surface: str = "cli"
    ) -> Self:
        """A session on this machine's store."""
        root = Path(os.path.abspath(os.path.expanduser(home)) if home else home_path())
        with explained():
            session = cls(Library(root, watch=surface in ("mcp", "viewer")), actor=actor, surface=surface)
            return session.at(project) if project else session

    def close(self) -> None:
        self.library.close()

    def turn(self) -> AbstractContextManager[object]:
        """Have the library to this session alone, for one operation."""
        return self.library.mutex

    def at(self, project: Folder | None) -> Self:
        """This session for one operation: in `project` if given, else in the current project."""
        return self.within(self.projects.given(project) if project else self.project, narrowed=self.narrowed)

    def around(self, folder: str) -> Self:
        """This session in the project that holds a folder, or in none, wherever this process itself runs."""
        return self.within(self.projects.around(folder), narrowed=self.narrowed)

    def within(self, project: Project | None, *, narrowed: bool = False) -> Self:
        """This session in a project that is known already, or in none."""
        session = copy.copy(self)
        session._settled, session.narrowed = (project,), narrowed
        return session

    def acting_as(self, actor: Actor) -> Self:
        session = copy.copy(self)
        session.actor = actor
        return session

    @property
    def project(self) -> Project | None:
        return self._settled[0] if self._settled else self.projects.around(starting_folder(self.folder))

    @property
    def project_id(self) -> str:
        return project.id if (project := self.project) else ""

    @property
    def audience(self) -> Audience:
        return Audience()

    @property
    def catalog(self) -> Catalog:
        return self.library.catalog

    @property
    def journal(self) -> Journal:
        return self.library.journal

    @property
    def models_home(self) -> Path:
        """The home that holds the models and their vectors. In a workspace it is the server's, not the member's."""
        return self.home

    @property
    def settings(self) -> Settings:
        project = self.project
        return Settings.load(self.journal, self.library.home, worktrees.plain_tree(project, self.home), project)

    @property
    def project_tree(self) -> Tree | None:
        """The current project's tree, once `init` was run there."""
        return self._tree_of(self.project)

    def trees(self) -> list[Tree]:
        """The home, this project's tree and its parents', the teams', and other projects'."""
        here = project.with_parents if (project := self.project) else ()
        others = [other for other in self.projects.all() if all(other.id != p.id for p in here)]
        shared = [*map(self._tree_of, here), *team_trees(self.home), *map(self._tree_of, others)]
        return [self.library.home, *(tree for tree in shared if tree and tree.format() <= FORMAT)]

    def as_read_in(self, tree: Tree) -> Self:
        """For comparing a record with others before it goes to this tree. A workspace hides private notes from it."""
        return self

    def note_given(self, ids: Sequence[str]) -> None:
        """These reached an agent. A workspace counts that for the team."""

    def uses_by_team(self, id: str = "") -> Sequence[Result]:
        """How the whole team's agents used one memory, or those used most. Only a workspace knows."""
        return ()

    def usual_tree(self, *, of_project: bool = True) -> Tree:
        """Where a record goes when no visibility is given."""
        return (self.project_tree if of_project else None) or self.home_tree

    def tree(self, visibility: str) -> Tree:
        """The tree that records of this visibility are written to."""
        if visibility == "private":
            return self.library.home
        if visibility == "project":
            if tree := self.project_tree:
                return tree
            raise HoldtrueError("no_project_tree", "There is no .holdtrue/ here.", "Run `holdtrue init` first.")
        name = self.settings["team"]
        teams = [tree for tree in team_trees(self.home) if name in ("", tree.root.name)]
        if len(teams) == 1:
            return teams[0]
        if names := ", ".join(tree.root.name for tree in team_trees(self.home)):
            raise HoldtrueError("which_team", f"The teams are: {names}.", "Run `holdtrue config set team NAME`.")
        raise HoldtrueError("no_team", "There is no team tree.", "Run `holdtrue team-sync REMOTE` first.")

    def view(self) -> View:
        """The memories that hold today, as last indexed."""
        session = self if self._settled else self.at(None)
        trees = self.library.numbered(session.trees())
        project = None if self.member else session.project  # a member has no checkout
        checkout = [instructions_tree(project)] if project else []
        elsewhere = worktrees.uncommitted_elsewhere(self.journal, self.home_tree, project) if project else ()
        return View(
            trees,
            dates.today(),
            session.project,
            self.audience,
            local=self.narrowed,
            worktrees={self.catalog.tree_number(each.tree): each for each in elsewhere},
            instructions={self.catalog.tree_number(tree): tree for tree in checkout},
        )

    def refresh(self, *, whole: bool = False) -> View:
        """Catch up with hand edits and trusted branches, then give the view. `whole` looks at a large store whole."""
        view = self.view()
        self.library.refresh([*view.trees.values(), *(other.tree for other in view.worktrees.values())], whole=whole)
        for checkout in view.instructions.values():
            self.library.read_instructions(checkout)
        if view.project and self.catalog.has_untrusted(view):
            from holdtrue.core.index import arrivals

            for project in view.project.with_parents:
                arrivals.approve(self.library, view, project)
        return view

    def locked(self) -> AbstractContextManager[None]:
        """Keep other writers out, for work that spans several plans."""
        return self.library.exclusive()

    def plan(self) -> Plan:
        """An empty plan to read files through. Only one from `writing` is committed."""
        from holdtrue.core.store.plan import Plan

        return Plan(self.home_tree, self.actor)

    @contextmanager
    def writing(self, *, dry_run: bool = False) -> Iterator[Plan]:
        """Hold the lock over an up-to-date index, and commit the plan if the block ends well."""
        from holdtrue.core.index.private_parts import PrivateParts
        from holdtrue.core.store.plan import Plan

        with self.locked():
            view = self.refresh()
            privacy = PrivateParts(self.catalog, self.journal, view)
            plan = Plan(self.home_tree, self.actor, privacy, by_member=bool(self.member))
            yield plan
            if self.before_commit:
                self.before_commit(plan)
            if not dry_run:
                self._commit(plan)

    def _commit(self, plan: Plan) -> None:
        self.library.commit(plan)

    def _tree_of(self, project: Project | None) -> Tree | None:
        return worktrees.tree_of(self.journal, self.home_tree, project)

    def require_user(self, what: str) -> None:
        if self.actor != "user":
            raise HoldtrueError(
                "user_only",
                f"Only the user can {what}.",
                "Ask them to do it with `holdtrue` or in the viewer.",
            )


@contextmanager
def explained() -> Iterator[None]:
    """Turn what the disk refuses into an error with a next step."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if database.is_full(error):
            raise StoreError("disk_full", "The disk is full.", "Free some space, then try again.") from error
        raise StoreError(
            "io", f"The disk refused: {error}.", "Check the path, its permissions and the free space."
        ) from error
    except OverflowError as error:
        raise HoldtrueError("too_large", "A number is too large.", "Give a smaller one.") from error
    except UnicodeEncodeError as error:
        raise HoldtrueError("bad_text", "An argument has a broken character.", "Send it as UTF-8.") from error


P = ParamSpec("P")
R = TypeVar("R")


def operation(function: Callable[Concatenate[Session, P], R]) -> Callable[Concatenate[Session, P], R]:
    """Make a function safe to offer on any surface: one at a time, self-repairing, and with clear errors."""

    @functools.wraps(function)
    def run(session: Session, /, *args: P.args, **kwargs: P.kwargs) -> R:
        library = session.library
        with session.turn(), explained():
            try:
                return function(session, *args, **kwargs)
            except (OSError, sqlite3.Error) as error:
                # Inside a write, it is the outermost operation that starts again.
                if library.lock.held or not library.repair(error):
                    raise
            return function(session, *args, **kwargs)

    return run
