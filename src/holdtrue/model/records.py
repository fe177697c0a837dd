"""A record, and the words that describe its kind and its life."""

import os
from dataclasses import replace
from typing import Literal, Self

from holdtrue.model.result import Result
from holdtrue.model.text import digest
from holdtrue.model.titles import derived_title

Actor = Literal["user", "agent", "hook", "reader"]
Kind = Literal["memory", "page", "source", "line", "edge", "instruction"]
Trust = Literal["trusted", "change_waiting", "change_rejected", "quarantined"]

TYPES = ("preference", "decision", "fact", "procedure", "project", "note")
# Other tools' names for a type, with the scope that each implies.
TYPE_ALIASES = {
    "user": ("preference", "user"),
    "feedback": ("preference", "project"),
    "reference": ("fact", ""),
}
SCOPES = ("user", "global", "project")
VISIBILITIES = ("private", "project", "team")

_ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_LENGTH = 10


class Record(Result, kw_only=True):
    """A memory, or a page, a section of a raw file, a line, an edge or a part of an instruction file.

    docs/format.md describes the fields.
    """

    id: str
    kind: Kind = "memory"
    title: str = ""
    type: str = ""
    scope: str = ""
    project: str = ""
    visibility: str = ""
    status: str = "active"
    unreviewed: bool = False
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    source: str = ""
    author: str = ""
    thread: str = ""
    position: int = 0
    heading: str = ""
    date_captured: str = ""
    updated_at: str = ""
    supersedes: tuple[str, ...] = ()
    superseded_by: str = ""
    archived_at: str = ""
    review_after: str = ""
    expires_at: str = ""
    review_note: str = ""
    anchors: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    enforce: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    text: str = ""

    @property
    def name(self) -> str:
        """The title that was given, or one derived from the opening words."""
        return self.title or derived_title(self.text, imported=bool(self.source)) or self.id

    @property
    def archived(self) -> bool:
        return self.status == "archived"

    def archive(self, at: str, successor: str = "") -> Self:
        return replace(self, status="archived", archived_at=self.archived_at or at, superseded_by=successor)

    def restore(self) -> Self:
        return replace(self, status="active", archived_at="", superseded_by="")


def new_id() -> str:
    return _spell(os.urandom(_ID_LENGTH))


def is_random_id(id: str) -> bool:
    """Whether an id has the form of those that we make, and not of one that somebody chose."""
    return len(id) == _ID_LENGTH and set(id) <= set(_ID_ALPHABET)


def id_from(seed: str) -> str:
    """The same id for the same seed, such as the path of a file that has no id of its own."""
    return _spell(bytes.fromhex(digest(seed))[:_ID_LENGTH])


def _spell(noise: bytes) -> str:
    # A letter comes first, so that no YAML reader takes an id for a number.
    letters = _ID_ALPHABET[10:]
    return letters[noise[0] % len(letters)] + "".join(_ID_ALPHABET[byte % 32] for byte in noise[1:])
