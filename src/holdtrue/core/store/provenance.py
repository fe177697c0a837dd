"""Where each of the reader's findings came from. It stays on this machine, so a quote is never shared."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from datetime import date
from typing import TYPE_CHECKING

from holdtrue.core.store.journal import Bucket, Purging, never
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import digest, fold

if TYPE_CHECKING:
    from holdtrue.core.store.journal import Journal
    from holdtrue.core.store.plan import Plan

_SPEAKERS = {"user": "you", "agent": "an agent", "paste": "a paste", "output": "a tool's output"}
RESTS_ON = "it rests on"
_TELLING_QUOTE = 25  # characters; a shorter one may have settled other things too


class Provenance(Result, kw_only=True):
    quote: str  # past the secret gate
    speaker: str
    at: str
    client: str = ""
    source: str = ""  # the conversation's id, or the commit's
    job: str = ""
    wording: str = ""  # a digest of the finding as the reader left it
    waits_because: str = ""

    @property
    def origin(self) -> str:
        """Such as "you, 2 March 2026"."""
        day = date.fromisoformat(self.at[:10])
        return f"{_SPEAKERS.get(self.speaker) or f'commit {self.source}'}, {day.day} {day:%B %Y}"

    @property
    def for_others(self) -> str:
        """The origin of a finding that was approved, and may be shared."""
        return self.origin.replace("you, ", "a conversation, ")

    @property
    def is_from_outside(self) -> bool:
        """Whether its words may be a stranger's."""
        return self.waits_because.startswith(RESTS_ON)


def _is_of(purging: Purging, id: str, provenance: Provenance) -> bool:
    quote = fold(provenance.quote)
    return purging.id in (id, provenance.source) or any(fold(text) in quote for text in purging.texts)


BUCKET = Bucket.of(Provenance, "findings", erase_if=_is_of)
# By a digest of its text or its quote, the id of each finding. It outlives a rejection and a purge.
_FOUND: Bucket[str] = Bucket("found", erase_if=never)


def wording_of(text: str) -> str:
    return digest(fold(text).rstrip(".!"))[:16]


def of(journal: Journal, record: Record) -> Provenance | None:
    """If the memory is still a finding: nobody has approved it, or changed its words."""
    provenance = BUCKET.get(journal, record.id) if record.unreviewed else None
    return provenance if provenance and provenance.wording == wording_of(record.text) else None


def note(plan: Plan, project: str, id: str, provenance: Provenance) -> None:
    BUCKET.put(plan, id, provenance)
    for key in _keys(project, provenance):
        _FOUND.put(plan, key, id)


def found_before(journal: Journal, project: str, provenance: Provenance) -> set[str]:
    """The ids of earlier findings with the same words or the same quote."""
    return {id for key in _keys(project, provenance) if (id := _FOUND.get(journal, key))}


def forget(journal: Journal, plan: Plan, ids: Collection[str]) -> None:
    """As if these had never been found."""
    for id in ids:
        BUCKET.drop(plan, id)
    for key, id in _FOUND.items(journal).items():
        if id in ids:
            _FOUND.drop(plan, key)


def _keys(project: str, provenance: Provenance) -> Iterator[str]:
    yield f"{project} {provenance.wording}"
    if len(provenance.quote) >= _TELLING_QUOTE:
        yield f"{project} {wording_of(provenance.quote)}"
