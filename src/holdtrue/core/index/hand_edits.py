"""Noticing hand edits: which files differ from what the index last saw.

A small store is looked at whole. In a large one that would cost more than the recall, so a survey
checks the folders, which change when a file is added, renamed or deleted, and a slice of the files.
"""

import atexit
import json
import os
import sqlite3
import threading
import time
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from holdtrue.core.store import database, line_format
from holdtrue.core.store.kinds import READERS, reader_for
from holdtrue.core.store.trees import Tree

SCHEMA = """
CREATE TABLE files (
    number INTEGER PRIMARY KEY, tree INT, folder TEXT, path TEXT, inode TEXT, stamp TEXT, digest TEXT,
    UNIQUE (tree, path));
CREATE INDEX files_alone ON files (tree) WHERE folder = '';
CREATE TABLE folders (tree INT, path TEXT, stamp TEXT, PRIMARY KEY (tree, path));
CREATE TABLE problems (tree INT, path TEXT, line INT, cause TEXT, remedy TEXT, id TEXT, PRIMARY KEY (tree, path));
"""
SMALL_STORE = 2_000
_SLICE = 8
# File times tick coarsely, so a second edit within one tick could look like no edit at all.
_TICK_NS = 20_000_000
UNSETTLED = "unsettled"
_MISNAMED = "Its name is not UTF-8, so it is not read."

_STEP_MS = 250
_PAGE = 200  # files checked between pauses, which leave the interpreter to the requests


@dataclass(slots=True, eq=False, repr=False)
class Differences:
    """What differs from the index in one tree."""

    paths: set[str] = field(default_factory=set)
    folders: dict[str, str] = field(default_factory=dict)  # new stamps; "" for a folder that is gone
    misnamed: set[str] = field(default_factory=set)  # in those folders, with the bytes that are not UTF-8 escaped

    def __bool__(self) -> bool:
        return bool(self.paths or self.folders)


def stamp(path: str) -> str:
    """Changes whenever the file or folder does; "" if there is none."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    if 0 <= time.time_ns() - status.st_mtime_ns < _TICK_NS:
        return UNSETTLED
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def settle(path: str) -> None:
    """Date something that we just wrote a tick earlier, so that any later edit changes its stamp."""
    with suppress(OSError):
        moment = time.time_ns() - _TICK_NS
        os.utime(path, ns=(moment, moment))


def is_large(db: sqlite3.Connection) -> bool:
    return db.execute("SELECT 1 FROM files LIMIT 1 OFFSET ?", (SMALL_STORE,)).fetchone() is not None


def survey(db: sqlite3.Connection, number: int, tree: Tree, *, whole: bool) -> Differences:
    findings = Differences()
    _survey_folders(db, number, tree, findings)
    last = db.execute("SELECT max(number) FROM files").fetchone()[0] or 0
    start, count = (0, last + 1) if whole else (time.time_ns() // 1000 % (last + 1), _SLICE)
    findings.paths.update(edited_among(db, number, tree, start, count))
    findings.paths.update(_survey_line_file(db, number, tree))
    return findings


def report_misnamed(db: sqlite3.Connection, number: int, findings: Differences) -> None:
    """Bring the problems up to date for the folders that were listed."""
    select = "SELECT path FROM problems WHERE tree = ? AND cause = ?"
    known = {path for (path,) in db.execute(select, (number, _MISNAMED)) if os.path.dirname(path) in findings.folders}
    db.executemany("DELETE FROM problems WHERE tree = ? AND path = ?", [(number, p) for p in known - findings.misnamed])
    added = [(number, path, _MISNAMED, "Rename it.") for path in findings.misnamed - known]
    db.executemany("INSERT OR REPLACE INTO problems VALUES (?, ?, 1, ?, ?, '')", added)


def edited_among(db: sqlite3.Connection, number: int, tree: Tree, start: int, count: int) -> list[str]:
    """The files that differ from what the index saw, among a run of its file numbers."""
    select = "SELECT path, stamp FROM files WHERE +tree = ? AND number >= ? AND number < ?"
    return _edited(tree, db.execute(select, (number, start, start + count)).fetchall())


def changed(db: sqlite3.Connection, number: int, tree: Tree, paths: Collection[str]) -> list[str]:
    """Those of these paths that differ from what the index saw."""
    select = "SELECT value, ifnull((SELECT stamp FROM files WHERE tree = ? AND path = value), '') FROM json_each(?)"
    return _edited(tree, db.execute(select, (number, json.dumps(list(paths))))) if paths else []


def _survey_line_file(db: sqlite3.Connection, number: int, tree: Tree) -> list[str]:
    """The line file stands alone, in no folder that is watched, and a setting can move it."""
    path = line_format.paths_in(tree)[0]
    if not tree.shared:
        return changed(db, number, tree, [path])
    select = "SELECT path FROM files WHERE tree = ? AND path != ? AND folder = '' "
    return [*changed(db, number, tree, [path]), *(former for (former,) in db.execute(select, (number, path)))]


def _edited(tree: Tree, seen: Iterable[tuple[str, str]]) -> list[str]:
    root = os.path.join(tree.root, "")
    return [path for path, was in seen if was == UNSETTLED or stamp(root + path) != was]


def _survey_folders(db: sqlite3.Connection, number: int, tree: Tree, findings: Differences) -> None:
    seen = dict(db.execute("SELECT path, stamp FROM folders WHERE tree = ?", (number,)))
    pending = {*seen, *(reader.place for reader in READERS if "." not in reader.place)}
    while pending:
        folder = pending.pop()
        now = stamp(os.path.join(tree.root, folder))
        if now == seen.get(folder, "") != UNSETTLED:
            continue
        findings.folders[folder] = now
        present, subfolders = _list(tree, folder, findings.misnamed)
        pending |= subfolders - seen.keys() - findings.folders.keys()
        known = set(db.execute("SELECT path, inode FROM files WHERE +tree = ? AND folder = ?", (number, folder)))
        findings.paths.update(path for path, _ in present ^ known if reader_for(path))


def _list(tree: Tree, folder: str, misnamed: set[str]) -> tuple[set[tuple[str, str]], set[str]]:
    """A folder's files with their inodes, and its subfolders, without a stat of any."""
    path = os.path.join(tree.root, folder)
    present: set[tuple[str, str]] = set()
    subfolders: set[str] = set()
    if os.path.realpath(path) != os.path.normpath(os.path.join(os.path.realpath(tree.root), folder)):
        return present, subfolders  # a symbolic link
    with suppress(OSError):
        for item in os.scandir(path):
            if item.name.startswith("."):
                continue
            if not is_unicode(item.name):
                escaped = f"{folder}/{os.fsencode(item.name).decode(errors='backslashreplace')}"
                if reader_for(escaped) or item.is_dir(follow_symlinks=False):
                    misnamed.add(escaped)
            elif item.is_dir(follow_symlinks=False):
                subfolders.add(f"{folder}/{item.name}")
            else:
                present.add((f"{folder}/{item.name}", str(item.inode())))
    return present, subfolders


def is_unicode(name: str) -> bool:
    return name.isascii() or not any("\ud800" <= character <= "\udfff" for character in name)


class Watcher:
    """Collects suspects in one tree. It only names paths; the next refresh decides what changed."""

    def __init__(self, index: Path, number: int, tree: Tree) -> None:
        self._index, self._number, self._tree = index, number, tree
        self._suspects: set[str] = set()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        atexit.register(self.stop)

    def take(self) -> list[str]:
        return [self._suspects.pop() for _ in range(len(self._suspects))]

    def stop(self) -> None:
        self._stop.set()
        self._thread.join()

    def _run(self) -> None:
        import watchfiles

        root = os.path.realpath(self._tree.root)
        folders = [path for reader in READERS if os.path.isdir(path := os.path.join(root, reader.place))]
        # Without a watcher, as when the system has none to spare, surveys still get round to every file.
        with suppress(OSError, RuntimeError, sqlite3.Error):
            batches = watchfiles.watch(
                *folders,
                watch_filter=None,
                step=_STEP_MS,
                stop_event=self._stop,
                rust_timeout=1000,
                yield_on_timeout=True,
            )
            for count, changes in enumerate(batches if folders else ()):
                paths = (Path(path).relative_to(root).as_posix() for _, path in changes)
                self._suspects.update([path for path in paths if reader_for(path) and is_unicode(path)])
                if count == 0:
                    self._check_every_file()

    def _check_every_file(self) -> None:
        """Once, for what was edited before the watch began."""
        with closing(database.connect(self._index, "mode=ro")) as db:
            last = db.execute("SELECT max(number) FROM files").fetchone()[0] or 0
            for start in range(0, last + 1, _PAGE):
                self._suspects.update(edited_among(db, self._number, self._tree, start, _PAGE))
                if self._stop.wait(0.01):
                    return
