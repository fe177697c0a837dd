"""Cues that this machine keeps for a memory. They are in the journal, so no file changes and nothing needs review."""

from dataclasses import replace

from holdtrue.core.store.journal import Bucket, Journal, keyed_by_its_id
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import as_list, digest


class LocalCues(Result):
    version: str  # of the memory that they were written for
    when: tuple[str, ...] = ()
    instead_of: tuple[str, ...] = ()  # those of the file's own cues that are too wide

    def applied_to(self, record: Record) -> Record:
        """The record as reminders and recall see it. It is for matching, and must never be saved."""
        if self.version != version_of(record):
            return record
        own = (cue for cue in record.when if cue not in self.instead_of)
        return replace(record, when=as_list((*own, *self.when)))


BUCKET = Bucket.of(LocalCues, "local_cues", erase_if=keyed_by_its_id)


def version_of(record: Record) -> str:
    """Changes when a memory's text or its own cues are revised."""
    return digest("\n".join((record.text, *record.when)))[:16]


def in_force(journal: Journal, record: Record) -> tuple[str, ...]:
    """The cues that a memory arrives by on this machine."""
    kept = BUCKET.get(journal, record.id)
    return (kept.applied_to(record) if kept else record).when
