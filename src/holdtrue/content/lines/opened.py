"""Opening the line file that a session means, and reporting on it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import field
from typing import Any

from holdtrue.core.session import Session
from holdtrue.core.store.buckets import Bucket, keyed_by_its_id
from holdtrue.core.store.kinds import lines as kind
from holdtrue.core.store.kinds.lines import handle_of
from holdtrue.core.store.linefile import LineFile
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import Project
from holdtrue.core.store.trees import Tree
from holdtrue.core.visibility import tree_for
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.result import ALWAYS, Candidate, Result
from holdtrue.model.text import digest, fold

ACCESS_BUCKET: Bucket[int] = Bucket("line_access", erase_if=keyed_by_its_id)  # counts, by "tree:handle"


@frozen
class Line(Result):
    text: str
    handle: str
    digest: str
    recency: int  # 1 is the newest
    access_count: int
    state: str
    provenance: tuple[dict[str, Any], ...] = field(metadata=ALWAYS)


@frozen(kw_only=True)
class Lines(Result):
    action: str
    path: str
    handle: str = ""
    entries: tuple[Line, ...] = field(default=(), metadata=ALWAYS)  # newest first
    total: int
    quarantined: int | None = None
    removed: int | None = None
    pruned: tuple[str, ...] = ()
    already_applied: bool | None = None
    memory: str = ""
    redacted: tuple[str, ...] = ()
    similar: tuple[Candidate, ...] = ()  # lines and memories that an added line may have put out of date
    next_step: str = ""
    dry_run: bool | None = None


class OpenLines(LineFile):
    """The project's line file in one tree. By default that is its own once `init` was run, else the home."""

    def __init__(self, session: Session, plan: Plan, tree: Tree | None = None, *, dry_run: bool = False) -> None:
        tree = tree or tree_for(session)
        if tree.project:
            super().__init__(plan, tree, *kind.paths_in(tree))
        else:
            folder = folder_in(tree, session.project)
            super().__init__(plan, tree, folder + kind.FILE, folder + kind.SIDECAR)
        self.session = session
        self.settings = session.settings
        self._dry_run = dry_run
        view = session.view().of("line").only_in(self.tree).with_quarantined()
        self.held = {entry.record.id for entry in session.catalog.all(view) if entry.trust == "quarantined"}

    def visible(self) -> list[int]:
        """The positions of the approved facts, oldest first. Of repeats, as a merge leaves, only the newest."""
        approved = [position for position in self.facts() if handle_of(self.lines[position]) not in self.held]
        if self.settings["lines.dedupe"]:
            return sorted({handle_of(self.lines[position]): position for position in approved}.values())
        return approved

    def handle(self, name: str) -> str:
        """The handle that a handle or a fact's text means, whether the fact is present or retired."""
        for handle in (name.strip(), handle_of(name)):
            if handle not in self.held and (handle in self.notes or self.text_of(handle) is not None):
                return handle
        raise HoldtrueError("not_found", f"There is no line {shown(name)}.", "Find its handle with `lines search`.")

    def use(self, positions: list[int]) -> list[int]:
        """Count an access to these lines and make them the newest. Returns where they now are."""
        for handle in {handle_of(self.lines[position]) for position in positions}:
            ACCESS_BUCKET.put(self.plan, f"{self.tree.key}:{handle}", self._accesses(handle) + 1)
        self.move_to_end(positions)
        return list(range(len(self.lines) - len(positions), len(self.lines)))

    def close(self) -> None:
        self.save(trim_blank_lines=self.settings["lines.trim_blank_lines"])

    def report(self, action: str, positions: Iterable[int] = (), **details: Any) -> Lines:
        recency = {position: rank for rank, position in enumerate(reversed(self.facts()), 1)}
        return Lines(
            action=action,
            path=os.path.normpath(self.tree.root / self.path),
            entries=tuple(self._line(self.lines[p].strip(), recency[p]) for p in sorted(positions, reverse=True)),
            total=len(self.visible()),
            quarantined=len(self.held) or None,
            dry_run=self._dry_run or None,
            **details,
        )

    def _line(self, text: str, recency: int) -> Line:
        handle = handle_of(text)
        # The sidecar can come through git unapproved, so an agent is told only how many sources there are.
        sources = tuple(self.notes.get(handle, {}).get("provenance", ()))
        if self.session.actor != "user" and self.tree.shared:
            sources = ({"sources": len(sources)},) if sources else ()
        return Line(text, handle, digest(fold(text)), recency, self._accesses(handle), "active", sources)

    def _accesses(self, handle: str) -> int:
        key = f"{self.tree.key}:{handle}"
        return ACCESS_BUCKET.get(self.session.journal, key, self.plan) or 0


def line_files(session: Session, plan: Plan, *, dry_run: bool = False) -> list[OpenLines]:
    """The usual line file and, if that is shared, the private one."""
    trees = dict.fromkeys((tree_for(session), session.home_tree))
    return [OpenLines(session, plan, tree, dry_run=dry_run) for tree in trees]


def file_of(session: Session, plan: Plan, line: str, *, dry_run: bool = False) -> OpenLines:
    """The file that has a line, given by its handle or text; else the usual one."""
    files, handles = line_files(session, plan, dry_run=dry_run), (line.strip(), handle_of(line))
    present = (file for file in files if any(map(file.text_of, handles)))
    retired = (file for file in files if file.notes.keys() & handles)
    return next(present, None) or next(retired, files[0])


@contextmanager
def opened(session: Session, place: Tree | str | None = None, *, dry_run: bool = False) -> Iterator[OpenLines]:
    """A line file to change: the one in a tree, the one that has a line, or the usual one."""
    with session.writing(dry_run=dry_run) as plan:
        if isinstance(place, str):
            file = file_of(session, plan, place, dry_run=dry_run)
        else:
            file = OpenLines(session, plan, place, dry_run=dry_run)
        yield file
        file.close()


def folder_in(tree: Tree, project: Project | None) -> str:
    """Where a tree that is not the project's own keeps the project's lines."""
    if not project:
        return ""
    with suppress(FileNotFoundError):  # the label may have changed since, as at the first commit
        for name in sorted(os.listdir(tree.root / kind.FOLDER)):
            if project.owns(name):
                return f"{kind.FOLDER}/{name}/"
    return f"{kind.FOLDER}/{project.label}/"
