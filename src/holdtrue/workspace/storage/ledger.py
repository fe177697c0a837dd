"""The ledger: all that a workspace remembers, as entries in the order that they were committed.

A file or a bucket item has one entry, which moves to the end when it changes. So whoever has read up to some number
catches up by reading on, and a newcomer reads nothing that is out of date.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from holdtrue.core.index.view import EVERYONE
from holdtrue.workspace.storage import schema
from holdtrue.workspace.storage.database import Database

Kind = Literal["file", "state", "revision", "log", "erased"]
SEVERAL_PROJECTS = "*"  # the project of a file whose records belong to more than one
_PLACE_BITS = 24  # an entry's number is its commit's position, then its place in the commit
_PAGE = 2_000
REPLACED: tuple[Kind, ...] = ("file", "state")


class LedgerEntry(NamedTuple):
    owner: str  # the id of the only member who sees it, or EVERYONE
    project: str
    kind: Kind
    key: str  # a file's path, a bucket and key, or a record's id
    value: bytes | None  # None once a file or bucket item is deleted


class Commit(NamedTuple):
    position: int = 0
    stamp: str = ""  # random, so that a database restored from a backup never passes for the one that was read
    at: int = 0

    @property
    def last_number(self) -> int:
        return ((self.position + 1) << _PLACE_BITS) - 1


class Committed(NamedTuple):
    number: int
    entry: LedgerEntry
    commit: Commit

    @property
    def place(self) -> int:
        return self.number - (self.commit.position << _PLACE_BITS)


class Ledger:
    def __init__(self, database: Database) -> None:
        self.database = database

    @cached_property
    def secret(self) -> str:
        """What the workspace signs with. A backup has it too."""
        return str(self.database.run("SELECT secret FROM holdtrue_workspace")[0][0])

    def head_after(self, known: Commit) -> Commit | None:
        """The latest commit, or None if `known` is not among those that led to it."""
        rows = self.database.run(
            "SELECT w.format, c.position, c.stamp, c.at FROM holdtrue_workspace w LEFT JOIN holdtrue_commits c "
            "ON c.position IN (?, (SELECT max(position) FROM holdtrue_commits)) ORDER BY c.position",
            known.position,
        )
        schema.require_known(rows[0][0])
        commits = [Commit(), *(Commit(*row[1:]) for row in rows if row[1])]
        return commits[-1] if any(commit[:2] == known[:2] for commit in commits) else None

    def pages_after(self, number: int) -> Iterator[list[Committed]]:
        """Every entry after this one, up to the end of the latest commit."""
        while page := self._select("e.number > ?", number, limit=_PAGE):
            yield page
            if len(page) < _PAGE:
                return
            number = page[-1].number

    def team_files_after(self, number: int, most: int, most_bytes: int) -> list[Committed]:
        """The next files of the team's tree: at least one, if there is any."""
        page = self._select("e.number > ? AND e.kind = 'file' AND e.owner = ?", number, EVERYONE, limit=most)
        sizes_before = accumulate((len(entry.value or b"") for _, entry, _ in page), initial=0)
        return [committed for committed, size in zip(page, sizes_before, strict=False) if size < most_bytes]

    def owned_by(self, member: str) -> list[LedgerEntry]:
        return [each.entry for each in self._select("e.owner = ? AND e.value IS NOT NULL", member, limit=2**31)]

    def number_of(self, stamp: str, place: int) -> int | None:
        """The number of an entry, or None if no commit has that stamp."""
        rows = self.database.run("SELECT position FROM holdtrue_commits WHERE stamp = ?", stamp)
        return (rows[0][0] << _PLACE_BITS) + place if rows else None

    def stamp_of(self, number: int) -> str:
        rows = self.database.run("SELECT stamp FROM holdtrue_commits WHERE position = ?", number >> _PLACE_BITS)
        return str(rows[0][0]) if rows else ""

    def last_erasure(self) -> int:
        """The number of the latest entry that erased something, or 0."""
        return int(self.database.run("SELECT max(number + 0) FROM holdtrue_entries WHERE kind = 'erased'")[0][0] or 0)

    def erased(self) -> list[str]:
        """The ids of the team's records that were purged."""
        select = "SELECT key FROM holdtrue_entries WHERE kind = 'erased' AND owner = ?"
        return [id for (id,) in self.database.run(select, EVERYONE)]

    def is_erased(self, id: str) -> bool:
        select = "SELECT 1 FROM holdtrue_entries WHERE kind = 'erased' AND key = ? AND owner = ?"
        return id.isprintable() and bool(self.database.run(select, id, EVERYONE))

    def append(self, head: Commit, member: str, entries: Sequence[LedgerEntry]) -> list[Committed]:
        """Commit entries, under the write lock. Should the lock have been lost, the position is found taken."""
        commit = Commit(head.position + 1, secrets.token_hex(8), int(time.time()))
        numbered = list(enumerate(entries, commit.position << _PLACE_BITS))
        replaced = [(entry.kind, entry.key, entry.owner) for entry in entries if entry.kind in REPLACED]
        database = self.database
        with database.transaction():
            database.run("INSERT INTO holdtrue_commits VALUES (?, ?, ?, ?)", *commit, member)
            database.run_many("DELETE FROM holdtrue_entries WHERE kind = ? AND key = ? AND owner = ?", replaced)
            rows = [(number, *entry) for number, entry in numbered]
            database.run_many("INSERT INTO holdtrue_entries VALUES (?, ?, ?, ?, ?, ?)", rows)
            for entry in entries:
                if entry.kind == "erased":
                    self._erase(entry)
        return [Committed(number, entry, commit) for number, entry in numbered]

    def _erase(self, erased: LedgerEntry) -> None:
        """Drop a record's revisions or, without a key, all that a member owns. Whoever reads this entry starts anew.

        That is why the entries of deleted files can go too, and they must: a file is named after its title.
        """
        delete = "DELETE FROM holdtrue_entries WHERE"
        if erased.key:
            self.database.run(f"{delete} kind = 'revision' AND key = ? AND owner = ?", erased.key, erased.owner)
        else:
            self.database.run(f"{delete} owner = ? AND kind != 'erased'", erased.owner)
        self.database.run(f"{delete} value IS NULL AND kind != 'erased'")

    def _select(self, condition: str, *values: object, limit: int) -> list[Committed]:
        rows = self.database.run(
            "SELECT e.number, e.owner, e.project, e.kind, e.key, e.value, c.position, c.stamp, c.at "
            f"FROM holdtrue_entries e JOIN holdtrue_commits c ON c.position = e.number >> {_PLACE_BITS} "
            f"WHERE {condition} ORDER BY e.number LIMIT ?",
            *values,
            limit,
        )
        return [Committed(row[0], LedgerEntry(*row[1:6]), Commit(*row[6:])) for row in rows]
