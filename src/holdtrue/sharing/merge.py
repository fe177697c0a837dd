"""Comparing a tree's files with a remote's, and what becomes of a file that both sides changed."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass, field, replace

from holdtrue.model.errors import UnreadableError
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record, id_from
from holdtrue.model.result import Result
from holdtrue.model.text import digest
from holdtrue.sharing import replica
from holdtrue.sharing.replica import Replica
from holdtrue.store import carried, files, markdown
from holdtrue.store.frontmatter import Document
from holdtrue.store.kinds import lines, notes
from holdtrue.store.kinds.reading import Version
from holdtrue.store.trees import FORMAT_FILE, Tree

_CLOCK_FIELDS = ("updated_at", "archived_at")


@frozen
class Conflict(Result):
    """A file that both sides changed. Without a `copy`, one side deleted it, and the other's change was kept."""

    path: str
    copy: str = ""


@dataclass(slots=True)
class Merge:
    """What to write here and what to send, by path. None deletes."""

    incoming: dict[str, bytes | None] = field(default_factory=dict)
    outgoing: dict[str, bytes | None] = field(default_factory=dict)
    conflicts: list[Conflict] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    # Incoming files that say what a file here said: the path of each, and the version that it stands for.
    restated: dict[str, Version] = field(default_factory=dict)
    blobs: dict[str, str] = field(default_factory=dict)  # the files here, as they were compared

    def put(self, path: str, data: bytes) -> None:
        self.incoming[path] = self.outgoing[path] = data


def compare(tree: Tree, repository: Replica, agreed: str, tip: str) -> Merge:
    """Work out the merge of the tree with the remote's `tip`. Nothing is changed."""
    base, theirs, merge = repository.listing(agreed), repository.listing(tip), Merge()
    ours = merge.blobs
    for path, travels in carried.walk(tree.root):
        ours[path] = repository.blob_of(_bytes(tree, path)) if travels and carried.is_carried(path) else ""
    paths = [path for path in sorted({*ours, *theirs}) if carried.is_carried(path) or path in ours]
    stuck = {path for side in (ours, theirs) for path in paths if side.get(path) == ""}
    merge.skipped = sorted(stuck)
    # What lies under a link can't be seen, which is not the same as deleted.
    under = tuple(f"{path}/" for path in stuck)
    paths = [p for p in paths if ours.get(p) != theirs.get(p) and p not in stuck and not p.startswith(under)]
    blobs = repository.read(side.get(p, "") for p in paths if theirs.get(p) != base.get(p) for side in (base, theirs))
    for path in paths:
        if ours.get(path) == base.get(path):
            merge.incoming[path] = blobs.get(theirs.get(path, ""))
        elif theirs.get(path) == base.get(path):
            merge.outgoing[path] = _bytes(tree, path) if path in ours else None
        else:
            mine = _bytes(tree, path) if path in ours else None
            _both_changed(merge, tree, path, blobs.get(base.get(path, ""), b""), mine, blobs.get(theirs.get(path, "")))
    return merge


def note(tree: Tree, path: str, data: bytes) -> Version | None:
    """The memory or page in a file, if it is one and can be understood."""
    if path.partition("/")[0] in markdown.FOLDERS.values() and path.lower().endswith((".md", ".markdown")):
        with suppress(UnreadableError):
            return notes.version(tree, path, files.decode(data))
    return None


def _bytes(tree: Tree, path: str) -> bytes:
    return (tree.root / path).read_bytes()


def _both_changed(merge: Merge, tree: Tree, path: str, base: bytes, ours: bytes | None, theirs: bytes | None) -> None:
    if ours is None or theirs is None:
        (merge.incoming if ours is None else merge.outgoing)[path] = theirs if ours is None else ours
        merge.conflicts.append(Conflict(path))
    elif path == FORMAT_FILE:
        merge.outgoing[path] = ours
    elif path in carried.FILES or path.startswith(f"{lines.FOLDER}/"):
        merge.put(path, replica.union(base, ours, theirs))
    elif (mine := note(tree, path, ours)) and (other := note(tree, path, theirs)):
        _keep_both_notes(merge, tree, path, mine, other, theirs)
    else:
        stem, suffix = posixpath.splitext(path)
        copy = f"{stem}.conflict-{digest(ours)[:6]}{suffix}"
        merge.incoming[path] = theirs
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


def _copy_of(version: Version) -> Record:
    id = version.record.id
    ask = (
        f"{id} was changed on both sides of a sync, and this is the other version. Reject this to keep only {id}; "
        f"or approve it, and archive {id} if that no longer holds."
    )
    return replace(version.record, id=id_from(f"{id}:{version.digest}"), review_note=ask)


def _without_clock(version: Version) -> tuple[object, str]:
    document = Document.parse(version.content)
    return {key: value for key, value in document.fields.items() if key not in _CLOCK_FIELDS}, document.body
