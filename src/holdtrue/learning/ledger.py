"""What `learn` has read, so that it reads each transcript once. It holds checksums, and none of the words."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from holdtrue import __version__
from holdtrue.learning.mining.conversation import Mined
from holdtrue.learning.mining.findings import Trace
from holdtrue.learning.past import Transcript
from holdtrue.store import caches

_SCHEMA = """
CREATE TABLE IF NOT EXISTS transcripts (path BLOB PRIMARY KEY, stamp TEXT, traces TEXT, asked_for TEXT);
CREATE TABLE IF NOT EXISTS finished (state TEXT PRIMARY KEY);
"""


def path_in(home: Path) -> Path:
    """Named for the release, since another may find other things."""
    return home / "cache" / f"learned-{__version__}.db"


@contextmanager
def opened(home: Path, *, scratch: bool) -> Iterator["Ledger"]:
    with caches.opened(path_in(home), _SCHEMA, scratch=scratch) as db:
        yield Ledger(db)


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def stamps(self) -> dict[str, str]:
        """Each transcript's path, and the state in which it was read."""
        return {os.fsdecode(path): stamp for path, stamp in self._db.execute("SELECT path, stamp FROM transcripts")}

    def note(self, transcript: Transcript, mined: Mined) -> None:
        traces = json.dumps([asdict(finding.trace) for finding in mined.findings], default=sorted)
        values = (os.fsencode(transcript.path), transcript.stamp, traces, json.dumps(sorted(mined.asked_for)))
        self._db.execute("REPLACE INTO transcripts VALUES (?, ?, ?, ?)", values)

    def traces(self, transcript: Transcript) -> list[Trace]:
        return [
            Trace(**data | {name: frozenset(value) for name, value in data.items() if isinstance(value, list)})
            for data in json.loads(self._column("traces", transcript))
        ]

    def asked_for(self, transcript: Transcript) -> frozenset[int]:
        return frozenset(json.loads(self._column("asked_for", transcript)))

    def is_finished(self, state: str) -> bool:
        """Whether a run ended in this state, in which another has nothing to add."""
        return self._db.execute("SELECT 1 FROM finished WHERE state = ?", (state,)).fetchone() is not None

    def finish(self, state: str) -> None:
        self._db.execute("REPLACE INTO finished VALUES (?)", (state,))

    def _column(self, name: str, transcript: Transcript) -> str:
        query = f"SELECT {name} FROM transcripts WHERE path = ?"
        row = self._db.execute(query, (os.fsencode(transcript.path),)).fetchone()
        return str(row[0]) if row else "[]"
