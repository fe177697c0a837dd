"""The edge log: one file of JSON Lines for each transaction, never changed once written.

No two writers share a file, so git merges logs without conflicts. A retraction names the entries that
it retracts, so clocks don't matter. An entry's name is a hash of what it says, so none can pose as another.
"""

import json
import re
from typing import Any, Self

from holdtrue.core.store import files
from holdtrue.core.store.trees import Tree, Version
from holdtrue.model import dates, limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record, id_from, new_id
from holdtrue.model.result import Result, compact
from holdtrue.model.text import digest

FOLDER = "edges"
RELATES_TO = "relates-to"
GOVERNS = "governs"
RULES = {"asks-for-a-person": "ask write", "refuses-a-write": "deny write"}
PATH_LABELS = (GOVERNS, *RULES)

_REQUIRED = ("subject", "rel", "target", "at")
_OPTIONAL = ("writer", "nonce", "project")


class Edge(Result, kw_only=True):
    """An entry of the log. With `retracts`, it takes back those entries of the same edge."""

    subject: str
    rel: str
    target: str
    retracts: tuple[str, ...] = ()
    project: str = ""
    at: str
    writer: str = ""
    nonce: str = ""  # tells apart an edge that is made, retracted and made again within a second

    @property
    def id(self) -> str:
        return id_from(compact([self.subject, self.rel, self.target, self.retracts, self.at, self.writer, self.nonce]))

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Raises ValueError, saying what is wrong."""
        if not isinstance(data, dict):
            raise ValueError("a line should be one JSON object")
        values = {key: data.get(key, "") for key in (*_REQUIRED, *_OPTIONAL)}
        for key, value in values.items():
            if not isinstance(value, str) or (key in _REQUIRED and not value.strip()):
                raise ValueError(f"`{key}` should be text")
            value.encode()
        retracts = data.get("retracts", [])
        if not isinstance(retracts, list) or not all(isinstance(id, str) and id.isalnum() for id in retracts):
            raise ValueError("`retracts` should be a list of entries")
        return cls(**{**values, "at": dates.parse(values["at"]), "retracts": tuple(retracts)})

    @classmethod
    def of(cls, record: Record) -> Self:
        """The entry that a record of kind "edge" stands for."""
        subject, target = record.links
        return cls(
            subject=subject,
            rel=record.type,
            target=target,
            retracts=record.supersedes,
            project=record.project,
            at=record.date_captured,
            writer=record.author,
            nonce=record.source,
        )

    def version(self, tree: Tree) -> Version:
        """The entry as a record, which is approved, quarantined and enforced like any other."""
        project = tree.project or self.project
        words = f"{'Retract: ' if self.retracts else ''}{self.subject} {self.rel} {self.target}"
        record = Record(
            id=self.id,
            kind="edge",
            title=words[: limits.TITLE_CHARS],
            text=words,
            type=self.rel,
            scope="project" if project else "user",
            project=project,
            visibility=tree.visibility,
            links=(self.subject, self.target),
            supersedes=self.retracts,
            author=self.writer,
            source=self.nonce,
            date_captured=self.at,
            updated_at=self.at,
            enforce=(f"{RULES[self.rel]}: {self.target}",) if self.rel in RULES and not self.retracts else (),
        )
        return Version(record, digest(compact(self)))


def file_name(at: str) -> str:
    return f"{FOLDER}/{re.sub('[-:]', '', at)}-{new_id()}.jsonl"


def read(tree: Tree, path: str, data: bytes) -> list[Version]:
    versions = []
    for number, line in enumerate(files.unix_lines(files.decode(data)).split("\n"), 1):
        try:
            if line.strip():
                versions.append(Edge.from_json(json.loads(line)).version(tree))
        except (ValueError, RecursionError) as error:
            remedy = "Files of the edge log are never edited: restore it from git, or delete the line."
            raise UnreadableError(f"It is not an entry of the edge log: {error}.", remedy, number) from None
    return versions
