"""Databases in `cache/` beside the index. Each can be made again from its sources, so a damaged one is dropped."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from holdtrue.core.store import database


@contextmanager
def opened(path: Path, schema: str, *, scratch: bool = False) -> Iterator[sqlite3.Connection]:
    """The database, made if need be. With `scratch`, a copy whose changes are thrown away."""
    try:
        if not scratch:
            path.parent.mkdir(0o700, exist_ok=True)
        with closing(database.snapshot(path) if scratch else database.connect(path)) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("PRAGMA secure_delete = ON")
            db.executescript(schema)
            yield db
    except sqlite3.Error as error:
        if database.is_damage(error):  # the operation then runs again
            drop(path)
        raise


def drop(path: Path) -> None:
    database.delete(path)
    Path(f"{path}-journal").unlink(missing_ok=True)  # left by a process that was killed
