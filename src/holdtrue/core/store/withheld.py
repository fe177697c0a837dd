"""What a shared record says of a private one, or of its own private past. It is kept in the journal, not the file."""

from dataclasses import replace
from typing import Any

from holdtrue.core.store.buckets import Bucket, keyed_by_its_id
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import as_list


@frozen
class Withheld(Result):
    supersedes: tuple[str, ...] = ()
    superseded_by: str = ""
    review_note: str = ""
    aliases: tuple[str, ...] = ()  # names that it had only while it was private

    def taken_from(self, record: Record) -> Record:
        return replace(
            record,
            supersedes=tuple(id for id in record.supersedes if id not in self.supersedes),
            superseded_by="" if self.superseded_by else record.superseded_by,
            review_note="" if self.review_note else record.review_note,
            aliases=tuple(alias for alias in record.aliases if alias not in self.aliases),
        )

    def added_to(self, record: Record) -> Record:
        """What the file itself says comes first, and a record that is active again has no successor."""
        return replace(
            record,
            supersedes=as_list((*record.supersedes, *self.supersedes)),
            superseded_by=record.superseded_by or (self.superseded_by if record.archived else ""),
            review_note=record.review_note or self.review_note,
            aliases=as_list((*record.aliases, *self.aliases)),
        )


def _read(data: dict[str, Any]) -> Withheld:
    return Withheld(**{**data, **{name: tuple(data.get(name, ())) for name in ("supersedes", "aliases")}})


def _write(parts: Withheld) -> dict[str, Any] | None:
    return parts.to_json() or None


BUCKET: Bucket[Withheld] = Bucket("withheld", read=_read, write=_write, erase_if=keyed_by_its_id)
