"""OpenCode keeps all its conversations in one SQLite file. `FILE/ID` stands for the path of one."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

_PARTS = """SELECT part.id, part.time_created, CAST(part.data AS BLOB), json_extract(message.data, '$.role'),
    json_extract(message.data, '$.summary') IS 1 FROM part JOIN message ON message.id = part.message_id
    WHERE part.session_id = ? AND json_valid(message.data) ORDER BY message.time_created, message.id, part.id"""
_STATUS = """SELECT total(length(part.data)), max(session.time_updated, ifnull(max(part.time_updated), 0))
    FROM session LEFT JOIN part ON part.session_id = session.id WHERE session.id = ? GROUP BY session.id"""


def conversations(file: Path) -> list[Path]:
    """None, if the file is not OpenCode's or can't be read."""
    try:
        with _opened(file) as db:
            db.execute(_STATUS, ("",))
            return [file / str(id) for (id,) in db.execute("SELECT id FROM session")]
    except OSError:
        return []


def status(path: Path) -> tuple[int, float]:
    """A conversation's size, and when it last changed. Raises OSError, as for a file."""
    with _opened(path.parent) as db:
        if not (found := db.execute(_STATUS, (path.name,)).fetchone()):
            raise FileNotFoundError(path)
    return int(found[0]), found[1] / 1000


def rows(path: Path) -> Iterator[dict[str, Any]]:
    """The session, and then the parts of its messages, each with its message's role."""
    with _opened(path.parent) as db:
        select = "SELECT directory, parent_id, permission FROM session WHERE id = ?"
        if not (found := db.execute(select, (path.name,)).fetchone()):
            raise FileNotFoundError(path)
        yield {"type": "session", "directory": found[0], "parentID": found[1], "permission": _parsed(found[2])}
        for id, at, data, role, is_summary in db.execute(_PARTS, (path.name,)):
            if isinstance(part := _parsed(data.decode(errors="replace")), dict):
                yield {**part, "id": id, "at": at, "role": role, "summary": is_summary}


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    if not file.is_file():
        raise FileNotFoundError(file)
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise OSError(0, f"OpenCode's database can't be read: {error}", str(file)) from error


def _parsed(text: str | None) -> object:
    try:
        return json.loads(text or "")
    except (ValueError, RecursionError):
        return None
