"""What the repository once had: its files, their earlier versions and its definitions. And other branches."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from holdtrue.checks.cache import BRANCHES, CheckoutCache
from holdtrue.checks.checkout.git import Git
from holdtrue.checks.checkout.resumable_walk import LOG, Purpose, Walk
from holdtrue.checks.checkout.working_tree import WorkingTree
from holdtrue.checks.paths import is_code
from holdtrue.checks.source_files import candidates
from holdtrue.model.home import PROJECT_FOLDER

UNCOMMITTED = ""

# Files whose earlier versions are worth noting. Each kind of reference picks its own among them.
_MANIFEST = re.compile(
    r"(?:^|/)(?:package\.json|pyproject\.toml|Pipfile|Cargo\.toml|go\.mod|(?:GNUm|M|m)akefile|\.?[Jj]ustfile|\.nvmrc"
    r"|\.(?:python|node|ruby|java|go)-version|\.tool-versions|\.?mise\.toml|rust-toolchain(?:\.toml)?)$"
    r"|\.(?:mk|just)$|requirements(?:[^/]*|/.+)\.(?:txt|in)$"
)
_RAW = re.compile(rb"^:\d+ \d+ ([0-9a-f]+) [0-9a-f]+ ([DM])\t([^\"\n].*)", re.M)
_EDIT = re.compile(rb"^:\d+ \d+ ([0-9a-f]{16})[0-9a-f]* [0-9a-f]+ [AM]\t([^\"\n].*)", re.M)
_ON_BRANCH = re.compile(r"^\x01(.*)|^:\d+ \d+ [0-9a-f]+ ([0-9a-f]+) (\w)\t([^\"\n].*)", re.M)
_UNMERGED = ("--branches", "--remotes", "--glob=refs/stash*", "--not", "HEAD", "--")
_UNMERGED_COMMITS, _UNMERGED_FILES = 300, 600  # the newest are looked at
_FILE_HEADER = re.compile(rb"\nindex ([0-9a-f]+)\.\..*\n--- a/([^\t\n]+).*(?=\n)")
_REMOVED_LINE = re.compile(rb"\n-(.{0,300})")
_CAPITALS = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\b")


class ChangedFile(NamedTuple):
    status: str  # A, D or M
    path: str
    before: str  # blob ids
    after: str


class Former(NamedTuple):
    """A version of a file, and the commit that replaced or deleted it."""

    path: str
    blob: str
    commit: str


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))


class GitHistory:
    def __init__(self, cache: CheckoutCache, git: Git, tree: WorkingTree) -> None:
        self._cache = cache
        self._git = git
        self._tree = tree
        self._files = Walk(_FILES, git, cache)
        self._names = Walk(_NAMES, git, cache)
        self._edits = Walk(_EDITS, git, cache)

    def glance(self, only: bool) -> None:
        """Keep to recent commits and to what is cached, or stop doing so."""
        self._files.glancing = self._names.glancing = self._edits.glancing = only

    def deleted(self, tail: str) -> Iterator[Former]:
        """Deleted files whose path holds these whole names, newest first."""
        wanted = f"/{tail}/"
        for change in self.changes(UNCOMMITTED):
            if change.status == "D" and wanted in f"/{change.path}/":
                yield Former(change.path, change.before, UNCOMMITTED)
        for status, *fields in self._files.lines(tail):
            if status == "D" and wanted in f"/{fields[0]}/":
                yield Former(*fields)

    def deletion_of(self, path: str) -> Former | None:
        return next((lost for lost in self.deleted(path) if lost.path == path), None)

    def versions(self, path: str) -> Iterator[Former]:
        """The earlier versions of a file, newest first, also from before it was moved."""
        self._cache.watch(path)
        with self._cache.aside():
            uncommitted = [change for change in self.changes(UNCOMMITTED) if change.path == path]
        for change in uncommitted:
            if change.status == "M":
                yield Former(path, change.before, UNCOMMITTED)
            elif moved := self._moved_to(path, UNCOMMITTED):
                yield moved
                path = moved.path
        seen = set()
        while path not in seen:
            seen.add(path)
            for _, name, blob, commit in self._edits.lines(f"\t{path}\t"):
                if blob.strip("0"):
                    yield Former(name, blob, commit)
                elif moved := self._moved_to(name, commit):
                    yield moved
                    path = moved.path
                    break

    def adding(self, path: str) -> str:
        """The last commit that added a file, or "" if the first commit had it."""
        return next((commit for _, _, blob, commit in self._edits.lines(f"\t{path}\t") if not blob.strip("0")), "")

    def unmerged(self) -> dict[str, dict[str, str]]:
        """For each other branch, the latest first: the files that it changed, with their blobs."""

        def work_out() -> dict[str, dict[str, str]]:
            self._cache.watch(BRANCHES)
            output = self._git.run(*LOG, "--raw", "--format=%x01%S", f"-{_UNMERGED_COMMITS}", *_UNMERGED)
            return _files_by_branch(os.fsdecode(output))

        return self._cache.answer("unmerged", work_out)

    def manifests(self) -> Iterator[list[Former]]:
        """The earlier versions of all manifests, newest first, a stretch of history at a time."""
        yield self.edited(is_manifest)
        for notes in self._files.stretches():
            yield [Former(*line.split("\t")) for line in re.findall(r"\nM\t(.*)", notes)]

    def losing(self, name: str) -> Iterator[Former]:
        """Versions of code that may have defined a name, or read it from the environment. Newest first."""
        yield from self.edited(is_code)
        for _, *fields in self._names.lines(f" {name} "):
            yield Former(*fields)

    def edited(self, is_wanted: Callable[[str], bool]) -> list[Former]:
        """HEAD's version of each such file that has uncommitted changes."""
        edited = (change for change in self.changes(UNCOMMITTED) if change.status != "A")
        return [Former(change.path, change.before, UNCOMMITTED) for change in edited if is_wanted(change.path)]

    def changes(self, commit: str) -> list[ChangedFile]:
        """How a commit differs from its first parent, or the working tree from HEAD."""
        return self._uncommitted if commit == UNCOMMITTED else self._diff(commit)

    def _compare(self, commit: str, *options: str) -> list[str]:
        """The fields that git prints for those same differences."""
        if commit == UNCOMMITTED:
            return self._git.fields("diff-index", "-z", "--ignore-submodules", self._cache.head, *options)
        return self._git.fields("diff-tree", "-z", "-r", f"{commit}^", commit, *options)

    def renames(self, commit: str, *options: str) -> dict[str, Former]:
        """The files that a commit renamed, by their new paths."""
        fields = self._compare(commit, "-M", "--diff-filter=R", *options)
        found = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
        return {new: Former(old, summary.split()[2], commit) for summary, old, new in found}

    def _moved_to(self, path: str, commit: str) -> Former | None:
        def work_out() -> tuple[str, ...]:
            return self.renames(commit, "--").get(path, ())

        found = self._cache.kept(f"moved to:{commit}:{path}", work_out) if commit else work_out()
        return Former(*found) if found else None

    @cached_property
    def _uncommitted(self) -> list[ChangedFile]:
        def work_out() -> list[ChangedFile]:
            self._tree.rely_on_absence()
            return self._diff(UNCOMMITTED)

        changes = self._cache.answer("uncommitted", work_out) if self._tree.is_watched_whole() else work_out()
        return [ChangedFile(*change) for change in changes]

    def _diff(self, commit: str) -> list[ChangedFile]:
        fields = self._compare(commit, "--no-renames", "--")
        changes = []
        for summary, path in zip(fields[::2], fields[1::2], strict=True):
            *_, before, after, status = summary.split()
            changes.append(ChangedFile(status if status in "AD" else "M", path, before, after))
        return changes


def _file_notes(output: bytes) -> list[str]:
    """D for each deleted file, and M for each manifest that was changed or deleted."""
    notes = []
    for blob, status, name in _RAW.findall(output):
        path = os.fsdecode(name)
        if status == b"D":
            notes.append(f"D\t{path}\t{blob.decode()}")
        if is_manifest(path):
            notes.append(f"M\t{path}\t{blob.decode()}")
    return notes


def _edit_notes(output: bytes) -> list[str]:
    """Each file that was changed or added, with the start of its blob's id until then."""
    edits = ((os.fsdecode(name), blob.decode()) for blob, name in _EDIT.findall(output))
    return [f"\t{path}\t{blob}" for path, blob in edits]


def _files_by_branch(log: str) -> dict[str, dict[str, str]]:
    newest: dict[tuple[str, str], str] = {}
    branch = ""
    for source, blob, status, path in _ON_BRANCH.findall(log):
        if source:
            branch = re.sub(r"^refs/(?:heads/|remotes/)?", "", source)
        elif not path.startswith(f"{PROJECT_FOLDER}/") and len(newest) < _UNMERGED_FILES:
            newest.setdefault((branch, path), "" if status == "D" else blob)
    branches: dict[str, dict[str, str]] = {}
    for (branch, path), blob in newest.items():
        if blob:
            branches.setdefault(branch, {})[path] = blob
    return branches


def _name_notes(output: bytes) -> list[str]:
    """For each file, the names that its removed lines seem to define. A parser has the last word."""
    notes = []
    parts = _FILE_HEADER.split(output)
    for blob, name, patch in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if is_code(path := os.fsdecode(name)):
            removed = b"\n".join(_REMOVED_LINE.findall(patch)).decode(errors="replace")
            if names := {*candidates(removed), *_CAPITALS.findall(removed)}:
                notes.append(f" {' '.join(names)} \t{path}\t{blob.decode()}")
    return notes


def _last_file(output: bytes) -> tuple[int, str]:
    """The file that git is printing, if it has got past the first."""
    headers = list(_FILE_HEADER.finditer(output))
    return (headers[-1].start(), os.fsdecode(headers[-1][2])) if len(headers) > 1 else (0, "")


_FILES = Purpose("files", ("--raw",), _file_notes)
_EDITS = Purpose("edits", ("--raw",), _edit_notes)
_NAMES = Purpose(
    "names", ("--patch", "--unified=0", "--full-index", "--src-prefix=a/", "--dst-prefix=b/"), _name_notes, _last_file
)
