"""Records that were acknowledged, never committed, and went with their working tree."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from holdtrue.core.index.view import View
from holdtrue.core.session import Session
from holdtrue.core.store import authors, files, git, markdown, written
from holdtrue.core.store.journal import Revision
from holdtrue.core.store.trees import Tree, project_tree
from holdtrue.core.store.written import Written
from holdtrue.model import limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.home import PROJECT_FOLDER
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest

_SAFE = "cache/committed"  # digests of versions that were found in a commit, so that git is asked once
_PATIENCE_SECONDS = 3
_BRANCHES = ("--exclude=refs/stash", "--all")
_RECENT = "--since=3.months"  # for a history too long to search whole


class Lost(Frozen):
    key: str  # in the bucket of what was written
    revision: Revision
    root: Path  # of the tree that it was written to
    left: str = ""  # the earlier content that is there now, if only a change was lost


def find(session: Session, view: View) -> Iterator[Lost]:
    """What this project has lost. What is still in another worktree, a commit or a stash is not lost."""
    project = view.project
    if not project or not (project.root / ".git").exists():
        return
    ours = {key: item for key, item in written.BUCKET.items(session.journal).items() if project.owns(item.project)}
    tree = project_tree(project)
    present = session.catalog.versions(view.only_in(tree).notes()) if ours else {}
    search = _Search(session, view, tree)
    for key, item in ours.items():
        if present.get(item.id) != item.digest and (lost := search.look_for(key, item)):
            yield lost


def entries(session: Session, view: View) -> dict[str, written.Acknowledged]:
    """The lines and edges that this project has lost, by their key in the bucket."""
    project = view.project
    if not project or not (project.root / ".git").exists():
        return {}
    search = _Search(session, view, project_tree(project))
    noted = written.ENTRIES.items(session.journal).items()
    return {key: entry for key, entry in noted if project.owns(entry.project) and search.has_lost(entry)}


class _Search:
    """One look through a project's worktrees and commits. Git is asked only what turns out to be needed."""

    def __init__(self, session: Session, view: View, tree: Tree) -> None:
        self._session = session
        self._view = view.notes().with_quarantined()
        self._tree = tree
        self._committed = cache(_committed)
        self._notes: dict[Path, dict[str, str]] = {}
        self._sidecar = cache(_sidecar)
        self._sidecar_history = cache(_sidecar_history)

    def look_for(self, key: str, item: Written) -> Lost | None:
        if item.digest in self._known_safe:
            return None
        revisions = [r for r in self._session.journal.revisions(item.id) if r.tree == item.tree]
        last = max((at for at, r in enumerate(revisions) if r.digest == item.digest and r.actor != "hand"), default=-1)
        if last < 0:
            return None
        earlier = {r.digest: r for r in revisions[:last] if r.digest != item.digest}
        newer = [r for r in revisions[last:] if r.digest not in earlier]  # as it was written, then edited by hand
        here = self._session.catalog.get(self._view, item.id)
        if here and (here.tree.root != self._tree.root or here.digest not in earlier):
            return None  # it was moved to another tree, or has changed since
        root, path = Path(item.root), newer[-1].path
        if any(self._holds(other, item.id, path, set(earlier)) for other in (root, *self._worktrees)):
            return None
        if self._is_in(self._repositories(root), _BRANCHES, newer, None if here else [*earlier.values()]):
            self._note_safe(item.digest)
            return None
        if self._stashes and self._is_in({self._tree.root.parent}, self._stashes, newer, None):
            return None
        return Lost(key, newer[-1], root, earlier[here.digest].content if here else "")

    def has_lost(self, entry: written.Acknowledged) -> bool:
        """A line that was edited or deleted by hand is not lost: the sidecar still names it."""
        root, version = Path(entry.root), digest(f"{entry.root} {entry.id} {entry.at}")
        if self._holds_entry(self._tree.root, entry) or version in self._known_safe:
            return False
        if any(self._holds_entry(other, entry) for other in (root, *self._worktrees)):
            return False
        if any(self._has_had(repository, _BRANCHES, entry) for repository in self._repositories(root)):
            self._note_safe(version)
            return False
        return not (self._stashes and self._has_had(self._tree.root.parent, self._stashes, entry))

    def _holds_entry(self, root: Path, entry: written.Acknowledged) -> bool:
        return (root / entry.path).exists() if entry.kind == "edge" else entry.id in self._sidecar(root, entry.path)

    def _has_had(self, repository: Path, refs: tuple[str, ...], entry: written.Acknowledged) -> bool:
        path = posixpath.normpath(f"{PROJECT_FOLDER}/{entry.path}")
        if entry.kind == "edge":
            _, by_path = self._committed(repository, refs)
            return bool(by_path[path])
        return entry.id in self._sidecar_history(repository, refs, path)

    def _repositories(self, root: Path) -> set[Path]:
        """This checkout, and the one that a record was written in, if that is still there."""
        return {self._tree.root.parent, *([root.parent] if (root.parent / ".git").exists() else [])}

    def _holds(self, root: Path, id: str, path: str, earlier: set[str]) -> bool:
        """Whether a tree has the memory, under any name and in any state but an earlier one."""
        if (root / path).exists():
            version = self._version(root, path)
            return version is None or version[1] not in earlier  # a broken file is `validate`'s to report
        if root == self._tree.root:
            return False
        if root not in self._notes:
            found = (file for folder in markdown.FOLDERS.values() for file in (root / folder).rglob("*.md"))
            self._notes[root] = dict(filter(None, (self._version(root, f.relative_to(root).as_posix()) for f in found)))
        return id in self._notes[root] and self._notes[root][id] not in earlier

    def _version(self, root: Path, path: str) -> tuple[str, str] | None:
        """The id and the digest of the record in a file."""
        with suppress(OSError, UnreadableError):
            content = files.decode(files.read_bounded(root / path, limits.NOTE_FILE_BYTES))
            version = markdown.version(self._tree, path, content)
            return version.record.id, version.digest
        return None

    def _is_in(
        self, repositories: set[Path], refs: tuple[str, ...], newer: list[Revision], earlier: list[Revision] | None
    ) -> bool:
        """Whether commits have one of these revisions; or, given the `earlier` ones, the file in any other state."""
        found = [self._committed(repository, refs) for repository in repositories]
        if any(blobs & _blobs(newer) for blobs, _ in found):
            return True
        states = {blob for _, by_path in found for blob in by_path[f"{PROJECT_FOLDER}/{newer[-1].path}"]}
        return earlier is not None and bool(states - _blobs(earlier))

    @cached_property
    def _worktrees(self) -> list[Path]:
        listed = (git.ask(self._tree.root.parent, "worktree", "list", "--porcelain") or "").splitlines()
        return [Path(line.partition(" ")[2], PROJECT_FOLDER) for line in listed if line.startswith("worktree ")]

    @cached_property
    def _stashes(self) -> tuple[str, ...]:
        return tuple((git.ask(self._tree.root.parent, "stash", "list", "--format=%H") or "").split())

    @cached_property
    def _known_safe(self) -> set[str]:
        with suppress(OSError):
            return set((self._session.home / _SAFE).read_text(encoding="ascii", errors="replace").split())
        return set()

    def _note_safe(self, digest: str) -> None:
        with suppress(OSError), (self._session.home / _SAFE).open("a", encoding="ascii") as file:
            file.write(f"{digest}\n")


def _committed(repository: Path, refs: tuple[str, ...]) -> tuple[set[str], defaultdict[str, set[str]]]:
    """The blobs that some commits have had in the tree: all of them, and those at each path."""
    fields = _log(repository, PROJECT_FOLDER, "--raw", "-z", "--no-abbrev", *refs).split("\0")
    by_path = defaultdict[str, set[str]](set)
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        by_path[path].add(change.split()[3])
    return set().union(*by_path.values()), by_path


def _log(repository: Path, path: str, *options: str) -> str:
    """Every change that added or altered a file under a path."""
    asked = ("log", "--full-history", "-m", "--root", "--no-renames", "--diff-filter=d", "--format=", *options)
    output = git.ask(repository, *asked, "--", path, timeout=_PATIENCE_SECONDS)
    if output is None:
        return git.ask(repository, *asked, _RECENT, "--", path, timeout=_PATIENCE_SECONDS) or ""
    return output


def _sidecar(root: Path, path: str) -> str:
    with suppress(OSError, UnreadableError):
        return files.decode(files.read_bounded(root / path, limits.RAW_FILE_BYTES))
    return ""


def _sidecar_history(repository: Path, refs: tuple[str, ...], path: str) -> str:
    return _log(repository, path, "--patch", "--unified=0", "--text", "--no-ext-diff", "--no-textconv", *refs)


def _blobs(revisions: list[Revision]) -> set[str]:
    return {blob for revision in revisions for blob in authors.blob_names(revision.content)}
