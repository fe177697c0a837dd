"""A project's tree in one worktree, and what its others have not committed, which is served in all of them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from holdtrue.core.store import git, line_format, markdown
from holdtrue.core.store.journal import Journal
from holdtrue.core.store.projects import Project
from holdtrue.core.store.settings import Settings
from holdtrue.core.store.transaction import STAGING
from holdtrue.core.store.trees import Tree, project_tree
from holdtrue.model.checkout import locate, modified_at
from holdtrue.model.home import FORMAT, PROJECT_FOLDER


class Uncommitted(NamedTuple):
    """Another worktree's tree, and those of its files that count here."""

    tree: Tree
    paths: tuple[str, ...]


def plain_tree(project: Project | None, home: Path) -> Tree | None:
    """The project's tree, once `init` was run there."""
    tree = project_tree(project) if project else None
    return tree if tree and tree.root.is_dir() and tree.root != home and not tree.root.is_symlink() else None


def tree_of(journal: Journal, home: Tree, project: Project | None) -> Tree | None:
    """The same, knowing where the settings put its line files."""
    tree = plain_tree(project, home.root)
    if tree and (settings := Settings.load(journal, home, tree, project)).values:
        return line_format.relocated(tree, settings["lines.path"], settings["lines.metadata_path"])
    return tree


def uncommitted_elsewhere(journal: Journal, home: Tree, project: Project) -> Iterator[Uncommitted]:
    for root in others(project.root, home.root):
        tree = tree_of(journal, home, replace(project, root=root))
        if tree and tree.format() <= FORMAT and (paths := uncommitted(root)):
            yield Uncommitted(tree, paths)


def others(root: Path, home: Path) -> Iterator[Path]:
    """The roots of the other worktrees that have a tree."""
    is_alone = os.path.isdir(f"{root}/.git") and not os.path.isdir(f"{root}/.git/worktrees")
    checkout = None if is_alone else locate(str(root), str(home))
    if not checkout or not checkout.common or not os.path.isdir(listed := Path(checkout.common, "worktrees")):
        return
    links = [Path(checkout.common)] if os.path.basename(checkout.common) == ".git" else []
    for entry in sorted(listed.iterdir()):
        with suppress(OSError):
            links.append((entry / os.fsdecode((entry / "gitdir").read_bytes()).strip()).resolve())
    for other in (link.parent for link in links):
        if other != root and (other / PROJECT_FOLDER).is_dir() and not (other / PROJECT_FOLDER).is_symlink():
            yield other


def uncommitted(root: Path) -> tuple[str, ...]:
    """The paths, in its tree, of a worktree's new and changed memories and pages."""
    git_folder = root / ".git"
    if git_folder.is_file():
        git_folder = root / os.fsdecode(git_folder.read_bytes()).removeprefix("gitdir:").strip()
    # Each of our writes passes through the staging folder, and each commit through git's index.
    watched = (git_folder / "index", root / PROJECT_FOLDER / STAGING, root / PROJECT_FOLDER / "memories")
    return _uncommitted(root, tuple(modified_at(str(path)) for path in watched))


@lru_cache(maxsize=64)
def _uncommitted(root: Path, stamps: tuple[int, ...]) -> tuple[str, ...]:
    folders = [f"{PROJECT_FOLDER}/{folder}" for folder in markdown.FOLDERS.values()]
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
    changes = (git.ask(root, "status", *options, "--", *folders) or "").split("\0")
    return tuple(change[3:].removeprefix(f"{PROJECT_FOLDER}/") for change in changes if change)
