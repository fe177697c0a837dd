"""The rules in force on this machine: what the user approved, whatever the files say since.

A broken, edited or deleted file therefore switches nothing off. The book is one small JSON file,
with an `entry` for each record's id, which the tool-call hook reads directly.
"""

import json
from pathlib import Path
from typing import Any

from holdtrue.guard.rules import BOOK, read_book
from holdtrue.model.records import Record
from holdtrue.model.text import one_line, shorten
from holdtrue.store.projects import project_key

PATH = f"state/{BOOK}"
_REASON_CHARS = 300


def entry(record: Record) -> dict[str, Any]:
    """`project` is the key of the project that the rules hold in, or "" for everywhere."""
    return {
        "title": record.name,
        "project": project_key(record.project),
        "rules": list(record.enforce),
        "reason": shorten(one_line(record.text), _REASON_CHARS),
        "expires_at": record.expires_at[:10],
        **({"subject": record.links[0]} if record.kind == "edge" else {}),
    }


def carriers(book: dict[str, Any], id: str) -> list[str]:
    """The entries that hold a memory's rules: its own, and those of the edges that start from it."""
    return [key for key, entry in book.items() if id in (key, entry.get("subject"))]


def load(home: Path) -> dict[str, Any]:
    return read_book(str(home))


def dump(book: dict[str, Any]) -> bytes:
    return json.dumps(book, indent=1, ensure_ascii=False).encode()
