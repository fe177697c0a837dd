"""A process's cache of the workspace: the trees as files, and the usual index over them, following the ledger.

Since it looks like a laptop's store, one ranking and one set of gates serve both. None of it is ever synced to the
disk: it is checked when the process starts, and built again whenever it is in doubt.
"""

import logging
import os
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from holdtrue.core.index import hand_edits
from holdtrue.core.index.library import Library
from holdtrue.core.index.view import EVERYONE, Audience
from holdtrue.core.store import database
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.lock import BusyError, Lock
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import digest
from holdtrue.workspace.storage import mirror
from holdtrue.workspace.storage.ledger import Commit, Committed, Ledger, LedgerEntry
from holdtrue.workspace.storage.mirror import Mirror

TEAM_KEY = "team:workspace"
_log = logging.getLogger(__name__)


class LocalCopy(Library):
    journal: Mirror

    def __init__(self, folder: Path, ledger: Ledger) -> None:
        """Each process takes the first subfolder of `folder` that no other is using."""
        self.ledger = ledger
        self._held = ExitStack()
        root = self._take_subfolder(folder)
        self.team = Tree("team", root / "team", TEAM_KEY)
        self._followed = Commit()
        self._is_current = False  # as of this turn's question to the database
        self._in_turn = False
        self.rulebooks: dict[str, tuple[str, ...]] = {}
        """The members whose home has the present rules, with the projects that they were chosen for."""
        super().__init__(root)

    @property
    def index_path(self) -> Path:
        usual = super().index_path
        return usual.with_stem(f"{usual.stem}-{digest(mirror.SCHEMA)[:8]}")

    @property
    def position(self) -> int:
        return self._followed.position

    def tree_of(self, owner: str) -> Tree:
        return self.team if owner == EVERYONE else Tree("private", self.home.root / "members" / owner, owner=owner)

    def close(self) -> None:
        with self.mutex:
            super().close()
            self._held.close()

    def start(self) -> None:
        """Catch up, then make sure that the files are those that were indexed, as they may not be after a power cut."""
        with self.turn():
            db = self.catalog.db
            for number, root in db.execute("SELECT number, root FROM trees").fetchall():
                if hand_edits.survey(db, number, Tree("private", Path(root)), whole=True).paths:
                    self.discard_index()
                    break
            self.catch_up()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Have the cache alone, holding every write that was acknowledged before now."""
        with self.mutex:
            if self._in_turn:
                yield
                return
            self._in_turn = True
            try:
                self.catch_up()
                yield
            finally:
                self._in_turn = False

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self.ledger.database.exclusive():
            self.catch_up()
            with self.lock.hold():  # by this, an operation knows that it is inside a write
                yield

    def refresh(self, trees: Sequence[Tree], *, whole: bool = False) -> None:
        """Nobody edits a cache by hand, so only a write that could not be copied here leaves anything to do."""
        if not self._is_current:
            self.catch_up()

    def commit(self, plan: Plan) -> None:
        raise HoldtrueError("operator_only", "That would change the server's own store.", "Ask its operator.")

    def recheck_paths(self, tree: Tree, paths: Collection[str]) -> bool:
        return False

    def catch_up(self) -> None:
        self._is_current = False
        try:
            if self._index_was_replaced():  # the cache was deleted, and perhaps its lock
                self._held.close()
                self._hold(self.home.root)
                self.discard_index()
            self._follow()
        except sqlite3.Error as error:
            if not self.repair(error):
                raise
            self._follow()
        self._is_current = True

    def append(self, member: str, entries: Sequence[LedgerEntry]) -> None:
        """Commit entries to the ledger. The caller holds `exclusive`."""
        committed = self.ledger.append(self._followed, member, entries)
        self._is_current = False
        # The write is durable now. If our own disk refuses its copy, the next turn tries again.
        with suppress(OSError, sqlite3.Error):
            if not _erases(committed):
                self._copy([committed])
                self._is_current = True

    def discard_index(self) -> None:
        """Start again from nothing, since the index also says how far the files have followed the ledger."""
        self.catalog.db.close()
        shutil.rmtree(self.index_path.parent, ignore_errors=True)
        for name in ("state", "cache"):
            (self.home.root / name).mkdir(0o700, parents=True, exist_ok=True)
        self._open_index()

    def repair(self, error: Exception) -> bool:
        if is_damaged := isinstance(error, sqlite3.Error) and database.is_damage(error):
            self.discard_index()
        return is_damaged

    def _use(self, db: sqlite3.Connection) -> None:
        super()._use(db)
        db.executescript(mirror.SCHEMA)
        self.journal = Mirror(db, Audience())
        self._followed = self.journal.followed()
        self._is_current = False
        self.rulebooks.clear()
        self.catalog.tree_number(self.team)

    def _open_journal(self) -> Mirror:
        """A stand-in until the index is open, whose file the mirror shares."""
        return Mirror(database.connect(":memory:"), Audience())

    def _journal_for(self, tree: Tree) -> Mirror:
        return Mirror(self.catalog.db, Audience(tree.owner))

    def _take_subfolder(self, folder: Path) -> Path:
        for number in count(1):
            with suppress(BusyError):
                self._hold(folder / str(number))
                break
        return folder / str(number)

    def _hold(self, subfolder: Path) -> None:
        subfolder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._held.enter_context(Lock(subfolder.with_suffix(".lock")).hold(0))

    def delete_idle_siblings(self) -> None:
        """Delete the caches that no process is using. Those in use follow the ledger, erasures included."""
        for lock in self.home.root.parent.glob("*.lock"):
            with suppress(BusyError), Lock(lock).hold(0):
                shutil.rmtree(lock.with_suffix(""), ignore_errors=True)

    def _follow(self) -> None:
        known = self._followed
        head = self.ledger.head_after(known)
        if head == known and known.position:
            return
        if head is None or (known.position and self.ledger.last_erasure() > known.last_number):
            _log.warning("The database was restored, or something was erased from it. Building the cache anew.")
            self.discard_index()
        if not self.position:
            self._delete_trees()
        self._copy(self.ledger.pages_after(self._followed.last_number))

    def _delete_trees(self) -> None:
        """A member's usage ledger is this machine's own, and stays."""
        folders = [path for path in self.home.root.glob("members/*/*") if path.name != "state"]
        for path in (self.team.root, *folders):
            if path.is_dir():
                shutil.rmtree(path)

    def _copy(self, pages: Iterable[list[Committed]]) -> None:
        """A crash on the way does no harm: the position is noted last, and copying again gives the same."""
        last = self._followed
        for page in pages:
            self.journal.take_in(page)
            paths = defaultdict(list)
            for _, entry, last in page:
                if entry.kind == "file":
                    _write(self.tree_of(entry.owner).root / entry.key, entry.value, last.at)
                    paths[entry.owner].append(entry.key)
                elif mirror.changes_rules(entry):
                    self.rulebooks.clear()
            for owner, changed in paths.items():
                tree = self.tree_of(owner)
                self._indexer(tree).update([path for path in changed if reader_for(path, tree)], {}, force=True)
        if last != self._followed:
            self.journal.note_followed(last)
            self._followed = last


def _erases(committed: Iterable[Committed]) -> bool:
    return any(entry.kind == "erased" for _, entry, _ in committed)


def _write(path: Path, data: bytes | None, at: int) -> None:
    if data is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    # Lines and raw files are dated by this, so every process must agree. The index distrusts a time too close to now.
    os.utime(path, (at - 1, at - 1))
