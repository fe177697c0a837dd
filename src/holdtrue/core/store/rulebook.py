"""The rules in force on this machine: what the user approved, whatever the files say since.

A broken, edited or deleted file therefore switches nothing off. The book is one small JSON file,
with an `entry` for each record's id, which the tool-call hook reads directly. The journal has a copy.
"""

import json
from pathlib import Path
from typing import Any

from holdtrue.core.store import files
from holdtrue.core.store.journal import Bucket, Changes, Journal, never
from holdtrue.core.store.projects import Project, project_key
from holdtrue.guard.rules import BOOK, projects_of, read_book
from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.records import Record
from holdtrue.model.text import one_line, shorten

PATH = f"state/{BOOK}"
_REASON_CHARS = 300
COPY: Bucket[dict[str, Any]] = Bucket("rulebook", erase_if=never)  # a purge changes the book, and so its copy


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


def is_another_projects(book: dict[str, Any], id: str, project: Project | None) -> bool:
    """Whether an id's rules hold only in other projects, as when two copies of a template have its memories."""
    keys = projects_of(book[id]) if id in book else set()
    return bool(project and keys and not any(project.sees(f"@{key}") for key in keys))


def is_shared_with_copies(book: dict[str, Any], record: Record) -> bool:
    held = book.get(record.id, {})
    return bool(held.get("copies")) and project_key(record.project) in projects_of(held)


def add_copy(book: dict[str, Any], record: Record) -> None:
    _require_same_rules(book[record.id], record)
    book[record.id].setdefault("copies", []).append(project_key(record.project))


def change_in_one_copy(book: dict[str, Any], record: Record) -> None:
    """One copy may release the rules that it shares with others, but not change them."""
    held = book[record.id]
    if record.enforce and not record.archived:
        _require_same_rules(held, record)
    else:
        held["project"], *held["copies"] = sorted(projects_of(held) - {project_key(record.project)})


def _require_same_rules(held: dict[str, Any], record: Record) -> None:
    if set(held["rules"]) != set(record.enforce):
        raise HoldtrueError(
            "repeated_id",
            f"Another project has a memory with the id {record.id} and other rules, which this would replace.",
            "Give this project's file another `id`, or save the rules in a new memory.",
        )


def load(home: Path) -> dict[str, Any]:
    return read_book(str(home))


def copy_to_journal(home: Path, changes: Changes) -> None:
    """Have a change to the book committed together with its copy."""
    if intent := changes.intents.get((str(home), PATH)):
        COPY.change(changes, PATH, json.loads(intent.data or b"{}"))


def needs_mending(home: Path, journal: Journal) -> bool:
    return _intact(home) is None or COPY.get(journal, PATH) is None


def mend(home: Path, journal: Journal) -> None:
    """Put a missing or damaged book back from its copy, or make the copy. The caller holds the lock."""
    book, copy = _intact(home), COPY.get(journal, PATH)
    if book is None and (copy is not None or not (home / PATH).exists()):
        files.replace(home / PATH, dump(book := copy or {}))
    if copy is None and book is not None:
        COPY.change(changes := Changes(), PATH, book)
        journal.commit(changes)


def _intact(home: Path) -> dict[str, Any] | None:
    try:
        return load(home) if (home / PATH).exists() else None
    except StoreError:
        return None


def dump(book: dict[str, Any]) -> bytes:
    return json.dumps(book, indent=1, ensure_ascii=False).encode()
