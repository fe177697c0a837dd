"""Everything that a check may ask of a checkout."""

import math
import re
from collections.abc import Iterator
from itertools import islice

from holdtrue.checks.cached_answers import Memo
from holdtrue.checks.checkout.git import Git
from holdtrue.checks.checkout.history import Former, History
from holdtrue.checks.checkout.working_tree import WorkingTree
from holdtrue.checks.definitions import syntax
from holdtrue.checks.definitions.source import SourceFile
from holdtrue.checks.findings import HIDDEN, NEVER_HAD, CheckResult

_VERSIONS = 40  # that are read for one name; a loss further back than that is missed
_FILE_VERSIONS = 200
_COMMIT = re.compile(r"[0-9a-f]+\^?")


class Repository:
    def __init__(self, memo: Memo, deadline: float = math.inf) -> None:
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
            self._sources[key] = syntax.read(path, data)
        return self._sources[key]
