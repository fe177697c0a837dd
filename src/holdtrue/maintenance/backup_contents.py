"""What a backup holds, and under which names: the home as it is laid out, and projects' trees by their keys."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from holdtrue.core.store import carried, database, settings
from holdtrue.core.store.journal import Journal
from holdtrue.core.store.trees import TEAMS_FOLDER, Tree, team_trees

FOLDER = "backups"
JOURNAL = "history/journal.db"
PROJECTS = "projects"
_STATE = "state"
_OF_A_TREE = (*carried.FILES, *carried.FOLDERS, settings.FILE)


def home_files(home: Path) -> Iterator[tuple[str, bool]]:
    """The files of the home and of its teams, and whether each can be copied. Caches, models and locks stay out."""
    teams = (f"{TEAMS_FOLDER}/{team.root.name}/{place}" for team in team_trees(home) for place in _OF_A_TREE)
    found = carried.walk(home, (*_OF_A_TREE, _STATE, *teams))
    return ((path, copyable and belongs(path)) for path, copyable in found if not _is_lock(path))


def project_files(tree: Tree) -> Iterator[tuple[str, bool]]:
    return ((path, copyable and _of_a_tree(path)) for path, copyable in carried.walk(tree.root, _OF_A_TREE))


def belongs(name: str) -> bool:
    """Whether a backup could have a file of this name."""
    folder, _, rest = name.partition("/")
    if folder in (TEAMS_FOLDER, PROJECTS):
        return _of_a_tree(rest.partition("/")[2])
    return name == JOURNAL or _of_a_tree(name) or (folder == _STATE and bool(rest) and not _is_lock(name))


def dump(journal: Journal) -> bytes:
    """The journal's rows as a database file of their own, without the free pages that may hold erased text."""
    copy = _copy(journal.db)
    try:
        return copy.db.serialize()
    finally:
        copy.db.close()


def load(data: bytes) -> Journal:
    """A journal in memory with the rows of a dump. Raises sqlite3.Error."""
    source = database.connect(":memory:")
    try:
        source.deserialize(data)
        return _copy(source)
    finally:
        source.close()


def _copy(source: sqlite3.Connection) -> Journal:
    """Rows only, into our own schema. Unfinished writes stay behind: they name files anywhere on a disk."""
    journal = Journal(database.connect(":memory:"))
    journal.create()
    tables = journal.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'intents'").fetchall()
    with database.transaction(journal.db):
        for (table,) in tables:
            columns = [name for (name,) in journal.db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
            rows = source.execute(f"SELECT {', '.join(columns)} FROM {table}")
            journal.db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    return journal


def _of_a_tree(path: str) -> bool:
    return path == settings.FILE or carried.is_carried(path)


def _is_lock(path: str) -> bool:
    return path.startswith(f"{_STATE}/") and path.endswith(("/lock", ".lock"))
