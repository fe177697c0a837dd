"""Which record stands for a match at the time asked about: itself, an earlier wording, or a relative."""

from dataclasses import replace

from holdtrue.core.index import places
from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store import markdown
from holdtrue.core.store.journal import Journal, Revision
from holdtrue.english.time_phrases import Period
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record

_LINEAGE = 50  # records looked at along one line of succession
_REWORDED = 300  # the most recently revised memories, whose earlier words are searched


class Present:
    """What holds today. A superseded memory leads to its successor."""

    is_past = False

    def __init__(self, catalog: Catalog, view: View) -> None:
        self.catalog = catalog
        self.view = view
        self.searched = view.with_retired() if self.is_past else view  # where what held then is found
        self.guessed: set[str] = set()  # ids for which the history was missing
        self._relatives: dict[str, Entry | None] = {}

    def version(self, entry: Entry) -> Entry | None:
        """The record as it stood, or None if it did not hold."""
        return None if self.view.state(entry) in ("archived", "expired") else entry

    def state(self, entry: Entry) -> str:
        return self.view.state(entry)

    def earlier_words(self) -> dict[int, Record]:
        return {}

    def relatives(self, record: Record) -> list[tuple[str, str]]:
        return [(record.superseded_by, "supersedes")] if record.superseded_by else []

    def resolve(self, entry: Entry) -> tuple[Entry, str] | None:
        """The record that answers for this one, and how it was reached."""
        pending, seen = [(entry, "direct")], {entry.record.id}
        while pending and len(seen) < _LINEAGE:
            entry, via = pending.pop(0)
            if found := self.version(entry):
                return found, via
            for id, edge in self.relatives(entry.record):
                if id not in seen and (relative := self._relative(id)):
                    seen.add(id)
                    pending.append((relative, edge))
        return None

    def _relative(self, id: str) -> Entry | None:
        """Read once, since every version of a memory that was often replaced leads along the same line."""
        if id not in self._relatives:
            self._relatives[id] = self.catalog.get(self.view.with_retired(), id)
        return self._relatives[id]


class Past(Present):
    """What held in a period that is over, in the words it had then."""

    is_past = True

    def __init__(self, catalog: Catalog, view: View, journal: Journal, period: Period) -> None:
        super().__init__(catalog, view)
        self._journal = journal
        self._period = period

    def version(self, entry: Entry) -> Entry | None:
        if entry.record.date_captured[:10] > self._period.end:
            return None
        history = self._journal.revisions(entry.record.id)
        known = [revision for revision in history if revision.at[:10] <= self._period.end]
        if not known or (len(known) == 1 and known[0].actor == "hand"):
            self.guessed.add(entry.record.id)
        if len(history) < 2:
            return entry if self._held(entry.record) else None
        for revision in reversed(known or history[:1]):
            record = self._as_written(entry, revision)
            if self._held(record):
                # A memory that was archived later may give an earlier day as the end of its life.
                return replace(entry, record=record) if self._held(entry.record) or record.archived else None
            if self._period.moment or revision.at[:10] < self._period.start:
                break
        return None

    def state(self, entry: Entry) -> str:
        """What is given was in force then, whatever became of it."""
        then = replace(self.view, today=self._period.start)
        return then.state(replace(entry, record=replace(entry.record.restore(), expires_at="")))

    def earlier_words(self) -> dict[int, Record]:
        found = {}
        for id in self._journal.revised_after(self._period.end, _REWORDED):
            entry = self.catalog.get(self.view.with_retired(), id)
            then = self.version(entry) if entry else None
            if entry and then and (place := places.place_of(self.catalog.db, entry.row)):
                found[place] = then.record
        return found

    def relatives(self, record: Record) -> list[tuple[str, str]]:
        if record.date_captured[:10] > self._period.end:
            return [(id, "superseded-by") for id in record.supersedes]
        return super().relatives(record)

    def _held(self, record: Record) -> bool:
        period = self._period
        if record.expires_at and record.expires_at[:10] < (period.end if period.moment else period.start):
            return False
        if not record.archived:
            return True
        ended = (record.archived_at or self._succeeded_at(record))[:10]
        return ended > period.end if period.moment else ended >= period.start

    def _succeeded_at(self, record: Record) -> str:
        successor = self.catalog.get(self.view.with_retired(), record.superseded_by)
        return successor.record.date_captured if successor else record.updated_at

    def _as_written(self, entry: Entry, revision: Revision) -> Record:
        try:
            record = markdown.version(entry.tree, revision.path, revision.content).record
        except UnreadableError:
            self.guessed.add(entry.record.id)
            return entry.record
        return replace(record, id=revision.id, date_captured=entry.record.date_captured, updated_at=revision.at)
