"""What was taken away for good: members, credentials and purged texts, by id.

The database has the list, and each server's home a copy. So after a restore, the home knows what must go again.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from holdtrue.workspace.storage.database import Database

Kind = Literal["member", "credential", "notes", "memory"]
FOLDER = "revoked"  # in the home


def note(database: Database, kind: Kind, ids: Iterable[str]) -> None:
    for id in ids:
        database.run("INSERT INTO holdtrue_revoked VALUES (?, ?) ON CONFLICT DO NOTHING", kind, id)


def forgotten(database: Database, copy: Path) -> set[tuple[str, str]]:
    """Bring the copy up to date, and give the kind and id of whatever it has and the database lacks."""
    listed, copied = {(kind, id) for kind, id in database.run("SELECT kind, id FROM holdtrue_revoked")}, set()
    with suppress(FileNotFoundError):
        copied = {
            (kind, id) for kind, _, id in (line.partition(" ") for line in copy.read_text("utf-8").split("\n")) if id
        }
    if news := listed - copied:
        copy.parent.mkdir(0o700, exist_ok=True)
        with copy.open("a", encoding="utf-8") as file:
            file.write("".join(f"\n{kind} {id}" for kind, id in sorted(news)))
    return copied - listed
