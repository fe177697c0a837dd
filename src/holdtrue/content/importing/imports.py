"""Importing what people already have: finding each file's importer, and saving what they read."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from holdtrue.content.importing import sources, undo
from holdtrue.content.importing.drafts import Caveat, Draft, DraftEdge, DraftFile, DraftLine, Item, Skipped
from holdtrue.content.importing.intake import memories, others
from holdtrue.content.importing.intake.batch import Batch, ImportTally, Placement
from holdtrue.content.importing.intake.matching import Matching, Orphan
from holdtrue.content.importing.intake.others import save_file
from holdtrue.content.importing.source import Source, notes_among
from holdtrue.content.importing.sources import FORMATS, importer
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store import documents, files, git
from holdtrue.core.store.instructions.finding import files_of, is_instructions
from holdtrue.core.tiers import catch_up
from holdtrue.model import limits
from holdtrue.model.checkout import locate
from holdtrue.model.errors import HoldtrueError, UnreadableError, one_of, shown
from holdtrue.model.records import VISIBILITIES
from holdtrue.model.result import ALWAYS, Result, frozen
from holdtrue.model.text import as_list

_NAMED_SINGLY = 20  # more leftover files of one kind than this are counted instead

_TRANSACTION_SIZE = 2_000  # large enough to share an fsync, small enough that other writers get their turn


@dataclass(slots=True)
class Detected:
    formats: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)


def read(source: Source, format: str = "") -> Detected:
    """Everything in a source, in the given format or in whichever are found."""
    offered, passed = source.walk()
    reading = Detected()
    for name in [format] if format else FORMATS:
        if offered and (picked := importer(name).pick(source, offered)):
            reading.formats.append(name)
            reading.items += importer(name).read(source, picked)
            taken = {*picked, *source.read_whole}  # the second has the files that those include
            offered = [file for file in offered if file not in taken]
    reading.items += [*passed, *_left_over(source, offered)]
    return reading


def _left_over(source: Source, files: list[Path]) -> Iterator[Skipped]:
    kinds = defaultdict(list)
    for file in files:
        kinds[file.suffix.lower()].append(file)
    for alike in kinds.values():
        reason = "It is not in a format that is imported. Documents can be dropped in raw/."
        if notes_among(alike):
            reason = "It was not taken for a note. Import it, or its folder, with `--format markdown`."
        if len(alike) > _NAMED_SINGLY:
            yield Skipped(f"{source.name(alike[0])} and {len(alike) - 1:,} more like it", reason)
        else:
            yield from (Skipped(source.name(file), reason) for file in alike)


@frozen(kw_only=True)
class Imported(Result):
    format: str
    imported: int
    unchanged: int
    updated: int = 0
    archived: int = 0  # of those imported
    renamed: int = 0  # of those unchanged: their file has a new name
    dropped: int = 0  # archived, because the source no longer has them
    edges: int = 0  # entries of the edge log; links in text need none
    project: str = ""
    trees: dict[str, int] = field(default_factory=dict)  # how many records went to each
    rules_waiting: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = field(default=(), metadata=ALWAYS)
    warnings: tuple[Caveat, ...] = ()
    redacted: tuple[str, ...] = ()
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return bool(self.imported or self.unchanged or self.updated or self.dropped or self.edges or not self.skipped)


@operation
def import_path(
    session: Session,
    path: Folder,
    *,
    format: str | None = None,
    visibility: str | None = None,
    project: Folder | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Import the file or folder at `path`. The source is left untouched.

    Importing it again doubles nothing: it updates, follows renames and archives, but never over an edit made here.
    """
    session.require_user("import")
    format = one_of("format", format, tuple(sources.FORMATS)) if format else ""
    found = _existing(session, path)
    session = session.at(project or _project_of(session, found))
    here = session.project
    source = Source(found, here if here and found.is_relative_to(here.root) else None, forced=bool(format))
    asked = one_of("visibility", visibility, VISIBILITIES) if visibility else ""
    return _import(session, source, format, asked, dry_run, progress)


@operation
def import_instructions(
    session: Session, *, project: Folder | None = None, dry_run: bool = False, progress: Progress | None = None
) -> Imported:
    """Import this project's instruction files, and nothing else of it."""
    session.require_user("import")
    session = session.at(project)
    if not (here := session.project):
        raise HoldtrueError("no_project", "There is no project here.", "Run this in a repository.")
    return _import(session, Source(here.root, here, only=files_of(here.root)), "", "", dry_run, progress)


def _import(
    session: Session, source: Source, format: str, asked: str, dry_run: bool, progress: Progress | None
) -> Imported:
    """`asked` is the visibility that the user gave."""
    here, reading = session.project, read(source, format)
    placement = Placement(session, asked, shareable=reading.formats == ["jsonl"] or source.project is not None)
    run = _Run(session, source, placement, dry_run, progress)
    items = _ignored_kept_private(source, reading.items)
    items, dropped = (items, []) if "jsonl" in reading.formats else run.matched(items)
    if not reading.formats and not dropped:
        formats = ", ".join(sources.FORMATS)
        step = f"Name a folder of notes, or give `--format`: {formats}. Documents can be dropped in raw/."
        raise HoldtrueError("unknown_format", f"Nothing in {shown(source.path, 200)} is in a known format.", step)
    run.save(items)
    run.archive(dropped)
    if not dry_run:
        catch_up(session, progress)
    tally = run.tally
    return Imported(
        format=", ".join(reading.formats),
        imported=tally.counts["imported"],
        unchanged=tally.counts["unchanged"],
        updated=tally.counts["updated"],
        archived=tally.counts["archived"],
        renamed=tally.counts["renamed"],
        dropped=tally.counts["dropped"],
        edges=tally.counts["edges"],
        project=here.name if here else "",
        trees=dict(tally.trees),
        rules_waiting=tuple(tally.rules_waiting),
        skipped=(*(item for item in items if isinstance(item, Skipped)), *tally.skipped),
        warnings=(*(item for item in items if isinstance(item, Caveat)), *tally.warnings),
        redacted=as_list(tally.redacted),
        dry_run=dry_run or None,
    )


def _existing(session: Session, path: Folder) -> Path:
    try:
        found = Path(os.path.expanduser(path)).resolve(strict=True)
    except (OSError, ValueError, RuntimeError) as error:
        cause = f"{shown(path, 200)} can't be read: {getattr(error, 'strerror', error)}."
        raise HoldtrueError("bad_source", cause, "Check the path.") from error
    own = (tree.root.resolve() for tree in session.trees())
    if any(
        found == root or found.is_relative_to(root / "memories") or found.is_relative_to(root / "wiki") for root in own
    ):
        raise HoldtrueError("bad_source", f"{found} is part of this store.", "Its files are found without importing.")
    return found


def _project_of(session: Session, found: Path) -> str | None:
    """Outside any project, a repository's instructions still belong to that repository, not to every task."""
    if session.project or not (found.is_dir() or is_instructions(found)):
        return None
    checkout = locate(str(found if found.is_dir() else found.parent), str(session.home))
    at_its_root = checkout and (not found.is_dir() or any(map(is_instructions, found.iterdir())))
    return checkout.root if checkout and at_its_root else None


def _ignored_kept_private(source: Source, items: list[Item]) -> list[Item]:
    """The items, with those from files that git ignores marked as private."""
    arguments = ("ls-files", "-oiz", "--exclude-standard", "--directory")
    listed = git.ask(source.project.root, *arguments) if source.project else ""
    ignored = tuple(filter(None, (listed or "").split("\0")))

    def private(item: Item) -> Item:
        if isinstance(item, Draft):
            return replace(item, record=replace(item.record, visibility=item.record.visibility or "private"))
        if isinstance(item, DraftLine) and not item.visibility and source.project:
            return replace(item, visibility="private", project=source.project.label)
        return item

    return [private(item) if item.origin.startswith(ignored) else item for item in items]


@dataclass(slots=True)
class _Run:
    """An import, saved as a few large transactions."""

    session: Session
    source: Source
    placement: Placement
    dry_run: bool
    progress: Progress | None
    tally: ImportTally = field(default_factory=ImportTally)
    has_changed_files: bool = False

    @contextmanager
    def batch(self) -> Iterator[Batch]:
        with self.session.writing(dry_run=self.dry_run) as plan:
            view = self.session.view().notes().with_quarantined()
            yield Batch(self.session, self.source, plan, view, self.placement, self.tally)
            self.tally.redacted += plan.redacted
            if plan.changes.intents:
                undo.note_changes(self.session, plan, first=not self.has_changed_files)
                self.has_changed_files = True

    def matched(self, items: list[Item]) -> tuple[list[Item], list[Orphan]]:
        """The items with the ids that the store knows them by, and the records that the source no longer has."""
        with self.batch() as batch:
            matching = Matching(batch, self.source, [item for item in items if isinstance(item, Draft)])

        def with_stored_ids(item: Item) -> Item:
            if isinstance(item, DraftEdge):
                subject, target = map(matching.id_of, (item.edge.subject, item.edge.target))
                return replace(item, edge=replace(item.edge, subject=subject, target=target))
            return matching.applied_to(item) if isinstance(item, Draft) else item

        return list(map(with_stored_ids, items)), matching.dropped()

    def archive(self, dropped: Sequence[Orphan]) -> None:
        for start in range(0, len(dropped), _TRANSACTION_SIZE):
            with self.batch() as batch:
                for orphan in dropped[start : start + _TRANSACTION_SIZE]:
                    if entry := self.session.catalog.get(batch.view, orphan.entry.record.id):  # as it is by now
                        memories.archive(batch, entry, orphan.origin)

    def save(self, items: Sequence[Item]) -> None:
        singles = [item for item in items if isinstance(item, Draft | DraftFile)]
        singles.sort(key=lambda item: isinstance(item, Draft) and item.is_twin)  # after what they repeat
        for start in range(0, len(singles), _TRANSACTION_SIZE):
            with self.batch() as batch:
                for done, item in enumerate(singles[start : start + _TRANSACTION_SIZE], start):
                    with self.tally.skipping(item.origin):
                        memories.save(batch, item) if isinstance(item, Draft) else others.save_file(batch, item)
                    if self.progress:
                        self.progress(done + 1, len(singles))
        edges = [item for item in items if isinstance(item, DraftEdge)]
        lines = [item for item in items if isinstance(item, DraftLine)]
        if edges or lines:
            with self.batch() as batch:
                others.save_edges(batch, edges)
                others.save_lines(batch, lines)


@frozen
class RawCopy(Result):
    path: str  # absolute, as `ingest` takes it
    copied: bool  # False if it was there already
    redacted: tuple[str, ...] = ()
    dry_run: bool | None = None


@operation
def add_raw(session: Session, file: Folder, *, visibility: str | None = None, dry_run: bool = False) -> RawCopy:
    """Copy a document into raw/, past the secret gate: into the home's, unless `visibility` names another tree."""
    session.require_user("copy a file into raw/")
    path = Path(file).expanduser().resolve()
    if any(path.is_relative_to((tree.root / "raw").resolve()) for tree in session.trees()):
        return RawCopy(str(path), copied=False)
    tree, tally = session.tree(visibility or "private"), ImportTally()
    draft = DraftFile(path.name, _readable(path), str(path), tree.project)
    with session.writing(dry_run=dry_run) as plan:
        placement = Placement(session, tree.visibility, shareable=False)
        save_file(Batch(session, Source(path, session.project), plan, session.view(), placement, tally), draft)
        if tally.skipped:
            raise HoldtrueError("name_taken", tally.skipped[0].reason, "Rename the file, or replace that one by hand.")
        name = path.name if plan.read(tree, f"raw/{path.name}") is not None else f"{path.name}.md"
        return RawCopy(str(tree.root / "raw" / name), bool(tally.counts["imported"]), plan.redacted, dry_run or None)


def _readable(path: Path) -> bytes:
    if not path.is_file():
        step = "Give a Markdown, text, HTML or PDF file. For a folder, use `holdtrue import`."
        raise HoldtrueError("no_such_source", f"There is no file {shown(path, 200)}.", step)
    try:
        data = files.read_bounded(path, limits.RAW_FILE_BYTES)
        documents.read(path.name, data)
    except UnreadableError as error:
        raise HoldtrueError("unreadable", f"{path}: {error.cause}", error.remedy) from None
    return data
