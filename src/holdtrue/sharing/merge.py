"""Comparing a tree's files with a remote's, and what becomes of a file that both sides changed."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from holdtrue.core.store import carried, files, line_format, linefile, markdown, purge_list
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.line_format import handle_of
from holdtrue.core.store.trees import FORMAT_FILE, Tree, Version
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record, id_from
from holdtrue.model.result import Frozen, Problem, Result
from holdtrue.model.text import digest
from holdtrue.sharing import replica
from holdtrue.sharing.replica import Replica

Note = dict[str, Any]

_CLOCK_FIELDS = ("updated_at", "archived_at")
_CHANGED_ON_BOTH_SIDES = " was changed on both sides of a sync"


class Conflict(Result):
    """A file that both sides changed. Without a `copy`, one side deleted it, and the other's change was kept."""

    path: str
    copy: str = ""


class SyncedTree(Result):
    name: str
    path: str
    remote: str


@dataclass(slots=True)
class SyncTally:
    """What a sync has done so far, over all of its trees."""

    trees: list[SyncedTree] = field(default_factory=list)
    pulled: int = 0
    pushed: int = 0
    deleted: list[str] = field(default_factory=list)
    deleted_remotely: list[str] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    findings: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user should know, or ask of somebody


class ThreeVersions(Frozen):
    """A file as both sides last agreed on it, and as each has it now. None is no file."""

    path: str
    base: bytes | None
    ours: bytes | None
    theirs: bytes | None


@dataclass(slots=True)
class Merge:
    """What to write here and what to send, by path. None deletes."""

    restored: bool = False  # our files came from a backup, which undoes the other side's removals
    incoming: dict[str, bytes | None] = field(default_factory=dict)
    outgoing: dict[str, bytes | None] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # Incoming files that say what a file here said: the path of each, and the version that it stands for.
    restated: dict[str, Version] = field(default_factory=dict)
    blobs: dict[str, str] = field(default_factory=dict)  # the files here, as they were compared
    purged_here: set[str] = field(default_factory=set)  # ids, whose purge the other side has not heard of
    purged_there: set[str] = field(default_factory=set)

    def keep(self, file: ThreeVersions, data: bytes | None) -> None:
        """Give this version to whichever side lacks it."""
        if data != file.ours:
            self.incoming[file.path] = data
        if data != file.theirs:
            self.outgoing[file.path] = data

    def put(self, path: str, data: bytes) -> None:
        self.incoming[path] = self.outgoing[path] = data


def compare(tree: Tree, repository: Replica, agreed: str, tip: str, *, restored: bool = False) -> Merge:
    """Work out the merge of the tree with the remote's `tip`. Nothing is changed.

    What was `restored` from a backup stays, although the remote has deleted it since.
    """
    base, theirs, merge = repository.listing(agreed), repository.listing(tip), Merge(restored)
    ours = merge.blobs
    for path, travels in carried.walk(tree.root):
        ours[path] = repository.blob_of((tree.root / path).read_bytes()) if travels and carried.is_carried(path) else ""
    paths = [path for path in sorted({*ours, *theirs}) if carried.is_carried(path) or path in ours]
    stuck = {path for side in (ours, theirs) for path in paths if side.get(path) == ""}
    merge.skipped = sorted(stuck)
    # What lies under a link can't be seen, which is not the same as deleted.
    under = tuple(f"{path}/" for path in stuck)
    paths = [p for p in paths if ours.get(p) != theirs.get(p) and p not in stuck and not p.startswith(under)]
    blobs = repository.read(side.get(path, "") for path in paths for side in (base, theirs))
    here = {path: (tree.root / path).read_bytes() for path in paths if path in ours}
    differing = [ThreeVersions(p, blobs.get(base.get(p, "")), here.get(p), blobs.get(theirs.get(p, ""))) for p in paths]
    for file in differing:
        if file.path == purge_list.FILE and not tree.shared:
            merge.purged_here = purge_list.news(file.ours, file.theirs)
            merge.purged_there = purge_list.news(file.theirs, file.ours)
    for file in _as_restored(tree, differing) if restored else differing:
        _merge_file(merge, tree, file)
    return merge


def note_in(tree: Tree, path: str, data: bytes) -> Version | None:
    """The memory or page in a file, if it is one and can be understood."""
    if path.partition("/")[0] in markdown.FOLDERS.values() and path.lower().endswith((".md", ".markdown")):
        with suppress(UnreadableError):
            return markdown.version(tree, path, files.decode(data))
    return None


def _id_in(tree: Tree, path: str, data: bytes | None) -> str:
    version = note_in(tree, path, data) if data else None
    return version.record.id if version else ""


def _as_restored(tree: Tree, differing: list[ThreeVersions]) -> list[ThreeVersions]:
    """With no common past, a file that only we have counts as added here, and not as deleted there."""
    renamed = {_id_in(tree, file.path, file.theirs) for file in differing if file.ours is None} - {""}

    def stays(file: ThreeVersions) -> bool:
        return file.theirs is None and _id_in(tree, file.path, file.ours) not in renamed

    return [replace(file, base=None) if stays(file) else file for file in differing]


def _merge_file(merge: Merge, tree: Tree, file: ThreeVersions) -> None:
    path = file.path
    if path == purge_list.FILE:
        merge.keep(file, purge_list.union(file.ours, file.theirs))
    elif path in (line_format.FILE, line_format.SIDECAR) or path.startswith(f"{line_format.FOLDER}/"):
        merge.keep(file, _merged_lines(merge, file))
    # A purge outweighs an edit that the other side made without knowing of it.
    elif merge.purged_there and _id_in(tree, path, file.ours) in merge.purged_there:
        merge.keep(file, file.theirs)
    elif merge.purged_here and _id_in(tree, path, file.theirs) in merge.purged_here:
        merge.keep(file, file.ours)
    elif file.base in (file.ours, file.theirs):
        merge.keep(file, file.theirs if file.base == file.ours else file.ours)
    else:
        both_changed(merge, tree, file)


def both_changed(merge: Merge, tree: Tree, file: ThreeVersions) -> None:
    path, ours, theirs = file.path, file.ours, file.theirs
    if ours is None or theirs is None:
        merge.keep(file, theirs if ours is None else ours)
        merge.conflicts.append(Conflict(path))
    elif path == FORMAT_FILE:
        merge.keep(file, ours)
    elif path in carried.FILES:
        merge.keep(file, replica.union(file.base or b"", ours, theirs))
    elif (mine := note_in(tree, path, ours)) and (other := note_in(tree, path, theirs)):
        _keep_both_notes(merge, tree, path, mine, other, theirs)
    else:
        stem, suffix = posixpath.splitext(path)
        copy = f"{stem}.conflict-{digest(ours)[:6]}{suffix}"
        merge.keep(file, theirs)
        merge.put(copy, ours)
        merge.conflicts.append(Conflict(path, copy))


def _keep_both_notes(merge: Merge, tree: Tree, path: str, mine: Version, other: Version, theirs: bytes) -> None:
    """The version that others already have keeps the id, and ours becomes a memory of its own that asks for review.

    If ours is the archived one they change places, since an archived copy would ask nobody.
    """
    if _without_clock(mine) == _without_clock(other):
        merge.incoming[path], merge.restated[path] = theirs, mine
        return
    aside = other if mine.record.archived and not other.record.archived else mine
    if aside is mine:
        merge.incoming[path] = theirs
    else:
        merge.outgoing[path] = mine.content.encode()
    record = _copy_of(aside)
    copy = posixpath.join(posixpath.dirname(path), posixpath.basename(markdown.file_name(record)))
    merge.put(copy, markdown.render(record, tree, copy, aside.content).encode())
    merge.restated[copy] = aside
    merge.conflicts.append(Conflict(path, copy))


def is_other_version(record: Record) -> bool:
    """Whether a sync set this aside. Its review note already asks the user which version holds."""
    return _CHANGED_ON_BOTH_SIDES in record.review_note


def _copy_of(version: Version) -> Record:
    id = version.record.id
    ask = (
        f"{id}{_CHANGED_ON_BOTH_SIDES}, and this is the other version. Reject this to keep only {id}; "
        f"or approve it, and archive {id} if that no longer holds."
    )
    return replace(version.record, id=id_from(f"{id}:{version.digest}"), review_note=ask)


def _without_clock(version: Version) -> tuple[object, str]:
    document = Document.parse(version.content)
    return {key: value for key, value in document.fields.items() if key not in _CLOCK_FIELDS}, document.body


def _merged_lines(merge: Merge, file: ThreeVersions) -> bytes | None:
    """A line file or its sidecar. Unlike in a plain union, a removal holds."""
    if file.base in (file.ours, file.theirs) and not (merge.restored or merge.purged_here or merge.purged_there):
        return file.theirs if file.base == file.ours else file.ours
    merger = _merged_sidecar if file.path.endswith(line_format.SIDECAR) else _merged_facts
    return merger(merge, file.base or b"", file.ours or b"", file.theirs or b"")


def _merged_facts(merge: Merge, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """The facts of both sides, less those that either took out."""
    try:
        was, mine, other = line_format.split(base), line_format.split(ours), line_format.split(theirs)
    except UnreadableError:  # `validate` names it, and nothing is lost
        return replica.union(base, ours, theirs)
    known = _handles(was)
    removed_here = (known | merge.purged_here) - _handles(mine)
    removed_there = ((set() if merge.restored else known) | merge.purged_there) - _handles(other)
    removed = removed_here | removed_there
    united = line_format.split(replica.union(_joined(was), _joined(mine), _joined(other)))
    # The union drops a line that one side dropped, even if that was a repeat of it, or a restore undid that.
    kept = _handles(united)
    united += dict.fromkeys(line for line in (*other, *mine) if line.strip() and handle_of(line) not in kept)
    merged = _joined([line for line in united if handle_of(line) not in removed])
    return merged.replace(b"\n", b"\r\n") if b"\r\n" in ours else merged


def _merged_sidecar(merge: Merge, base: bytes, ours: bytes, theirs: bytes) -> bytes:
    was, mine, other = (line_format.read_notes(data) for data in (base, ours, theirs))
    if was is None or mine is None or other is None:
        return replica.union(base, ours, theirs)
    merged = {}
    for handle in {**other, **mine}:
        if handle in merge.purged_here or handle in merge.purged_there:
            note = (mine if handle in merge.purged_here else other).get(handle)
        elif merge.restored and handle in mine and _is_active(mine[handle]):
            note = mine[handle]
        else:
            note = _merged_note(was.get(handle), mine.get(handle), other.get(handle))
        if note:
            merged[handle] = note
    return linefile.sidecar_text(merged).encode()


def _merged_note(was: Note | None, mine: Note | None, other: Note | None) -> Note | None:
    if was in (mine, other):
        return other if was == mine else mine
    if not mine or not other:
        return mine or other
    # The note follows its line: one that both sides had is gone if either retired it, and any other is present.
    was_active = was is not None and _is_active(was)
    return max(mine, other, key=lambda note: (_is_active(note) != was_active, line_format.time_of(note)))


def _is_active(note: Note) -> bool:
    return bool(note.get("state", "active") == "active")


def _handles(texts: list[str]) -> set[str]:
    return {handle_of(text) for text in texts if text.strip()}


def _joined(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()
