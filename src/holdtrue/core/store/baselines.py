"""What the code was like when each memory was written or confirmed. It is known on this machine, and is in no file."""

from __future__ import annotations

from dataclasses import field, replace
from typing import TYPE_CHECKING, Any, Self

from holdtrue.core.store.journal import Bucket, keyed_by_its_id
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import digest

if TYPE_CHECKING:
    from holdtrue.core.store.journal import Journal
    from holdtrue.core.store.plan import Plan


class Baseline(Result, kw_only=True):
    commit: str = ""
    edited: dict[str, str] = field(default_factory=dict)  # a digest of each file that differed from that commit
    at: str = ""  # stands for the last commit until then, where the commit itself is not known
    document: str = ""  # the file that holds the words, whose history then tells the commit
    predates_anchors: bool = False  # as for a finding from an old conversation, which is anchored to today's code
    confirmed_by: str = ""  # agent or reader

    @property
    def since(self) -> str:
        return self.commit or self.at


class _Note(Result, kw_only=True):
    version: str  # of the memory
    baseline: Baseline
    anchors: tuple[str, ...] = ()  # those that the reader confirmed, which stand in for the file's
    evidence: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, data: Any) -> Self:
        return super().from_json({**data, "baseline": Baseline(**data.get("baseline", {}))})


class Confirmation(_Note, kw_only=True):
    """An agent has called a stale memory of the user's still true. This is what it takes to put the warnings back."""

    cleared: tuple[str, ...] = ()


BUCKET = Bucket.of(_Note, "baselines", erase_if=keyed_by_its_id)
CONFIRMATIONS = Bucket.of(Confirmation, "confirmed by agents", erase_if=keyed_by_its_id)


def note(plan: Plan, id: str, text: str, baseline: Baseline) -> None:
    BUCKET.put(plan, id, _Note(version=digest(text.strip())[:16], baseline=baseline))


def note_still_true(plan: Plan, stored: Record, confirmed: Record, baseline: Baseline) -> None:
    """The reader's word. It holds until the memory's text, anchors or evidence change."""
    said = _Note(version=_version(stored), baseline=baseline, anchors=confirmed.anchors, evidence=confirmed.evidence)
    BUCKET.put(plan, f"reader:{stored.id}", said)


def forget_still_true(plan: Plan, id: str) -> None:
    BUCKET.drop(plan, f"reader:{id}")


def in_force(journal: Journal, record: Record) -> tuple[Record, Baseline]:
    """The record as it is to be checked, and the code to compare with."""
    said = BUCKET.get(journal, f"reader:{record.id}")
    if said and said.version == _version(record):
        return replace(record, anchors=said.anchors, evidence=said.evidence), said.baseline
    return record, of(journal, record)


def of(journal: Journal, record: Record) -> Baseline:
    noted = BUCKET.get(journal, record.id)
    if noted and noted.version == digest(record.text.strip())[:16]:
        return noted.baseline
    return Baseline(at=_written_at(journal, record))


def _version(record: Record) -> str:
    return digest("\0".join((record.text, *record.anchors, *record.evidence)))[:16]


def _written_at(journal: Journal, record: Record) -> str:
    """`updated_at` moves with a new tag too, so the history is asked since when these words have stood."""
    if record.updated_at and record.updated_at == record.date_captured:
        return record.updated_at
    times = [record.updated_at or record.date_captured]
    for revision in reversed(journal.revisions(record.id)):
        if not revision.content.rstrip().endswith(record.text.strip()):
            break
        times.append(revision.at)
    return min(filter(None, times), default="")
