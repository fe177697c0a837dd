"""A store with its index: opening them, keeping them in step, and committing plans to both."""

from __future__ import annotations

import os
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from holdtrue.core.index import catalog, hand_edits, instruction_stamps, postings
from holdtrue.core.index.after_reply import Backlog
from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.tables import PARTS
from holdtrue.core.index.view import Entry
from holdtrue.core.store import database, files, line_format, old_encodings, rulebook, transaction
from holdtrue.core.store.journal import Intent, Journal
from holdtrue.core.store.kinds import READERS, reader_for
from holdtrue.core.store.lock import PATIENCE_SECONDS, BusyError, Lock
from holdtrue.core.store.projects import Projects
from holdtrue.core.store.trees import FORMAT_FILE, INSTRUCTIONS, Tree
from holdtrue.model.errors import StoreError
from holdtrue.model.home import FORMAT
from holdtrue.model.result import Problem

if TYPE_CHECKING:  # a recall that finds nothing changed needs none of these
    from holdtrue.core.index.hand_edits import Watcher
    from holdtrue.core.index.indexer import Indexer
    from holdtrue.core.store.plan import Plan

_READER_PATIENCE = 2.0  # seconds; after that a recall answers from the index as it is


class Library:
    def __init__(self, home: Path, *, watch: bool = False) -> None:
        """`watch` is for a process that lives long."""
        self._watch = watch
        self._watchers: dict[Tree, Watcher] = {}
        self.home = Tree("private", home)
        self.home.require_known_format()
        self.read_only = not _prepare(home)
        self.projects = Projects(home)
        self.lock = Lock(home / "state" / "lock")
        self.mutex = threading.RLock()  # one operation at a time, for callers with threads
        self.backlog = Backlog(self.mutex)
        self.fault: Problem | None = None
        self._journal_path = home / "history" / "journal.db"
        self.journal = self._open_journal()
        self._open_index()

    @property
    def index_path(self) -> Path:
        """Named for its schema, so that two installed versions never fight over one file."""
        layout = _schema() + str([reader.place for reader in READERS])
        return self.home.root / "cache" / f"index-{zlib.crc32(layout.encode()):08x}.db"

    def close(self) -> None:
        self.backlog.work_off()
        for watcher in self._watchers.values():
            watcher.stop()
        self.catalog.db.close()
        self.journal.db.close()

    def numbered(self, trees: Iterable[Tree]) -> dict[int, Tree]:
        self.backlog.work_off()
        if not self.read_only and self._index_was_replaced():
            self.catalog.db.close()
            self._open_index()
        return {self.catalog.tree_number(tree): tree for tree in trees}

    def refresh(self, trees: Sequence[Tree], *, whole: bool = False) -> None:
        """Catch up with hand edits and with a writer that died. Takes the lock only if there are any."""
        if not self.read_only and old_encodings.is_due(self.journal):
            with suppress(BusyError), self._locked(_READER_PATIENCE):
                old_encodings.migrate(self.journal, trees)
        numbered = self.numbered(trees)
        db = self.catalog.db
        whole = whole or not hand_edits.is_large(db)
        found = {number: hand_edits.survey(db, number, tree, whole=whole) for number, tree in numbered.items()}
        if self._watch and not whole:
            for number, tree in numbered.items():
                found[number].paths.update(hand_edits.changed(db, number, tree, self._watcher(number, tree).take()))
        rules_are_sound = self.read_only or not rulebook.needs_mending(self.home.root, self.journal)
        if not any(found.values()) and not self.journal.has_intents() and rules_are_sound:
            return
        with suppress(BusyError), self._locked(_READER_PATIENCE):
            if not self.read_only:
                transaction.recover(self.journal, lambda intents: self._reindex(trees, intents))
                rulebook.mend(self.home.root, self.journal)
            for number, findings in found.items():
                hand_edits.report_misnamed(db, number, findings)
                self._indexer(numbered[number]).update(findings.paths, findings.folders)

    def recheck(self, entries: Iterable[Entry]) -> bool:
        """Reindex those of these records whose files have changed, and say whether any had."""
        by_tree: dict[Tree, set[str]] = {}
        for entry in entries:
            by_tree.setdefault(entry.tree, set()).add(entry.path)
        return any([self.recheck_paths(tree, paths) for tree, paths in by_tree.items()])  # noqa: C419

    def read_instructions(self, checkout: Tree) -> bool:
        """Catch up with a checkout's instruction files, and say whether any had changed."""
        db, number = self.catalog.db, self.catalog.tree_number(checkout)
        if looked := instruction_stamps.look(db, number, checkout):
            with suppress(BusyError), self._locked(_READER_PATIENCE):
                instruction_stamps.take_in(db, number, checkout, looked, self._indexer(checkout))
                return looked.files_differ
        return False

    def recheck_paths(self, tree: Tree, paths: Collection[str]) -> bool:
        if tree.key == INSTRUCTIONS:
            return self.read_instructions(tree)
        if changed := hand_edits.changed(self.catalog.db, self.catalog.tree_number(tree), tree, paths):
            with suppress(BusyError), self._locked(_READER_PATIENCE):
                self._indexer(tree).update(changed, {})
        return bool(changed)

    def rejudge(self, tree: Tree, paths: Collection[str]) -> None:
        """Index files again although they are unchanged, as after an approval."""
        with self.lock.hold():
            self._indexer(tree).update(paths, {}, force=True)

    def commit(self, plan: Plan) -> None:
        """Carry out a plan. The caller holds the lock, and refreshed under it."""
        trees = list(plan.trees.values())
        if plan.changes:
            rulebook.copy_to_journal(self.home.root, plan.changes)
            transaction.commit(self.journal, plan.changes)
        if intents := list(plan.changes.intents.values()):
            # The write is durable now. If the disk refuses the rest, the next refresh finishes it.
            with suppress(OSError, sqlite3.Error):
                transaction.finish(self.journal, intents, lambda done: self._reindex(trees, done, own=True))
        for tree, paths in plan.approved.items():
            self.rejudge(tree, [p for p in paths if (str(tree.root), p) not in plan.changes.intents])

    def problems(self, trees: Sequence[Tree]) -> list[Problem]:
        select = "SELECT path, line, cause, remedy FROM problems WHERE tree = ? ORDER BY path"
        return ([self.fault] if self.fault else []) + [
            Problem(str(tree.root / path), *rest)
            for number, tree in self.numbered(trees).items()
            for path, *rest in self.catalog.db.execute(select, (number,))
        ]

    def copies(self, entry: Entry) -> list[str]:
        """The other files in a record's tree that repeat its id."""
        place = (self.catalog.tree_number(entry.tree), entry.record.id)
        return [
            path for (path,) in self.catalog.db.execute("SELECT path FROM problems WHERE tree = ? AND id = ?", place)
        ]

    def discard_index(self) -> None:
        """Start again from an empty index, which the next refresh fills."""
        self.catalog.db.close()
        if self.read_only:
            self._use(database.connect(":memory:"))
            return
        with self.lock.hold():
            if _inode(self._index_file) == self._index_inode:  # unless another process got here first
                for name in {path.name.partition(".")[0] for path in self.index_path.parent.glob("index-*")}:
                    database.delete(self.index_path.with_name(f"{name}.db"))
            self._open_index()

    def repair(self, error: Exception) -> bool:
        """Do what can be done about an error, and say whether it is worth trying again."""
        if isinstance(error, sqlite3.Error) and database.is_damage(error):
            if self.check_journal():
                self.discard_index()
        elif database.is_unwritable(error) and not self.read_only:
            self._reopen(read_only=True)  # go on answering, from a copy in memory
        else:
            return False
        return True

    def check_journal(self) -> bool:
        """Look for damage that opening didn't meet, and say whether all is well. If not, only reading goes on."""
        if self.journal.is_sound():
            return True
        self.catalog.db.close()
        self.journal.db.close()
        self.journal = self._salvaged_journal()
        self._open_index()
        return False

    def set_journal_aside(self, name: str) -> None:
        """Keep a damaged journal under another name, and start an empty one."""
        with self.lock.hold():
            for side in database.SIDE_FILES:
                with suppress(FileNotFoundError):
                    os.rename(f"{self._journal_path}{side}", self._journal_path.with_name(name + side))
        self._reopen(read_only=False)

    def _index_was_replaced(self) -> bool:
        """Whether another process deleted the index, or emptied it where it could not be deleted."""
        return _inode(self._index_file) != self._index_inode or _edition(self.catalog.db) != self._index_edition

    def _reopen(self, *, read_only: bool) -> None:
        self.catalog.db.close()
        self.journal.db.close()
        self.read_only = read_only
        self.journal = self._open_journal()
        self._open_index()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        if self.read_only and _prepare(self.home.root):  # the disk has room again
            self._reopen(read_only=False)
        if self.fault:
            raise StoreError("journal_damaged", f"{self.fault.path}: {self.fault.cause}", self.fault.remedy)
        if self.read_only:
            raise StoreError(
                "read_only",
                f"{self.home.root} can't be written; nothing was saved.",
                "Free some space, or check its permissions.",
            )
        with self.lock.hold():
            yield

    def _locked(self, patience: float = PATIENCE_SECONDS) -> AbstractContextManager[None]:
        """The lock, unless all that we change is a copy in memory."""
        return nullcontext() if self.read_only else self.lock.hold(patience)

    def _watcher(self, number: int, tree: Tree) -> Watcher:
        if tree not in self._watchers:
            from holdtrue.core.index.hand_edits import Watcher

            self._watchers[tree] = Watcher(self.index_path, number, tree)
        return self._watchers[tree]

    def _indexer(self, tree: Tree) -> Indexer:
        from holdtrue.core.index.indexer import Indexer

        return Indexer(self.catalog.db, self._journal_for(tree), self.home, self.catalog.tree_number(tree), tree)

    def _journal_for(self, tree: Tree) -> Journal:
        return self.journal

    def _reindex(self, trees: Sequence[Tree], intents: Sequence[Intent], *, own: bool = False) -> None:
        for tree in trees:
            paths = {i.path for i in intents if i.root == str(tree.root) and reader_for(i.path, tree)}
            # Our own write changes its folder's stamp. Noting the new one saves listing the folder again.
            folders = (
                {os.path.dirname(path) for path in paths - {line_format.paths_in(tree)[0]} if "/" in path}
                if own
                else set()
            )
            for path in (*paths, *folders):
                hand_edits.settle(os.path.join(tree.root, path))
            stamps = {folder: hand_edits.stamp(os.path.join(tree.root, folder)) for folder in folders}
            if own:
                self.backlog.do(partial(self._index_written, self._index_edition, tree, paths, stamps))
            else:
                self._indexer(tree).update(paths, stamps, force=True)

    def _index_written(self, edition: int, tree: Tree, paths: Collection[str], stamps: dict[str, str]) -> None:
        """The stamps are true only of the index that was written to, which has the folders' other files."""
        with self._locked(_READER_PATIENCE):
            if edition == self._index_edition and not self._index_was_replaced():
                self._indexer(tree).update(paths, stamps, force=True)

    def _open_journal(self) -> Journal:
        """Without a journal that can be written, recall goes on from a copy in memory of what can be read."""
        path, was_damaged, self.fault = self._journal_path, self.fault, None
        try:
            journal = self._ready(database.snapshot(path) if self.read_only else database.connect(path))
            if not was_damaged or journal.is_sound():
                return journal
            journal.db.close()
        except sqlite3.Error as error:
            if not database.is_damage(error):
                self.read_only = True
                return self._ready(database.snapshot(path))
        return self._salvaged_journal()

    def _salvaged_journal(self) -> Journal:
        cause = "The journal is damaged, so nothing can be saved. The memories are whole."
        remedy = "Run `holdtrue backup --restore ARCHIVE`, or move it away and go on without history and approvals."
        self.read_only, self.fault = True, Problem(str(self._journal_path), 1, cause, remedy)
        journal = self._ready(database.connect(":memory:"))
        with suppress(sqlite3.Error), closing(database.connect(self._journal_path, "mode=ro")) as damaged:
            journal.salvage(damaged)
        return journal

    def _ready(self, db: sqlite3.Connection) -> Journal:
        journal = Journal(db)
        if not journal.exists():
            with self._locked():
                journal.create()
        return journal

    def _open_index(self) -> None:
        self._index_file = str(path := self.index_path)
        if self.read_only:
            self._use(database.snapshot(path))
            return
        path.parent.mkdir(exist_ok=True)
        self.catalog = Catalog(database.connect(path))
        self._index_inode = _inode(self._index_file)
        try:
            self._use(self.catalog.db)
        except sqlite3.Error as error:
            if not self.repair(error):
                raise

    def _use(self, db: sqlite3.Connection) -> None:
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -8000")
        if not _edition(db):
            with self._locked():
                if not _edition(db):
                    database.choose_log(db)
                    edition = int.from_bytes(os.urandom(3)) + 1
                    db.executescript(f"BEGIN IMMEDIATE; {_schema()} PRAGMA user_version = {edition}; COMMIT;")
        self.catalog = Catalog(db)
        self._index_edition = _edition(db)


def _edition(db: sqlite3.Connection) -> int:
    """A number that is drawn anew each time that the index starts from nothing; 0 while it has no tables."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _schema() -> str:
    return (
        catalog.SCHEMA
        + hand_edits.SCHEMA
        + instruction_stamps.SCHEMA
        + postings.SCHEMA
        + "".join(p.SCHEMA for p in PARTS)
    )


def _inode(path: str) -> int:
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0


def _prepare(home: Path) -> bool:
    """Make the home on first use, and say whether it can be written."""
    try:
        if not (home / FORMAT_FILE).exists():
            home.mkdir(0o700, parents=True, exist_ok=True)
            with suppress(PermissionError):
                home.chmod(0o700)
            files.replace(home / FORMAT_FILE, b"%d\n" % FORMAT)
        for folder in ("memories", "wiki", "raw", "state", "history", "cache"):
            (home / folder).mkdir(0o700, exist_ok=True)
    except OSError:
        if not home.is_dir():
            raise
        return False
    return all(os.access(home / folder, os.W_OK) for folder in ("state", "history", "cache"))
