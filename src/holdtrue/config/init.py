"""Giving a project a tree of its own."""

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.model.home import FORMAT
from holdtrue.model.result import Result
from holdtrue.session import Folder, Session, operation
from holdtrue.store.kinds import lines
from holdtrue.store.transaction import STAGING
from holdtrue.store.trees import FORMAT_FILE, project_tree

_FILES = {
    FORMAT_FILE: f"{FORMAT}\n",
    ".gitignore": f"{STAGING}/\n",
    ".gitattributes": "lines.txt merge=union\nlines.json merge=union\n",
}


@frozen
class Initialized(Result):
    project: str
    tree: str
    created: bool


@operation
def init(session: Session, *, project: Folder | None = None) -> Initialized:
    """Make `.holdtrue/` in the project, so that its memories travel with its commits."""
    session.require_user("run init")
    here = session.at(project).project
    if here is None or project_tree(here).root == session.home:
        raise HoldtrueError("no_project", "This is not inside a project.", "Run it in a repository, or give --project.")
    tree = project_tree(here)
    with session.writing() as plan:
        for name, content in _FILES.items():
            if plan.read(tree, name) is None:
                plan.write(tree, name, content.encode())
        if plan.changes and not tree.root.exists():
            plan.changes.approvals.append((tree.key, *lines.KEPT_HERE))
    for folder in ("memories", "wiki", "raw"):
        tree.path(folder).mkdir(exist_ok=True)
    return Initialized(here.name, str(tree.root), bool(plan.changes))
