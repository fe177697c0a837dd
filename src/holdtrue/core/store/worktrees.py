"""What a project's other worktrees hold and have not committed, which is served in all of them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from holdtrue.core.store import git, markdown
from holdtrue.core.store.transaction import STAGING
from holdtrue.model.checkout import locate, modified_at
from holdtrue.model.home import PROJECT_FOLDER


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
