"""A line file and its sidecar, read from a plan, changed in memory, and written back to it."""

import json
from collections.abc import Collection
from typing import Any

from holdtrue.core.store import line_format, written
from holdtrue.core.store.line_format import handle_of, read_notes, time_of
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.text import digest


class LineFile:
    """`lines` is oldest first. `notes` holds provenance and tombstones, by handle.

    Whatever `append` and `note` are given passes the secret gate.
    """

    def __init__(self, plan: Plan, tree: Tree, path: str, sidecar: str) -> None:
        self.plan, self.tree, self.path, self._sidecar = plan, tree, path, sidecar
        data = plan.read(tree, path) or b""
        if len(data) > limits.NOTE_FILE_BYTES:
            cause = f"{tree.root / path} is {len(data):,} bytes; the limit is {limits.NOTE_FILE_BYTES:,}."
            raise HoldtrueError("too_large", cause, "Shorten it, or move it to raw/ to keep it searchable.")
        try:
            self.lines = line_format.split(data)
        except UnreadableError as error:
            raise HoldtrueError("unreadable", f"{tree.root / path}:{error.line}: {error.cause}", error.remedy) from None
        self._newline = "\r\n" if b"\r" in data else "\n"
        notes = read_notes(sidecar_data := plan.read(tree, sidecar) or b"")
        self._damaged = sidecar_data if notes is None else b""
        self.notes = notes or {}
        self._added: set[str] = set()
        self._as_read = (list(self.lines), sidecar_text(self.notes))
        for handle in line_format.revived(tree, path, self.lines, self.notes):
            self.drop(handle)

    def facts(self) -> list[int]:
        """The positions of the non-blank lines, oldest first."""
        return [position for position, line in enumerate(self.lines) if line.strip()]

    def text_of(self, handle: str) -> str | None:
        return next((line.strip() for line in reversed(self.lines) if line.strip() and handle_of(line) == handle), None)

    def note(self, handle: str, **changes: Any) -> dict[str, Any]:
        """Update what the sidecar says of a fact. None removes a key."""
        changes = self.plan.redactor(self.tree).value(changes)
        note = {"handle": handle, "created_at": self.plan.now, **self.notes.get(handle, {}), **changes}
        self.notes[handle] = {key: value for key, value in note.items() if value is not None}
        self.notes[handle]["updated_at"] = self.plan.now
        return self.notes[handle]

    def append(self, text: str, *, dedupe: bool) -> str:
        """Add a fact as the newest, and return its handle."""
        text = self.plan.redactor(self.tree)(text)
        if dedupe:
            self.drop(handle_of(text))
        self.lines.append(text)
        self._added.add(handle_of(text))
        self.note(handle_of(text), state="active", text=None, disposition=None)
        self.plan.approve(self.tree, self.path, line_format.version(self.tree, self.path, text))
        return handle_of(text)

    def drop(self, handle: str) -> int:
        """Remove every repeat of a fact, and say how many there were."""
        before = len(self.lines)
        self.lines = [line for line in self.lines if not line.strip() or handle_of(line) != handle]
        return before - len(self.lines)

    def erase(self, handle: str) -> None:
        """Leave nothing of a fact but, where a git merge could bring it back, its handle."""
        self.drop(handle)
        self.notes.pop(handle, None)
        if self.tree.project:
            self.note(handle, state="removed")

    def fold_repeats(self) -> None:
        """Keep the newest copy of each fact."""
        newest = {handle_of(self.lines[position]): position for position in self.facts()}.values()
        repeats = set(self.facts()) - set(newest)
        self.lines = [line for position, line in enumerate(self.lines) if position not in repeats]

    def move_to_end(self, positions: Collection[int]) -> None:
        """Make these lines the newest, keeping their order among themselves."""
        moved = set(positions)
        order = sorted(range(len(self.lines)), key=lambda position: position in moved)
        self.lines = [self.lines[position] for position in order]

    def prune(self, cap: int) -> list[str]:
        """Remove the oldest facts past `cap`, and return them. The sidecar keeps the last `cap` of them."""
        oldest = set(self.facts()[:-cap])
        pruned = [self.lines[position].strip() for position in sorted(oldest)]
        self.lines = [line for position, line in enumerate(self.lines) if position not in oldest]
        remaining = {handle_of(self.lines[position]) for position in self.facts()}
        for text in pruned:
            if handle_of(text) not in remaining:
                self.note(handle_of(text), state="pruned", text=text)
        gone = sorted((n for n in self.notes.values() if n.get("state") == "pruned"), key=time_of)
        for note in gone[:-cap]:
            del self.notes[note["handle"]]
        return pruned

    def save(self, *, trim_blank_lines: bool) -> None:
        """Add whatever changed to the plan. Reading alone rewrites nothing."""
        for handle in {handle_of(self.lines[position]) for position in self.facts()} & self.notes.keys():
            if (
                self.lines != self._as_read[0] and self.notes[handle].get("state") in line_format.RETIRED
            ):  # typed in again
                self.note(handle, state="active", text=None, disposition=None)
        if self.lines != self._as_read[0]:
            kept = [line for line in self.lines if line.strip() or not trim_blank_lines]
            data = "".join(line + self._newline for line in kept).encode()
            if len(data) > limits.NOTE_FILE_BYTES:
                cause = f"The line file would be {len(data):,} bytes; the limit is {limits.NOTE_FILE_BYTES:,}."
                raise HoldtrueError("too_large", cause, "Save long text with `remember`.")
            self.plan.write(self.tree, self.path, data)
            self.plan.changes.approvals.append((self.tree.key, *line_format.KEPT_HERE))
            self._note_written()
        if (sidecar := sidecar_text(self.notes)) != self._as_read[1]:
            if self._damaged:
                self.plan.write(self.tree, f"lines.{digest(self._damaged)[:6]}.bak", self._damaged)
            self.plan.write(self.tree, self._sidecar, sidecar.encode())

    def _note_written(self) -> None:
        """Keep a copy of each added fact in the home, in case git takes the file away before it is committed."""
        present = {handle_of(line): line for line in self.lines}
        for handle in {handle_of(line) for line in self._as_read[0]} - present.keys():
            written.drop_entry(self.plan, self.tree, handle)
        for handle, text in present.items():
            if handle in self._added:
                content = {"text": text, "provenance": self.notes.get(handle, {}).get("provenance")}
                written.note_entry(self.plan, self.tree, "line", handle, self._sidecar, content)


def sidecar_text(notes: dict[str, dict[str, Any]]) -> str:
    # An entry a line, each with its comma, so that git's union of two sidecars is still JSON.
    entries = "".join(f"{json.dumps(note, ensure_ascii=False)},\n" for note in notes.values())
    return f'{{"entries": [\n{entries}{{}}]}}\n'
