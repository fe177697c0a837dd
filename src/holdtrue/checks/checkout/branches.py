"""Asking a check's question of the branches that this one has not merged.

A branch is shown to the check as a repository that has only the files which the branch changed, and no history.
So every kind of reference gets `other_branch` without knowing of it.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from holdtrue.checks.cached_answers import Memo
from holdtrue.checks.checkout import path_roles
from holdtrue.checks.checkout.git import Git
from holdtrue.checks.checkout.history import History, is_manifest
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.checkout.working_tree import WorkingTree
from holdtrue.checks.findings import HELD, CheckResult, Reference
from holdtrue.model.checkout import Checkout

Check = Callable[[Repository, Reference], CheckResult]


def holding(repo: Repository, reference: Reference, check: Check) -> str:
    """The most recent other branch on which the reference holds, or ""."""
    for name, blobs in repo.history.unmerged().items():
        repo.git.check_clock()
        if name not in repo.branches:
            repo.branches[name] = _Branch(repo, blobs)
        with suppress(_NotOnBranchError):
            if check(repo.branches[name], reference).state == HELD.state:
                return name
    return ""


def on_a_branch(name: str) -> CheckResult:
    return CheckResult("on a branch", branch=name)


class _NotOnBranchError(Exception):
    """A check turns to the history only when it has not found what it looks for."""


class _Branch(Repository):
    def __init__(self, repo: Repository, blobs: dict[str, str]) -> None:
        super().__init__(Memo(Checkout(repo.memo.root, repo.memo.common)), repo.git.deadline)
        self.tree = _ChangedFiles(self.memo, self.git, blobs)

    @property
    def history(self) -> History:
        raise _NotOnBranchError


class _ChangedFiles(WorkingTree):
    def __init__(self, memo: Memo, git: Git, blobs: dict[str, str]) -> None:
        super().__init__(memo, git)
        self._blobs = blobs

    def has(self, path: str) -> bool:
        return path in self._paths

    def read(self, path: str) -> bytes:
        return self._bytes(path)

    def _list(self) -> dict[str, Any]:
        return {"files": list(self._blobs), "hidden": [], "sparse": False, "at": 0}

    def _bytes(self, path: str) -> bytes:
        return self._code_files.get(path, b"")

    @cached_property
    def _code_files(self) -> dict[str, bytes]:
        paths = [path for path in self._blobs if path_roles.is_code(path) or is_manifest(path)]
        return dict(zip(paths, self._git.blobs([self._blobs[path] for path in paths]), strict=True))
