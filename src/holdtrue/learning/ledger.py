"""What `learn` has read, so that it reads each transcript once. It holds checksums, and none of the words."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from holdtrue import __version__
from holdtrue.core.store import caches
from holdtrue.learning.mining.findings import Finding, Trace
from holdtrue.learning.past import Transcript

_SCHEMA = """
CREATE TABLE IF NOT EXISTS transcripts (path BLOB PRIMARY KEY, stamp TEXT, traces TEXT);
CREATE TABLE IF NOT EXISTS finished (state TEXT PRIMARY KEY);
"""


def path_in(home: Path) -> Path:
    """Named for the release, since another may find other things."""
    return home / "cache" / f"proposed-{__version__}.db"


@contextmanager
def opened(home: Path, *, scratch: bool) -> Iterator["ReadSoFar"]:
    with caches.opened(path_in(home), _SCHEMA, scratch=scratch) as db:
        yield ReadSoFar(db)


class ReadSoFar:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def stamps(self) -> dict[str, str]:
        """Each transcript's path, and the state in which it was read."""
        return {os.fsdecode(path): stamp for path, stamp in self._db.execute("SELECT path, stamp FROM transcripts")}

    def note(self, transcript: Transcript, findings: Iterable[Finding]) -> None:
        traces = json.dumps([asdict(finding.trace) for finding in findings])
        values = (os.fsencode(transcript.path), transcript.stamp, traces)
        self._db.execute("REPLACE INTO transcripts VALUES (?, ?, ?)", values)

    def traces(self, transcript: Transcript) -> list[Trace]:
        rows = self._db.execute("SELECT traces FROM transcripts WHERE path = ?", (os.fsencode(transcript.path),))
        return [Trace(**data) for (traces,) in rows for data in json.loads(traces)]

    def is_finished(self, state: str) -> bool:
        """Whether a run ended in this state, in which another has nothing to add."""
        return self._db.execute("SELECT 1 FROM finished WHERE state = ?", (state,)).fetchone() is not None

    def finish(self, state: str) -> None:
        self._db.execute("REPLACE INTO finished VALUES (?)", (state,))
