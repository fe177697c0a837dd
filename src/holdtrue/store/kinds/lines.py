"""The line file: one fact for each non-blank line."""

import os
from pathlib import Path

from holdtrue.model import limits
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.text import digest, fold
from holdtrue.store import files
from holdtrue.store.frontmatter import refuse_conflicts
from holdtrue.store.kinds.reading import Reader, Version
from holdtrue.store.trees import Tree

FILE, SIDECAR = "lines.txt", "lines.json"
FOLDER = "lines"  # in the home: a subfolder for each project that has no tree yet
KEPT_HERE = ("lines", "kept here")  # the approval that says this machine works on a tree's line file


@frozen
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


def _read(tree: Tree, path: str, data: bytes) -> list[Version]:
    return [version(tree, path, line) for line in split(data) if line.strip()]


READERS = tuple(Reader(place, (FILE,), limits.NOTE_FILE_BYTES, _read) for place in (FILE, FOLDER))
