"""In a server with a large store, a thread that notices the in-place edits which a survey would miss."""

import atexit
import os
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

from holdtrue.core.index import survey
from holdtrue.core.store import database
from holdtrue.core.store.kinds import READERS, reader_for
from holdtrue.core.store.trees import Tree

_STEP_MS = 250
_PAGE = 200  # files checked between pauses, which leave the interpreter to the requests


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
                self._suspects.update([path for path in paths if reader_for(path) and survey.is_unicode(path)])
                if count == 0:
                    self._check_every_file()

    def _check_every_file(self) -> None:
        """Once, for what was edited before the watch began."""
        with closing(database.connect(self._index, "mode=ro")) as db:
            last = db.execute("SELECT max(number) FROM files").fetchone()[0] or 0
            for start in range(0, last + 1, _PAGE):
                self._suspects.update(survey.edited_among(db, self._number, self._tree, start, _PAGE))
                if self._stop.wait(0.01):
                    return
