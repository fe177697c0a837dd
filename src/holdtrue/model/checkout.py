"""Find the repository around a folder, and the project it is known as, mostly without running git."""

from __future__ import annotations

import json
import os
from functools import lru_cache

from holdtrue.model.home import PROJECT_FOLDER, state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Checkout:
    """A working tree. `common` is the git folder that all its worktrees share, or "" for a plain folder."""

    __slots__ = ("common", "root")

    def __init__(self, root: str, common: str = "") -> None:
        self.root = root
        self.common = common

    def fingerprint(self) -> str:
        """What stays the same when the repository is renamed, and differs for a new one at its path."""
        if not self.common:
            return f"folder:{self.root}"
        # File systems reuse inodes, so add the time of a file that git writes once and leaves alone.
        born = modified_at(os.path.join(self.common, "description"))
        return f"{os.stat(self.common).st_ino}:{born or self.common}"

    def branch(self) -> str:
        """The branch that is checked out, or the commit if there is none, or "" if that can't be told."""
        head = _first_line(os.path.join(git_folder(self.root), "HEAD")).removeprefix("ref: refs/heads/")
        is_in_a_reftable = head == ".invalid"
        return ask_git(self.root, "branch", "--show-current").strip() if is_in_a_reftable else head

    def mark(self) -> str:
        """For a folder without git, what stays the same when it is renamed: a file that `init` writes once."""
        file = os.path.join(self.root, PROJECT_FOLDER, "format")
        born = 0 if self.common else modified_at(file)
        return f"{os.stat(file).st_ino}:{born}" if born else ""

    def stamp(self, unborn: bool) -> str:
        """Changes when git may have something new to say: another remote, a move, a first commit."""
        watched = ("config", "shallow", *(("refs/heads", "logs/HEAD", "reftable") if unborn else ()))
        times = [modified_at(os.path.join(self.common, name)) for name in watched if self.common]
        return f"{self.common}:{times}"

    def is_as_noted(self, seen: dict[str, Any]) -> bool:
        """Whether what the registry has on this checkout still holds."""
        return "mark" in seen and seen["stamp"] == self.stamp(seen["unborn"]) and seen["mark"] == self.mark()


def ask_git(folder: str, *arguments: str) -> str:
    """What git prints, or "" if it fails. This is for hooks; the rest of Holdtrue has `store.git`."""
    import subprocess  # few tool calls need it

    command = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments)
    try:
        return os.fsdecode(subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=3).stdout)
    except (OSError, ValueError):
        return ""


def modified_at(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return 0


def starting_folder(*others: str | None) -> str:
    """Where to look for the project when none is given: the client's word, else the working directory."""
    for folder in (os.environ.get("CLAUDE_PROJECT_DIR"), *others):
        if folder and os.path.isdir(folder):
            return folder
    try:
        return os.getcwd()
    except OSError:  # the working directory was deleted
        return os.sep


def locate(start: str, home: str) -> Checkout | None:
    """The nearest folder at or above `start` that is a repository or has a project tree."""
    folder = os.path.realpath(start)
    homes = _real_paths(home, os.path.expanduser(f"~/{PROJECT_FOLDER}"))
    plain = None
    while True:
        if folder not in homes and (common := _common_folder(folder)):
            return Checkout(folder, common)
        tree = os.path.join(folder, PROJECT_FOLDER)
        if plain is None and tree not in homes and os.path.isdir(tree):
            plain = Checkout(folder)
        folder, name = os.path.split(folder)
        if not name:
            return plain


def superproject(checkout: Checkout, home: str) -> Checkout | None:
    """The repository that has this one as a submodule."""
    outer = locate(os.path.dirname(checkout.root), home) if checkout.common else None
    if not outer or outer.root == checkout.root:
        return None
    path = os.path.relpath(checkout.root, outer.root).replace(os.sep, "/")
    try:
        with open(os.path.join(outer.root, ".gitmodules"), encoding="utf-8", errors="surrogateescape") as file:
            settings = [line.partition("=") for line in file.readlines(1 << 20)]
    except OSError:
        return None
    listed = (value.strip().strip('"') for name, _, value in settings if name.strip() == "path")
    return outer if path in listed else None


def keys_of(id: str, project: dict[str, Any]) -> list[str]:
    """Every key that means a project of the registry."""
    own = (*project.get("commits", ()), *project.get("remotes", ()), id, project.get("key"), *project.get("labels", ()))
    return list(dict.fromkeys(filter(None, (*own, *project.get("inherited", ()), *project.get("elsewhere", ())))))


def known_projects(home: str) -> dict[str, Any]:
    """The registry that `store.registry` keeps: `checkouts` by fingerprint, and `projects` by id."""
    try:
        with open(state_path(home, "projects.json"), encoding="utf-8") as file:
            registry = json.load(file)
        return {"checkouts": dict(registry["checkouts"]), "projects": dict(registry["projects"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {"checkouts": {}, "projects": {}}


@lru_cache(maxsize=4)
def _real_paths(*paths: str) -> tuple[str, ...]:
    return tuple(map(os.path.realpath, paths))


def git_folder(root: str) -> str:
    git = os.path.join(root, ".git")
    if os.path.isfile(git):  # a worktree or a submodule
        return os.path.join(root, _first_line(git).removeprefix("gitdir:").strip())
    return git


def _common_folder(root: str) -> str:
    git = git_folder(root)
    if not os.path.isfile(os.path.join(git, "HEAD")):
        return ""
    return os.path.realpath(os.path.join(git, _first_line(os.path.join(git, "commondir"))))


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).replace(b"\0", b"")).strip()
    except OSError:
        return ""
