"""Keeping the index in step with a checkout's instruction files. Git is asked only when there may be a new one."""

from __future__ import annotations

import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from holdtrue.core.index.hand_edits import UNSETTLED, stamp
from holdtrue.core.store import database
from holdtrue.core.store.trees import Tree

if TYPE_CHECKING:
    from holdtrue.core.index.indexer import Indexer

SCHEMA = "CREATE TABLE instruction_files (tree INT, path TEXT, stamp TEXT, is_read INT, PRIMARY KEY (tree, path));"


class FilesNow(NamedTuple):
    files: list[Path]
    signs: dict[str, str]  # the stamps of what shows that there may be a new file
    files_differ: bool


def look(db: sqlite3.Connection, number: int, checkout: Tree) -> FilesNow | None:
    """None while all is as the index saw it."""
    seen = db.execute("SELECT path, stamp, is_read FROM instruction_files WHERE tree = ?", (number,)).fetchall()
    changed = [is_read for path, was, is_read in seen if was == UNSETTLED or stamp(path) != was]
    if seen and not changed:
        return None
    from holdtrue.core.store.instructions.finding import files_of, signs_of_new_files

    signs = {str(path): stamp(str(path)) for path in signs_of_new_files(checkout.root)}
    files, read = files_of(checkout.root), {path for path, _, is_read in seen if is_read}
    return FilesNow(files, signs, any(changed) or not read.issuperset(str(file.resolve()) for file in files))


def take_in(db: sqlite3.Connection, number: int, checkout: Tree, looked: FilesNow, indexer: Indexer) -> None:
    rows = [(number, *sign, False) for sign in looked.signs.items()]
    with database.transaction(db):
        if looked.files_differ:
            from holdtrue.core.store.instructions import parts

            before = {file.resolve(): stamp(str(file)) for file in looked.files}  # an edit meanwhile must show
            records, files = parts.read(checkout, looked.files)
            indexer.replace_all(records)
            db.execute("DELETE FROM instruction_files WHERE tree = ?", (number,))
            rows += [(number, str(file), before.get(file) or stamp(str(file)), True) for file in files]
        db.executemany("INSERT OR REPLACE INTO instruction_files VALUES (?, ?, ?, ?)", rows)
