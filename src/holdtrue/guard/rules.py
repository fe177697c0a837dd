"""Enforced rules, such as `deny command: git push --force`, and the book of those in force."""

from __future__ import annotations

import json
import time

from holdtrue.model.errors import HoldtrueError, StoreError, shown
from holdtrue.model.home import state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERDICTS = ("deny", "ask", "pause")  # the strictest first
SUBJECTS = ("command", "write", "read")
BOOK = "rules.json"
Book = dict[str, "Any"]  # the rules in force, by the id of the record that carries them


def parse_rule(text: str) -> tuple[str, str, str]:
    """The verdict, subject and pattern of a rule."""
    head, _, pattern = text.partition(":")
    words = head.lower().split()
    if len(words) == 1:
        words.insert(0, "ask")
    if len(words) != 2 or words[0] not in VERDICTS or words[1] not in SUBJECTS or not pattern.strip():
        step = 'Write "[pause|ask|deny] command|write|read: PATTERN", such as "deny command: git push --force".'
        raise HoldtrueError("bad_rule", f"{shown(text)} is not a rule.", step)
    return words[0], words[1], pattern.strip()


def read_book(home: str) -> Book:
    """`store.rulebook` describes an entry."""
    path = state_path(home, BOOK)
    try:
        with open(path, "rb") as file:
            book = dict(json.loads(file.read()))
        if all(isinstance(entry["rules"], list) and entry.keys() >= {"title", "project"} for entry in book.values()):
            return book
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError, KeyError):
        pass
    step = "Delete it, then approve the rules again with `holdtrue review`."
    raise StoreError("rules_damaged", f"{path} is damaged.", step)


def projects_of(entry: dict[str, Any]) -> set[str]:
    """The keys of the projects where an entry's rules hold: none for everywhere, several for a template's copies."""
    return {entry["project"], *entry.get("copies", ())} if entry["project"] else set()


def has_lapsed(entry: dict[str, Any]) -> bool:
    """Whether the memory that carries these rules was due to expire before today."""
    return "" < str(entry.get("expires_at", "")) < time.strftime("%Y-%m-%d", time.gmtime())
