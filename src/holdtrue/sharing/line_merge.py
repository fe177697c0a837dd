"""Merging a line file and its sidecar that both sides changed. Unlike in a plain union, a removal holds."""

from collections.abc import Set
from typing import Any

from holdtrue.core.store import linefile
from holdtrue.core.store.kinds import lines
from holdtrue.model.errors import UnreadableError
from holdtrue.model.frozen import frozen
from holdtrue.sharing import replica

Note = dict[str, Any]


@frozen
class Side:
    """One side's version of a file, and the handles that it purged without the other side's knowing."""

    data: bytes
    purged: Set[str] = frozenset()
    restored: bool = False  # from a backup, which undoes the other side's removals


def facts(base: bytes, ours: Side, theirs: Side) -> bytes:
    """The facts of both sides, less those that either took out."""
    try:
        was, mine, other = lines.split(base), lines.split(ours.data), lines.split(theirs.data)
    except UnreadableError:  # `validate` names it, and nothing is lost
        return replica.union(base, ours.data, theirs.data)
    known = _handles(was)
    removed_here = (known | ours.purged) - _handles(mine)
    removed_there = ((set() if ours.restored else known) | theirs.purged) - _handles(other)
    removed = removed_here | removed_there
    united = lines.split(replica.union(_joined(was), _joined(mine), _joined(other)))
    # The union drops a line that one side dropped, even if that was a repeat of it, or a restore undid that.
    kept = _handles(united)
    united += dict.fromkeys(line for line in (*other, *mine) if line.strip() and lines.handle_of(line) not in kept)
    merged = _joined([line for line in united if lines.handle_of(line) not in removed])
    return merged.replace(b"\n", b"\r\n") if b"\r\n" in ours.data else merged


def sidecar(base: bytes, ours: Side, theirs: Side) -> bytes:
    was, mine, other = (lines.read_notes(data) for data in (base, ours.data, theirs.data))
    if was is None or mine is None or other is None:
        return replica.union(base, ours.data, theirs.data)
    merged = {}
    for handle in {**other, **mine}:
        if handle in ours.purged or handle in theirs.purged:
            note = (mine if handle in ours.purged else other).get(handle)
        elif ours.restored and handle in mine and _is_active(mine[handle]):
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
    return max(mine, other, key=lambda note: (_is_active(note) != was_active, lines.time_of(note)))


def _is_active(note: Note) -> bool:
    return bool(note.get("state", "active") == "active")


def _handles(texts: list[str]) -> set[str]:
    return {lines.handle_of(text) for text in texts if text.strip()}


def _joined(texts: list[str]) -> bytes:
    return "".join(f"{text}\n" for text in texts).encode()
