"""Giving a project a tree of its own, and saying that two repositories are one project."""

import os
from pathlib import Path

from holdtrue.content.lines import move_from_home
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import line_format
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import Project
from holdtrue.core.store.transaction import STAGING
from holdtrue.core.store.trees import FORMAT_FILE, Tree, project_tree
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.home import FORMAT, PROJECT_FOLDER
from holdtrue.model.result import Result

_FILES = {
    FORMAT_FILE: f"{FORMAT}\n",
    ".gitignore": f"{STAGING}/\n",
    ".gitattributes": "lines.txt merge=union\nlines.json merge=union\n",
}


class Initialized(Result):
    project: str
    tree: str
    created: bool
    same_as: str = ""  # the path of the project that this one now is
    lines_moved: int | None = None  # those that were added before, and were kept in the home


@operation
def init(session: Session, *, project: Folder | None = None, same_as: Folder | None = None) -> Initialized:
    """Make `.holdtrue/` in the project, so that its memories travel with its commits.

    A folder without git becomes a project. `same_as` is the path of another project, such as the one that this
    is a fork of: from then on the two are one, with the memories of both.
    """
    session.require_user("run init")
    other = _project_at(session, same_as) if same_as else None
    here = session.at(project).project
    root = here.root if here else Path(starting_folder(session.folder)).resolve()
    holds_everything = not here and Path.home().resolve().is_relative_to(root)
    if holds_everything or root / PROJECT_FOLDER == session.home or root == session.home.resolve():
        step = "Run it in the project's own folder, or give --project."
        raise HoldtrueError("no_project", f"{root} can't be a project.", step)
    here = here or session.projects.given(root)
    if other and other.id != here.id:
        _share_approvals(session, other, here)
        here = session.projects.join(here, other)
    tree = project_tree(here)
    with session.at(root).writing() as plan:
        plan_tree(plan, tree)
    created = bool(plan.changes)
    with (inside := session.at(root)).writing() as plan:
        lines_moved = move_from_home(inside, plan, inside.project_tree or tree)
    for folder in ("memories", "wiki", "raw"):
        tree.path(folder).mkdir(exist_ok=True)
    session.projects.given(root)  # a folder without git is known by its new tree, should it be renamed
    return Initialized(here.name, str(tree.root), created, str(other.root) if other else "", lines_moved or None)


def plan_tree(plan: Plan, tree: Tree) -> None:
    """Write the files that make a folder a project's tree, where they are missing."""
    for name, content in _FILES.items():
        if plan.read(tree, name) is None:
            plan.write(tree, name, content.encode())
    if not tree.root.exists():
        plan.changes.approvals.append((tree.key, *line_format.KEPT_HERE))


def _project_at(session: Session, path: Folder) -> Project:
    """The project in a folder, or the one that was there before the folder was deleted."""
    folder = Path(os.path.realpath(os.path.expanduser(path)))
    if folder.is_dir():
        found = session.projects.around(str(folder))
    else:
        found = next((project for project in session.projects.all() if project.root == folder), None)
    if not found:
        step = f"Give the path of a repository. Known projects: {session.projects.known_paths()}."
        raise HoldtrueError("bad_project", f"There is no project at {shown(folder, 200)}.", step)
    return found


def _share_approvals(session: Session, source: Project, target: Project) -> None:
    """What the user approved in one repository needs no second approval in its fork."""
    with session.writing() as plan:
        approved = [
            pair for pair in session.journal.approvals(project_tree(source).key) if pair != line_format.KEPT_HERE
        ]
        plan.changes.approvals += [(project_tree(target).key, *pair) for pair in approved]
