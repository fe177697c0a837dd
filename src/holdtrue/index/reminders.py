"""What might be worth a reminder: records about a path, and constraints by the words of their subject.

Hooks read these tables directly, to learn at little cost that there is nothing to show. So this module
imports little, and what it finds are candidates: `View` still decides which of them count.
"""

from __future__ import annotations

import json
import os
import re
import sqlite3

from holdtrue.guard.globs import Glob, has_wildcard, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence

    from holdtrue.model.records import Record

SCHEMA = """
-- reminders, version 2
CREATE TABLE path_hints (key TEXT, row INT, id TEXT, project TEXT, glob TEXT, origin TEXT);
CREATE INDEX path_hints_by_key ON path_hints (key);
CREATE INDEX path_hints_by_row ON path_hints (row);
CREATE TABLE constraints (term TEXT, row INT, subject TEXT, id TEXT, project TEXT,
    PRIMARY KEY (term, row, subject)) WITHOUT ROWID;
CREATE INDEX constraints_by_row ON constraints (row);
"""
_ANCHOR = r"(.+?):\d+ [^@]*(?:@(\w+))?.*"  # path:line symbol @root-commit
_ROWS_PER_TERM = 100  # the newest; an older constraint is still found by its rarer words


def add(db: sqlite3.Connection, records: Sequence[tuple[int, Record]]) -> None:
    from holdtrue.index.constraints import subjects
    from holdtrue.store.projects import project_key

    hints, constraints = [], []
    for row, record in records:
        if not record.archived:
            project = project_key(record.project) if record.project else ""
            hints += [(key, row, record.id, project, glob, origin) for key, glob, origin in _paths(record)]
            for subject in subjects(record):
                constraints += [(term, row, " ".join(subject), record.id, project) for term in subject]
    db.executemany("INSERT INTO path_hints VALUES (?, ?, ?, ?, ?, ?)", hints)
    db.executemany("INSERT OR IGNORE INTO constraints VALUES (?, ?, ?, ?, ?)", constraints)


def remove(db: sqlite3.Connection, rows: Sequence[int]) -> None:
    for table in ("path_hints", "constraints"):
        db.executemany(f"DELETE FROM {table} WHERE row = ?", [(row,) for row in rows])


def open_newest(home: str) -> sqlite3.Connection:
    """The index, for reading only. Raises OSError or sqlite3.Error if there is none."""
    with os.scandir(os.path.join(home, "cache")) as entries:
        found = [(e.stat().st_mtime, e.path) for e in entries if e.name.startswith("index-") and e.name.endswith(".db")]
    if not found:
        raise FileNotFoundError(home)
    path = max(found)[1].replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    return sqlite3.connect(f"file:{path}?mode=ro", uri=True, timeout=1)


def about(db: sqlite3.Connection, root: str, path: str, keys: Collection[str]) -> list[str]:
    """The ids of the memories anchored to a file, and of the `governs` edges that cover it, newest first."""
    parts = names(path)[len(names(root)) :]
    relative = "/".join(parts)
    wanted = ["", *parts, *("/".join(parts[: count + 1]) for count in range(len(parts)))]
    select = "SELECT key, id, project, glob, origin FROM path_hints WHERE key IN (SELECT value FROM json_each(?))"
    found = []
    for key, id, project, glob, origin in db.execute(f"{select} ORDER BY row DESC", (json.dumps(wanted),)):
        # A user's memory applies everywhere, but its anchors point into one repository.
        ours = project in keys if project else not origin or any(k[:7] == origin[:7] for k in keys)
        if ours and (Glob(glob, root).covers(path) if glob else key == relative):
            found.append(id)
    return list(dict.fromkeys(found))


def constraining(db: sqlite3.Connection, prompt: str, keys: Collection[str]) -> list[str]:
    """The ids of the constraints that a prompt strongly matches, best first."""
    if not db.execute("SELECT 1 FROM constraints LIMIT 1").fetchone():
        return []
    from holdtrue.index.constraints import passages, strength

    select = "SELECT id, subject FROM constraints WHERE term = ? AND project IN (SELECT value FROM json_each(?)) "
    select += f"ORDER BY row DESC LIMIT {_ROWS_PER_TERM}"
    projects = json.dumps(["", *keys])
    candidates: dict[str, list[tuple[str, str]]] = {}
    best: dict[str, float] = {}
    for passage in passages(prompt):
        for term in passage.difference(candidates):
            candidates[term] = db.execute(select, (term, projects)).fetchall()
        for id, subject in {pair for term in passage for pair in candidates[term]}:
            if score := strength(subject.split(), passage):
                best[id] = max(score, best.get(id, 0))
    return sorted(best, key=lambda id: (-best[id], id))


def _paths(record: Record) -> Iterator[tuple[str, str, str]]:
    """A key to find it by; the glob, unless the key is the very path; and an anchor's root commit."""
    if record.kind == "edge" and record.type == "governs" and not record.supersedes:
        glob = record.links[1]
        parts = [] if glob.startswith(("/", "~")) else names(glob)
        fixed = next((at for at, name in enumerate(parts) if has_wildcard(name) or "{" in name), len(parts))
        yield "/".join(parts[:fixed]), glob, ""
    for anchor in record.anchors:
        if match := re.fullmatch(_ANCHOR, anchor):
            yield "/".join(names(match[1])), "", match[2] or ""
