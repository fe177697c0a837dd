"""Reading changed files into the index. The caller holds the store's lock."""

import os
import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from holdtrue.core.index import hand_edits, postings, private_parts, trust, twins
from holdtrue.core.index.catalog import claim_key
from holdtrue.core.index.note_ids import NoteIds
from holdtrue.core.index.tables import PARTS
from holdtrue.core.index.view import until
from holdtrue.core.store import database, files, line_format, local_cues
from holdtrue.core.store.journal import Journal, Revision
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import project_key
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree, Version
from holdtrue.english.memory_types import is_standing
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record, Trust
from holdtrue.model.result import compact
from holdtrue.model.text import digest, fold

_BATCH = 5_000


class Indexer:
    def __init__(self, db: sqlite3.Connection, journal: Journal, home: Tree, number: int, tree: Tree) -> None:
        self._db = db
        self._journal = journal
        self._home = home
        self._number = number
        self._tree = tree
        self._checked: set[str] = set()

    def update(self, paths: Collection[str], folders: dict[str, str], *, force: bool = False) -> None:
        """Index these files as they are now. `force` judges them again even if their bytes are the same."""
        ordered = sorted(paths)
        for start in range(0, len(ordered), _BATCH):
            self._update_batch(ordered[start : start + _BATCH], force)
        # A file that repeated an id gets its turn once the other is gone.
        freed = "SELECT path FROM problems p WHERE tree = ? AND id != '' AND NOT EXISTS "
        freed += "(SELECT 1 FROM records r WHERE r.id = p.id AND +r.tree = p.tree)"
        if waiting := [path for (path,) in self._db.execute(freed, (self._number,))]:
            self._update_batch(waiting, force=True)
        if folders:
            with database.transaction(self._db):
                rows = [(self._number, *folder) for folder in folders.items()]
                self._db.executemany("INSERT OR REPLACE INTO folders VALUES (?, ?, ?)", rows)
                self._db.execute("DELETE FROM folders WHERE stamp = ''")

    def replace_all(self, records: Iterable[tuple[str, Record]]) -> None:
        """Have these records, each with its path, and no others: for a tree whose files need no approval."""
        for (path,) in self._db.execute("SELECT DISTINCT path FROM records WHERE tree = ?", (self._number,)).fetchall():
            self._drop(path)
        self._index([(self._insert(path, "trusted", digest(record.text), record), record) for path, record in records])

    def _index(self, added: list[tuple[int, Record]]) -> None:
        postings.add(self._db, added, self._tree.owner)
        for part in PARTS:
            part.add(self._db, added)

    def _update_batch(self, paths: list[str], force: bool) -> None:
        seen = Plan(self._home, "hand")
        with database.transaction(self._db):
            versions = [(path, version) for path in paths for version in self._reread(path, force)]
            ids = NoteIds(self._journal, seen, self._tree)
            versions = [(path, ids.settled(path, version)) for path, version in versions]
            if len(versions) > 1:  # of two files with one id, the one that we knew first keeps it
                versions.sort(key=lambda found: not self._was_at(*found))
            added = [pair for path, version in versions if (pair := self._add(seen, path, version))]
            self._index(added)
            twins.add(self._db, self._journal, [row for row, _ in added])
            if seen.changes:
                self._journal.commit(seen.changes)

    @cached_property
    def _withheld(self) -> dict[str, private_parts.Withheld]:
        return private_parts.WITHHELD.items(self._journal)

    def _reread(self, path: str, force: bool) -> list[Version]:
        """Drop what the index has from a file, and return what the file holds, unless it is unchanged."""
        reader, place = reader_for(path, self._tree), (self._number, path)
        file = os.path.join(self._tree.root, path)
        stamp, content, problem = hand_edits.stamp(file), None, None
        try:
            inode = str(os.lstat(file).st_ino)
            content = files.read_bounded(self._inside(path), reader.max_bytes) if reader else None
        except OSError:
            reader = None
        except UnreadableError as error:
            problem = error
        now = "" if content is None else digest(content)
        was = self._db.execute("SELECT digest FROM files WHERE tree = ? AND path = ?", place).fetchone()
        if was:
            self._db.execute("DELETE FROM files WHERE tree = ? AND path = ?", place)
        if reader:
            folder = os.path.dirname(path) if path.startswith(f"{reader.place}/") else ""
            row = (self._number, folder, path, inode, stamp, now)
            self._db.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
        if was and now and was[0] == now and not force:
            return []
        if was:
            self._drop(path)
        try:
            if problem:
                raise problem
            return reader.read(self._tree, path, content) if reader and content is not None else []
        except UnreadableError as error:
            self._report(path, error)
            return []

    def _inside(self, path: str) -> str:
        """A file's path, unless a symbolic link among its folders leads out of the tree."""
        folder = os.path.dirname(path)
        if folder not in self._checked:
            try:
                self._tree.path(path if path in line_format.paths_in(self._tree) else f"{folder or '.'}/-")
            except HoldtrueError as error:
                raise UnreadableError("A symbolic link leads it out of its tree.", error.next_step) from None
            self._checked.add(folder)
        return os.path.join(self._tree.root, path)

    def _drop(self, path: str) -> None:
        place = (self._number, path)
        rows = [row for (row,) in self._db.execute("SELECT row FROM records WHERE tree = ? AND path = ?", place)]
        postings.remove(self._db, rows, self._tree.owner)
        for part in PARTS:
            part.remove(self._db, rows)
        twins.remove(self._db, rows)
        self._db.executemany("DELETE FROM tags WHERE row = ?", [(row,) for row in rows])
        self._db.execute("DELETE FROM records WHERE tree = ? AND path = ?", place)
        self._db.execute("DELETE FROM problems WHERE tree = ? AND path = ?", place)

    def _report(self, path: str, error: UnreadableError, id: str = "") -> None:
        row = (self._number, path, error.line, error.cause, error.remedy, id)
        self._db.execute("INSERT OR REPLACE INTO problems VALUES (?, ?, ?, ?, ?, ?)", row)

    def _was_at(self, path: str, version: Version) -> bool:
        latest = self._journal.latest(version.record.id, self._tree.key) if version.content else None
        return latest is not None and latest.path == path

    def _add(self, seen: Plan, path: str, version: Version) -> tuple[int, Record] | None:
        """Add one record, and return it with its row if it may be searched."""
        id = version.record.id
        select = "SELECT path FROM records WHERE id = ? AND +tree = ? AND (kind != 'line' OR path = ?)"
        if other := self._db.execute(select, (id, self._number, path)).fetchone():
            if version.content:
                remedy = "Delete one of the two, or remove the `id` line from the copy."
                self._report(path, UnreadableError(f"It repeats the id {id} of {other[0]}.", remedy, 2), id)
            return None
        verdict, record = trust.judge(self._journal, seen, self._tree, path, version)
        if record.id != id:  # what was approved of a note from before its rename
            record = replace(record, id=id)
        latest = self._journal.latest(id, self._tree.key) if version.content else None
        if record.kind != "edge" and not (latest and latest.content == version.content):
            record = Redactor().record(record)  # what was typed into a file has passed no gate
        if self._tree.shared and (private_parts := self._withheld.get(id)):
            record = private_parts.added_to(record)
        if not (record.date_captured and record.updated_at):
            dated = record.date_captured or record.updated_at or self._modified(path)
            record = replace(record, date_captured=dated, updated_at=record.updated_at or dated)
        if verdict == "trusted" and version.content:
            self._keep_revision(seen, path, version, record, latest)
        row = self._insert(path, verdict, version.digest, record)
        if kept := local_cues.BUCKET.get(self._journal, id):  # for the search tables alone, so no write can save them
            record = kept.applied_to(record)
        return None if verdict == "quarantined" else (row, record)

    def _keep_revision(self, seen: Plan, path: str, version: Version, record: Record, latest: Revision | None) -> None:
        if not latest:
            seen.approve(self._tree, path, version, record.updated_at)
        elif latest.digest != version.digest:
            seen.approve(self._tree, path, version, max(latest.at, self._modified(path)))
            seen.log("edited", record.id)

    def _modified(self, path: str) -> str:
        try:
            return dates.from_epoch(os.lstat(os.path.join(self._tree.root, path)).st_mtime)
        except (OSError, ValueError, OverflowError):
            return dates.now()

    def _insert(self, path: str, verdict: Trust, version: str, record: Record) -> int:
        attention = record.unreviewed or record.enforce or record.review_note or record.review_after
        fields = {key: value for key in Record.__dataclass_fields__ if (value := getattr(record, key))}
        values = (
            *(self._number, record.kind, verdict, until(record.archived, record.expires_at)),
            *(project_key(record.project), record.type, record.id, path, fold(record.title), claim_key(record.text)),
            *(record.date_captured, record.updated_at, record.thread, record.position, is_standing(record)),
            *(bool(attention) or verdict != "trusted", version, compact(fields)),
        )
        row = self._db.execute(f"INSERT INTO records VALUES (NULL{', ?' * len(values)})", values).lastrowid or 0
        self._db.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?)", [(fold(tag), row) for tag in record.tags])
        return row
