"""The three kinds of tree. A record's visibility is the tree that it lies in."""

import os
from itertools import accumulate
from pathlib import Path

from holdtrue.core.store import files
from holdtrue.core.store.projects import Project
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.home import FORMAT, PROJECT_FOLDER
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen

FORMAT_FILE = "format"
TEAMS_FOLDER = "teams"
INSTRUCTIONS = "instructions"  # the key of an `instructions_tree`


class Tree(Frozen):
    visibility: str
    root: Path
    key: str = "private"  # what approvals are bound to; a project's worktrees and clones share it
    project: str = ""  # the label of the project whose repository holds the tree
    origin: str = ""  # that project's first key, from which a file without an id gets the same one in every clone
    edition: int = 0  # changes when that project parts from or joins another, so that the index reads the tree afresh
    owner: str = ""  # in a workspace, the id of the member whose private tree it is

    @property
    def shared(self) -> bool:
        return self.visibility != "private"

    def path(self, relative: str) -> Path:
        """A path in this tree, refusing one that `..` or a symbolic link leads out of it."""
        path = self.root / relative
        if not self._holds(relative) or (self.shared and self.root.is_symlink()):
            raise HoldtrueError(
                "outside_tree",
                f"{path} leads out of its tree.",
                "Replace the link with a real file or folder.",
            )
        return path

    def _holds(self, relative: str) -> bool:
        """Most paths only step down through real folders, and need not be resolved. Windows has other links too."""
        root, steps = str(self.root), relative.split("/")
        only_steps_down = os.name == "posix" and steps[0] and ".." not in steps and steps[-1] not in ("", ".")
        if only_steps_down and not any(map(os.path.islink, accumulate(steps, os.path.join, initial=root))):
            return True
        return os.path.realpath(self.root / relative).startswith(os.path.join(os.path.realpath(root), ""))

    def format(self) -> int:
        try:
            return int(files.decode(files.read_bounded(self.root / FORMAT_FILE, 100)))
        except (FileNotFoundError, UnreadableError, ValueError):
            return FORMAT

    def require_known_format(self) -> None:
        require_format(self.format(), self.root)


def require_format(found: int, where: object) -> None:
    if found > FORMAT:
        cause = f"{where} is in format {found}; this Holdtrue reads up to {FORMAT}. Nothing was changed."
        raise HoldtrueError("newer_format", cause, "Upgrade Holdtrue.")


def project_tree(project: Project) -> Tree:
    key = f"project:{project.tree_id or project.id}"
    return Tree("project", project.root / PROJECT_FOLDER, key, project.label, project.keys[0], len(project.inherited))


def instructions_tree(project: Project) -> Tree:
    """The checkout itself, of which only the instruction files are read. Nothing is ever written to it."""
    return Tree("project", project.root, INSTRUCTIONS, project.label, project.keys[0], len(project.inherited))


def team_tree(home: Path, name: str) -> Tree:
    return Tree("team", home / TEAMS_FOLDER / name, f"team:{name}")


def team_trees(home: Path) -> list[Tree]:
    try:
        entries = sorted(os.scandir(home / TEAMS_FOLDER), key=lambda entry: entry.name)
    except OSError:
        return []
    return [team_tree(home, e.name) for e in entries if e.is_dir(follow_symlinks=False) and e.name[0] != "."]


class Version(Frozen):
    """A record as one file has it now. Approval is bound to the `digest`."""

    record: Record
    digest: str
    content: str = ""  # the whole file, for kinds that keep a history
