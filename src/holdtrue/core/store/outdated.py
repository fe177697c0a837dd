"""Memories of a person's that the reader holds to be outdated. Each is served as before, until the user decides."""

from __future__ import annotations

from typing import TYPE_CHECKING

from holdtrue.core.store.buckets import Bucket, Purging
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import digest

if TYPE_CHECKING:
    from holdtrue.core.store.journal import Journal


@frozen(kw_only=True)
class Outdated(Result):
    version: str  # of the memory's text; a new wording ends the matter
    successor: str = ""  # the id of the memory that stands in its place, if one does
    quote: str = ""  # from the code that shows it, if no memory does


def _names_it(purging: Purging, id: str, outdated: Outdated) -> bool:
    return purging.id in (id, outdated.successor)


BUCKET: Bucket[Outdated] = Bucket(
    "outdated", read=lambda data: Outdated(**data), write=Outdated.to_json, erase_if=_names_it
)


def version_of(record: Record) -> str:
    return digest(record.text)[:16]


def of(journal: Journal, record: Record) -> Outdated | None:
    found = BUCKET.get(journal, record.id)
    return found if found and found.version == version_of(record) else None
