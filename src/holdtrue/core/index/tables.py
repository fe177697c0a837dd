"""The parts of the index. Each is a module with tables of its own, kept in step with the records."""

import sqlite3
from collections.abc import Sequence
from typing import Protocol

from holdtrue.core.index import disputes, graph, highlights, hints, vectors
from holdtrue.model.records import Record


class Part(Protocol):
    SCHEMA: str

    def add(self, db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
        """Take in new rows. Quarantined records are never offered, so they sway nothing."""

    def remove(self, db: sqlite3.Connection, rows: Sequence[int]) -> None:
        """Forget rows, some of which may never have been offered. Row numbers are not reused."""


PARTS: tuple[Part, ...] = (vectors, graph, hints, highlights, disputes)
