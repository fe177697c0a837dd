"""Telling what was typed in a shared tree on this machine from what git put there.

"Differs from HEAD" is not enough: a merge in progress, `checkout BRANCH -- FILE`, `reset` and a stash
that lands on a teammate's change all leave other people's words uncommitted. In doubt, it is not the user's.
"""

import os
import posixpath
from functools import cached_property

from holdtrue.core.store import git, line_format
from holdtrue.core.store.journal import Journal
from holdtrue.core.store.trees import FORMAT_FILE, Tree

# Git keeps one of these while it has brought changes into the working tree and not yet committed them.
_UNDER_WAY = ("MERGE_HEAD", "MERGE_MSG", "SQUASH_MSG", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply")
# Every commit that may hold another person's work. Stashes are left out: they are the user's.
_HISTORY = ("--exclude=refs/stash", "--all", "--ignore-missing", "FETCH_HEAD", "ORIG_HEAD")


class Edits:
    """One look at a tree's uncommitted changes."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._bases: dict[str, bytes | None] = {}

    def base(self, path: str) -> bytes | None:
        """The committed bytes that the user edited, b"" if there are none, or None if it is not their edit."""
        if path not in self._bases:
            self._bases[path] = self._base(path) if self._in_git else b""
        return self._bases[path]

    def additions_are_own(self, journal: Journal) -> bool:
        """Whether a file that git doesn't have was put here by the user. In an unpacked download, none was."""
        return journal.is_approved(self._tree.key, *line_format.KEPT_HERE) or self._came_by_git

    def _base(self, path: str) -> bytes | None:
        state = self._states.get(posixpath.normpath(self._prefix + path))
        if state is None or "U" in state or (state[0] not in " ?!" and self._merging):
            return None
        if self._was_committed(path, self._ask("hash-object", "--", path)):
            return None
        if state in ("MM", "AM") and self._was_committed(path, self._ask("rev-parse", f":./{path}")):
            return git.ask_bytes(self._tree.root, "cat-file", "blob", f":./{path}")
        return b"" if state[0] in "?!A" else git.ask_bytes(self._tree.root, "cat-file", "blob", f"HEAD:./{path}")

    def _was_committed(self, path: str, blob: str | None) -> bool:
        """Whether some commit has exactly this content in the tree, under any name."""
        if not blob or self._ask("cat-file", "-e", blob.strip()) is None:
            return False
        search = ("log", "-1", "--full-history", "-m", "-s", "--format=%H", f"--find-object={blob.strip()}")
        return self._ask(*search, *_HISTORY, "--", ".", path) != ""

    def _ask(self, *arguments: str) -> str | None:
        return git.ask(self._tree.root, *arguments)

    @cached_property
    def _in_git(self) -> bool:
        places = (folder / ".git" for folder in (self._tree.root, *self._tree.root.parents))
        return any(os.path.isfile(place) or os.path.isfile(place / "HEAD") for place in places)

    @cached_property
    def _came_by_git(self) -> bool:
        return self._in_git and self._ask("cat-file", "-e", f"HEAD:./{FORMAT_FILE}") is not None

    @cached_property
    def _prefix(self) -> str:
        return (self._ask("rev-parse", "--show-prefix") or "").rstrip("\n")

    @cached_property
    def _states(self) -> dict[str, str]:
        """The two letters of `git status` for each path that differs from HEAD, from the repository's root."""
        every_file = ("--no-renames", "--untracked-files=all", "--ignored")
        status = (
            self._ask("status", "--porcelain", "-z", *every_file, "--", ".", *line_format.paths_in(self._tree)) or ""
        )
        return {line[3:]: line[:2] for line in status.split("\0") if line}

    @cached_property
    def _merging(self) -> bool:
        folder = (self._ask("rev-parse", "--absolute-git-dir") or "").rstrip("\n")
        return not folder or any(os.path.exists(os.path.join(folder, name)) for name in _UNDER_WAY)
