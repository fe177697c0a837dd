"""Everything that a check may ask of a checkout, and of the branches that it has not merged."""

import math
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from typing import Any, TypeVar, cast

from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checkout.git import Git
from holdtrue.checks.checkout.history import ChangedFile, Former, GitHistory, is_manifest
from holdtrue.checks.checkout.working_tree import WorkingTree
from holdtrue.checks.marks import HELD, HIDDEN, NEVER_HAD, CheckResult, Reference, StalePath, gone
from holdtrue.checks.paths import is_code
from holdtrue.checks.source_files import SourceFile, parse

T = TypeVar("T")
Check = Callable[["Repository", Reference], CheckResult]
_VERSIONS_FOR_A_NAME = 40  # that are read; a loss further back than that is missed
_VERSIONS_OF_A_FILE = 200  # likewise
_COMMIT = re.compile(r"[0-9a-f]+\^?")
_PAIRS = 2_500  # git compares every deleted file with every added one; past this, only likely ones are offered
_LIKELY = 100
_HOPS = 20


class Repository:
    def __init__(self, cache: CheckoutCache, deadline: float = math.inf) -> None:
        self.cache, self.root, self.head = cache, cache.root, cache.head
        self.git = Git(cache.root, deadline)
        self.tree = WorkingTree(cache, self.git)
        self.never_had = HIDDEN if cache.shallow else NEVER_HAD  # what it means that history has no trace of something
        self._made: dict[str, Any] = {}
        self._blobs: dict[str, bytes] = {}

    @cached_property
    def history(self) -> GitHistory:
        return GitHistory(self.cache, self.git, self.tree)

    def once(self, key: str, make: Callable[[], T]) -> T:
        """For what is too large for the cache's files, such as a parsed file."""
        if key not in self._made:
            self.git.check_clock()
            self._made[key] = make()
        return cast(T, self._made[key])

    def source(self, path: str) -> SourceFile:
        """A file of the working tree, parsed."""
        return self.once(f"source:{path}", partial(parse, path, self.tree.read(path)))

    def earlier_source(self, former: Former) -> SourceFile:
        return self.once(f"source:{former.blob}", partial(parse, former.path, self.blob(former.blob)))

    def versions(self, path: str) -> Iterator[Former]:
        return islice(self.history.versions(path), _VERSIONS_OF_A_FILE)

    def blob(self, name: str) -> bytes:
        if name not in self._blobs:
            self._blobs[name] = self.git.blobs([name])[0]
        return self._blobs[name]

    def file_at(self, since: str, path: str) -> bytes:
        """A file as it was at a commit or a time. It is empty if git didn't have it."""
        return self.blob(f"{self.commit_at(since)}:{path}")

    def file_as_known(self, since: str, path: str) -> bytes:
        """Likewise, under whatever name it had. What was not yet committed at a time is as it was first committed."""
        first, names = f"{self.head}:{path}", {path}
        if data := self.file_at(since, path):
            return data
        for former in self.versions(path):
            if former.path not in names and (data := self.file_at(since, former.path)):
                return data
            first, names = former.blob, names | {former.path}
        return b"" if _COMMIT.fullmatch(since) or self.cache.shallow else self.blob(first)

    def commit_at(self, since: str) -> str:
        """A commit stands for itself, and a time for this branch's last commit until then, or else its first."""

        def work_out() -> str:
            line = ("rev-list", "--first-parent", "-1", self.head)
            found = since and self.git.run(*line, f"--before={since}", "--")
            first = b"" if found or self.cache.shallow else self.git.run(*line, "--max-parents=0", "--")
            return (found or first).decode().strip() or "0" * 40

        return since if _COMMIT.fullmatch(since) else self.cache.kept(f"commit at:{self.head}:{since}", work_out)

    def commit_before(self, change: str) -> str:
        """`change` is a commit, or "" for what is uncommitted."""
        return f"{change}^" if change else self.head

    def changed_since(self, commit: str) -> list[str]:
        """The files that were added or edited after a commit, untracked ones too."""
        tracked = self.git.fields("diff-index", "-z", "--name-only", "--no-renames", "--diff-filter=AM", commit, "--")
        return [*self.git.fields("ls-files", "-z", "--others", "--exclude-standard"), *tracked]

    def versions_with(self, name: str, path: str = "") -> Iterator[tuple[Former, SourceFile]]:
        """Earlier versions of files, or of one, that held a name which a later change touched, newest first."""
        self.tree.rely_on_absence()
        return islice(self._versions_with(name, path), _VERSIONS_FOR_A_NAME)

    def loss(self, stale: StalePath, what: str, former: Former) -> CheckResult:
        """The finding for something that has left a file, unless that file is out of sight."""
        if self.tree.is_sparse() or self.tree.hides(former.path) or self.tree.ignores(former.path):
            return HIDDEN
        self.tree.confirm_loss(former.path)
        return gone(stale, f"{what} left {former.path}", former.commit)

    def successor(self, former: Former) -> str:
        """Where a deleted file is today, or "" if it was not renamed, or was deleted in the end."""
        for _ in range(_HOPS):
            path = self._renamed_to(former)
            if not path or self.tree.has(path):
                return path
            if not (later := self.history.deletion_of(path)):
                break
            former = later
        return ""

    def on_a_branch(self, reference: Reference, check: Check) -> CheckResult | None:
        """The finding that names the most recent other branch on which the reference holds."""
        for name, blobs in self.history.unmerged().items():
            self.git.check_clock()
            with suppress(_NotOnBranchError):
                if check(self.once(f"branch:{name}", partial(_Branch, self, blobs)), reference).state == HELD.state:
                    return CheckResult("on a branch", branch=name)
        return None

    def _renamed_to(self, former: Former) -> str:
        def work_out() -> str:
            changes = self.history.changes(former.commit)
            added, deleted = ([change for change in changes if change.status == status] for status in "AD")
            only = [former.path, *_likely(former, added, deleted)] if len(added) * len(deleted) > _PAIRS else []
            renames = self.history.renames(former.commit, "-l0", "--", *only) if added else {}
            return next((new for new, old in renames.items() if old.path == former.path), "")

        return self.cache.kept(f"renamed:{former.commit}:{former.path}", work_out) if former.commit else work_out()

    def _versions_with(self, name: str, path: str) -> Iterator[tuple[Former, SourceFile]]:
        for former in self.history.losing(name):
            if path not in ("", former.path):
                continue
            if former.blob not in self._blobs:
                wanted = [former.blob] if former.commit else [edited.blob for edited in self.history.edited(is_code)]
                self._blobs.update(zip(wanted, self.git.blobs(wanted), strict=True))
            if name.encode() in self._blobs[former.blob]:
                yield former, self.earlier_source(former)


def _likely(former: Former, added: list[ChangedFile], deleted: list[ChangedFile]) -> list[str]:
    """The added files that are most like this one, apart from exact copies of other deleted files."""
    taken = {change.before for change in deleted} - {former.blob}
    folder, name = posixpath.split(former.path)

    def unlikeness(change: ChangedFile) -> tuple[bool, ...]:
        new_folder, new_name = posixpath.split(change.path)
        return change.after != former.blob, new_name != name, new_folder != folder, new_name[-3:] != name[-3:]

    return [change.path for change in sorted(added, key=unlikeness) if change.after not in taken][:_LIKELY]


class _NotOnBranchError(Exception):
    """A check turns to the history only when it has not found what it looks for."""


class _Branch(Repository):
    """A branch, shown to a check as only the files that it changed. So every kind of check works on it unawares."""

    def __init__(self, repo: Repository, blobs: dict[str, str]) -> None:
        super().__init__(CheckoutCache(repo.cache.checkout), repo.git.deadline)
        self.tree = _ChangedFiles(self.cache, self.git, blobs)

    @property
    def history(self) -> GitHistory:
        raise _NotOnBranchError


class _ChangedFiles(WorkingTree):
    def __init__(self, cache: CheckoutCache, git: Git, blobs: dict[str, str]) -> None:
        super().__init__(cache, git)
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
