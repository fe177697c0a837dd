"""Everything that a check may ask of a checkout, and of the branches that it has not merged.

A branch is shown to the check as a repository that has only the files which the branch changed, and no history.
So every kind of reference gets `other_branch` without knowing of it.
"""

import math
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from holdtrue.checks import source_files
from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checkout.git import Git
from holdtrue.checks.checkout.history import UNCOMMITTED, FileChange, Former, History, is_manifest
from holdtrue.checks.checkout.working_tree import WorkingTree
from holdtrue.checks.marks import HELD, HIDDEN, NEVER_HAD, CheckResult, Reference
from holdtrue.checks.paths import is_code
from holdtrue.checks.source_files import SourceFile
from holdtrue.model.checkout import Checkout

_VERSIONS = 40  # that are read for one name; a loss further back than that is missed
_FILE_VERSIONS = 200
_COMMIT = re.compile(r"[0-9a-f]+\^?")

_PAIRS = 2_500  # git compares every deleted file with every added one; past this, only likely ones are offered
_LIKELY = 100
_HOPS = 20


class Repository:
    def __init__(self, memo: CheckoutCache, deadline: float = math.inf) -> None:
        self.memo = memo
        self.git = Git(memo.root, deadline)
        self.tree = WorkingTree(memo, self.git)
        self.branches: dict[str, Repository] = {}  # the other ones that were opened, by name
        self._history = History(memo, self.git, self.tree)
        self._sources: dict[str, SourceFile] = {}
        self._blobs: dict[str, bytes] = {}

    @property
    def history(self) -> History:
        return self._history

    @property
    def never_had(self) -> CheckResult:
        """What it means that history has no trace of something. A shallow clone can't tell."""
        return HIDDEN if self.memo.shallow else NEVER_HAD

    def source(self, path: str) -> SourceFile:
        """A file of the working tree, parsed."""
        return self._parsed(path, path, self.tree.read(path))

    def earlier_source(self, former: Former) -> SourceFile:
        return self._parsed(former.blob, former.path, self.git.blobs([former.blob])[0])

    def file_at(self, since: str, path: str) -> bytes:
        """A file as it was at a commit or a time. It is empty if git didn't have it."""
        return self.blob(f"{self.commit_at(since)}:{path}")

    def blob(self, name: str) -> bytes:
        if name not in self._blobs:
            self._blobs[name] = self.git.blobs([name])[0]
        return self._blobs[name]

    def file_as_known(self, since: str, path: str) -> bytes:
        """Likewise, under whatever name it had. What was not yet committed at a time is as it was first committed."""
        first, names = f"{self.memo.head}:{path}", {path}
        if data := self.file_at(since, path):
            return data
        for former in islice(self.history.versions(path), _FILE_VERSIONS):
            if former.path not in names and (data := self.file_at(since, former.path)):
                return data
            first, names = former.blob, names | {former.path}
        return b"" if _COMMIT.fullmatch(since) or self.memo.shallow else self.git.blobs([first])[0]

    def commit_at(self, since: str) -> str:
        """A commit stands for itself, and a time for this branch's last commit until then, or else its first."""
        if _COMMIT.fullmatch(since):
            return since
        key, line = f"commit at:{self.memo.head}:{since}", ("rev-list", "--first-parent", "-1", self.memo.head)
        if self.memo.cache.get(key) is None:
            found = since and self.git.run(*line, f"--before={since}", "--")
            first = b"" if found or self.memo.shallow else self.git.run(*line, "--max-parents=0", "--")
            self.memo.cache.put(key, (found or first).decode().strip() or "0" * 40)
        return str(self.memo.cache.get(key))

    def commit_before(self, change: str) -> str:
        """`change` is a commit, or "" for what is uncommitted."""
        return f"{change}^" if change else self.memo.head

    def changed_since(self, commit: str) -> list[str]:
        """The files that were added or edited after a commit, untracked ones too."""
        tracked = self.git.fields("diff-index", "-z", "--name-only", "--no-renames", "--diff-filter=AM", commit, "--")
        return [*self.git.fields("ls-files", "-z", "--others", "--exclude-standard"), *tracked]

    def versions_with(self, name: str, path: str = "") -> Iterator[tuple[Former, SourceFile]]:
        """Earlier versions of files, or of one, that held a name which a later change touched, newest first."""
        self.tree.rely_on_absence()
        return islice(self._versions_with(name, path), _VERSIONS)

    def _versions_with(self, name: str, path: str) -> Iterator[tuple[Former, SourceFile]]:
        for former in self.history.losing(name):
            if path not in ("", former.path):
                continue
            if former.blob not in self._blobs:
                wanted = [former.blob] if former.commit else [edited.blob for edited in self.history.edited_code()]
                self._blobs.update(zip(wanted, self.git.blobs(wanted), strict=True))
            if name.encode() in self._blobs[former.blob]:
                yield former, self._parsed(former.blob, former.path, self._blobs[former.blob])

    def _parsed(self, key: str, path: str, data: bytes) -> SourceFile:
        if key not in self._sources:
            self.git.check_clock()
            self._sources[key] = source_files.read(path, data)
        return self._sources[key]


def successor(repo: Repository, former: Former) -> str:
    """Where a deleted file is today, or "" if it was not renamed, or was deleted in the end."""
    for _ in range(_HOPS):
        path = _renamed_to(repo, former)
        if not path or repo.tree.has(path):
            return path
        later = next((lost for lost in repo.history.deleted(path) if lost.path == path), None)
        if not later:
            break
        former = later
    return ""


def _renamed_to(repo: Repository, former: Former) -> str:
    if former.commit == UNCOMMITTED:
        return _ask_git(repo, former)
    key = f"renamed:{former.commit}:{former.path}"
    if repo.memo.cache.get(key) is None:
        repo.memo.cache.put(key, _ask_git(repo, former))
    return str(repo.memo.cache.get(key))


def _ask_git(repo: Repository, former: Former) -> str:
    changes = repo.history.changes(former.commit)
    added = [change for change in changes if change.status == "A"]
    deleted = [change for change in changes if change.status == "D"]
    if not added:
        return ""
    only = [former.path, *_likely(former, added, deleted)] if len(added) * len(deleted) > _PAIRS else []
    fields = repo.history.compare(former.commit, "-M", "-l0", "--diff-filter=R", "--name-status", "--", *only)
    return dict(zip(fields[1::3], fields[2::3], strict=True)).get(former.path, "")


def _likely(former: Former, added: list[FileChange], deleted: list[FileChange]) -> list[str]:
    """The added files that are most like this one, apart from exact copies of other deleted files."""
    taken = {change.before for change in deleted} - {former.blob}
    folder, name = posixpath.split(former.path)

    def unlikeness(change: FileChange) -> tuple[bool, ...]:
        new_folder, new_name = posixpath.split(change.path)
        return change.after != former.blob, new_name != name, new_folder != folder, new_name[-3:] != name[-3:]

    return [change.path for change in sorted(added, key=unlikeness) if change.after not in taken][:_LIKELY]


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
        super().__init__(CheckoutCache(Checkout(repo.memo.root, repo.memo.common)), repo.git.deadline)
        self.tree = _ChangedFiles(self.memo, self.git, blobs)

    @property
    def history(self) -> History:
        raise _NotOnBranchError


class _ChangedFiles(WorkingTree):
    def __init__(self, memo: CheckoutCache, git: Git, blobs: dict[str, str]) -> None:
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
        paths = [path for path in self._blobs if is_code(path) or is_manifest(path)]
        return dict(zip(paths, self._git.blobs([self._blobs[path] for path in paths]), strict=True))
