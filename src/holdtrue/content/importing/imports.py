"""Importing what people already have: finding each file's importer, and saving what they read."""

import os
from collections.abc import Iterator
from dataclasses import field, replace
from pathlib import Path

from holdtrue.content.importing import save_notes, save_others
from holdtrue.content.importing.drafts import Caveat, Draft, DraftEdge, DraftFile, DraftLine, Item, Skipped
from holdtrue.content.importing.intake import Intake
from holdtrue.content.importing.reimporting import Matching
from holdtrue.content.importing.source import Importer, Source, grouped, notes_among
from holdtrue.content.importing.sources import (
    aiwg,
    basic_memory,
    claude_memory,
    decisions,
    instructions,
    jsonl,
    link,
    notes,
    tether,
)
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store import git
from holdtrue.core.store.instructions.finding import files_of, is_instructions
from holdtrue.core.tiers import catch_up
from holdtrue.model.checkout import locate
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.records import VISIBILITIES
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import as_list

# They pick their files in this order, so the most particular come first.
FORMATS: dict[str, Importer] = {
    "link": link,
    "tether": tether,
    "aiwg": aiwg,
    "claude-memory": claude_memory,
    "instructions": instructions,
    "basic-memory": basic_memory,
    "decisions": decisions,
    "markdown": notes,
    "jsonl": jsonl,
}
_NAMED_SINGLY = 20  # more leftover files of one kind than this are counted instead
_TRANSACTION_SIZE = 2_000  # large enough to share an fsync, small enough that other writers get their turn


class Imported(Result, kw_only=True):
    format: str
    imported: int = 0
    unchanged: int = 0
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
    format = one_of("format", format, tuple(FORMATS)) if format else ""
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
    session: Session, source: Source, format: str, visibility: str, dry_run: bool, progress: Progress | None
) -> Imported:
    formats, items = _read(source, format)
    intake = Intake(
        session, source, visibility, shareable=formats == ["jsonl"] or bool(source.project), dry_run=dry_run
    )
    items, dropped = _ignored_kept_private(source, items), []
    if "jsonl" not in formats:  # which is moved in, and not followed
        with intake.transaction():
            matching = Matching(intake, [item for item in items if isinstance(item, Draft)])
        items, dropped = list(map(matching.applied_to, items)), matching.dropped()
    if not formats and not dropped:
        step = f"Name a folder of notes, or give `--format`: {', '.join(FORMATS)}. Documents can be dropped in raw/."
        raise HoldtrueError("unknown_format", f"Nothing in {shown(source.path, 200)} is in a known format.", step)
    _save(intake, items, progress)
    for start in range(0, len(dropped), _TRANSACTION_SIZE):
        with intake.transaction():
            for orphan in dropped[start : start + _TRANSACTION_SIZE]:
                save_notes.archive(intake, orphan.entry.record.id, orphan.origin)
    if not dry_run:
        catch_up(session, progress)
    return Imported(
        format=", ".join(formats),
        **intake.counts,
        project=session.project.name if session.project else "",
        trees=dict(intake.trees),
        rules_waiting=tuple(intake.rules_waiting),
        skipped=(*(item for item in items if isinstance(item, Skipped)), *intake.skipped),
        warnings=(*(item for item in items if isinstance(item, Caveat)), *intake.warnings),
        redacted=as_list(intake.redacted),
        dry_run=dry_run or None,
    )


def _read(source: Source, format: str) -> tuple[list[str], list[Item]]:
    """The formats that were found, unless one is given, and everything in the source."""
    offered, passed = source.walk()
    formats: list[str] = []
    items: list[Item] = []
    for name in [format] if format else FORMATS:
        if offered and (picked := FORMATS[name].pick(source, offered)):
            formats.append(name)
            items += FORMATS[name].read(source, picked)
            taken = {*picked, *source.read_whole}  # the second has the files that those include
            offered = [file for file in offered if file not in taken]
    return formats, [*items, *passed, *_left_over(source, offered)]


def _left_over(source: Source, files: list[Path]) -> Iterator[Skipped]:
    for alike in grouped(files, lambda file: file.suffix.lower()):
        reason = "It is not in a format that is imported. Documents can be dropped in raw/."
        if notes_among(alike):
            reason = "It was not taken for a note. Import it, or its folder, with `--format markdown`."
        if len(alike) > _NAMED_SINGLY:
            yield Skipped(f"{source.name(alike[0])} and {len(alike) - 1:,} more like it", reason)
        else:
            yield from (Skipped(source.name(file), reason) for file in alike)


def _save(intake: Intake, items: list[Item], progress: Progress | None) -> None:
    singles = [item for item in items if isinstance(item, Draft | DraftFile)]
    singles.sort(key=lambda item: isinstance(item, Draft) and item.is_twin)  # after what they repeat
    for start in range(0, len(singles), _TRANSACTION_SIZE):
        with intake.transaction():
            for done, item in enumerate(singles[start : start + _TRANSACTION_SIZE], start + 1):
                with intake.skipping(item.origin):
                    save_notes.save(intake, item) if isinstance(item, Draft) else save_others.save_file(intake, item)
                if progress:
                    progress(done, len(singles))
    edges = [item for item in items if isinstance(item, DraftEdge)]
    lines = [item for item in items if isinstance(item, DraftLine)]
    if edges or lines:
        with intake.transaction():
            save_others.save_edges(intake, edges)
            save_others.save_lines(intake, lines)


def _existing(session: Session, path: Folder) -> Path:
    try:
        found = Path(os.path.expanduser(path)).resolve(strict=True)
    except (OSError, ValueError, RuntimeError) as error:
        cause = f"{shown(path, 200)} can't be read: {getattr(error, 'strerror', error)}."
        raise HoldtrueError("bad_source", cause, "Check the path.") from error
    own = (tree.root.resolve() for tree in session.trees())
    if any(found == root or {root / "memories", root / "wiki"} & {found, *found.parents} for root in own):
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
