"""The purges that a person's devices tell each other of: a file in the home with one line for each.

A line has the id and a random word, and no text. The word tells apart two purges of one id.
"""

import re

from holdtrue.core.store.journal import Bucket, keyed_by_its_id
from holdtrue.model.records import new_id

FILE = "purged.txt"
PURGED_ELSEWHERE: Bucket[bool] = Bucket("sync_purged_elsewhere", erase_if=keyed_by_its_id)
"""The ids that another device or a workspace purged, until their history is erased here too."""


def entries(data: bytes | None) -> list[str]:
    return re.findall(r"(?m)^\w[\w.-]{0,63} \w+(?=\r?$)", (data or b"").decode(errors="replace"))


def with_purge(data: bytes | None, id: str) -> bytes:
    return union(data, f"{id} {new_id()}".encode())


def union(*lists: bytes | None) -> bytes:
    """Entries are only ever added."""
    return "".join(f"{entry}\n" for entry in sorted({entry for data in lists for entry in entries(data)})).encode()


def news(data: bytes | None, known: bytes | None) -> set[str]:
    """The ids of the purges in one list that are not in another."""
    return {entry.partition(" ")[0] for entry in set(entries(data)) - set(entries(known))}
