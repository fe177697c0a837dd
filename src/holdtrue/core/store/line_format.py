"""The line file: one fact for each non-blank line."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdtrue.core.store import files, git
from holdtrue.core.store.frontmatter import refuse_conflicts
from holdtrue.core.store.trees import Tree, Version
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import digest, fold

FILE, SIDECAR = "lines.txt", "lines.json"
FOLDER = "lines"  # in the home: a subfolder for each project that has no tree yet
RETIRED = ("archived", "removed", "superseded")
KEPT_HERE = ("lines", "kept here")  # the approval that says this machine works on a tree's line file


class RelocatedTree(Tree):
    """A project's tree whose settings put the line files elsewhere in the project."""

    lines: str = FILE
    sidecar: str = SIDECAR

    def path(self, relative: str) -> Path:
        if relative in (self.lines, self.sidecar):
            return Tree("private", self.root.parent).path(f"{self.root.name}/{relative}")
        return Tree.path(self, relative)


def relocated(tree: Tree, *settings: str) -> Tree:
    """The tree, knowing where the settings put the line file and its sidecar in the project."""
    paths = [os.path.relpath(tree.root.parent / path, tree.root).replace(os.sep, "/") for path in settings]
    if paths == [FILE, SIDECAR]:
        return tree
    plain = (tree.visibility, tree.root, tree.key, tree.project, tree.origin, tree.edition)
    return RelocatedTree(*plain, lines=paths[0], sidecar=paths[1])


def paths_in(tree: Tree) -> tuple[str, str]:
    """The line file and its sidecar."""
    return (tree.lines, tree.sidecar) if isinstance(tree, RelocatedTree) else (FILE, SIDECAR)


def handle_of(text: str) -> str:
    """The name of a fact, with case and spacing aside."""
    return f"lm_{digest(fold(text))[:12]}"


def split(data: bytes) -> list[str]:
    """Every line, blank ones included. Raises UnreadableError."""
    content = files.unix_lines(files.decode(data))
    refuse_conflicts(content)
    return content.removesuffix("\n").split("\n") if content else []


def read_notes(data: bytes) -> dict[str, dict[str, Any]] | None:
    """A sidecar's notes by handle, or None if it is damaged."""
    try:
        entries = [entry for entry in json.loads(files.decode(data))["entries"] if entry] if data else []
        if not all(isinstance(source, dict) for entry in entries for source in entry.get("provenance", [])):
            return None
        notes: dict[str, dict[str, Any]] = {}
        for entry in entries:  # after a merge the later of two notes holds, or the one that retires the line
            rivals = (entry, notes.get(entry["handle"], entry))
            notes[entry["handle"]] = max(rivals, key=lambda note: (time_of(note), note.get("state") in RETIRED))
        return notes
    except (UnreadableError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def time_of(note: dict[str, Any]) -> str:
    return str(note.get("updated_at", ""))


def revived(tree: Tree, path: str, texts: list[str], notes: dict[str, dict[str, Any]]) -> set[str]:
    """The handles of retired lines that a git merge put back in a project's file. One typed in again is not such."""
    retired = {handle for handle, note in notes.items() if note.get("state") in RETIRED}
    if not tree.project or not (present := retired and retired & set(map(handle_of, texts))):
        return set()
    committed = "".join(git.ask(tree.root, "show", f"{commit}:./{path}") or "" for commit in ("HEAD", "MERGE_HEAD"))
    return present & set(map(handle_of, committed.splitlines()))


def version(tree: Tree, path: str, text: str) -> Version:
    project = tree.project or (path.split("/")[-2] if path.count("/") == 2 else "")
    record = Record(
        id=handle_of(text),
        kind="line",
        type="line",
        scope="project" if project else "user",
        project=project,
        visibility=tree.visibility,
        text=text.strip(),
    )
    return Version(record, digest(fold(text)))


def read(tree: Tree, path: str, data: bytes) -> list[Version]:
    texts, sidecar = [line for line in split(data) if line.strip()], b""
    with suppress(OSError, UnreadableError, HoldtrueError):
        sidecar = files.read_bounded(tree.path(paths_in(tree)[1]), limits.RAW_FILE_BYTES) if tree.project else b""
    gone = revived(tree, path, texts, read_notes(sidecar) or {})
    return [version(tree, path, text) for text in texts if handle_of(text) not in gone]
