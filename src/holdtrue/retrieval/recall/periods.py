"""Time in a recall: the period that a query names, and which record stood for a match then."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice

from holdtrue.core.index import places
from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.view import Entry, View
from holdtrue.core.store import markdown
from holdtrue.core.store.journal import Journal, Revision
from holdtrue.model import dates
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.result import frozen

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = rf"(?:{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_ORDINAL = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_DAY = rf"{_YEAR}-\d\d-\d\d|(?:{_ORDINAL} (?:of )?{_MONTH}|{_MONTH} {_ORDINAL})(?:,? ?{_YEAR})?"
_UNIT = "day|week|month|quarter|year"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_NUMBERS = {
    "a": 1,
    "an": 1,
    "a couple of": 2,
    "a few": 3,
    **{
        word: number
        for number, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)  # noqa: SIM905
    },
}
_COUNT = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
# Most queries have none of these, and are spared compiling the patterns.
_HINT = re.compile(rf"\d|{_UNIT}|then|originally|\b(?:{'|'.join(month[:3] for month in _MONTHS)})", re.I)
_MOST_TRIED = 20  # phrases of one form that name no real day, or one to come
_WRITTEN_UP_WITHIN = timedelta(days=10)

Span = tuple[date, date]

_LINEAGE = 50  # records looked at along one line of succession
_REWORDED = 300  # the most recently revised memories, whose earlier words are searched


@frozen
class Period:
    start: str
    end: str
    phrase: str = ""  # empty for the `as_of` argument
    moment: bool = False  # the state at the end of one day, rather than at any time in a span

    def signals(self, captured: str) -> dict[str, float]:
        """Whether something was captured in the period, or so soon after that it may tell of it."""
        day = captured[:10]
        if self.start <= day <= self.end:
            return {"in_period": 1.0}
        late = day > self.end and date.fromisoformat(day) - date.fromisoformat(self.end) <= _WRITTEN_UP_WITHIN
        return {"after_period": 1.0} if late else {}


def read(query: str, today: str) -> tuple[Period | None, str]:
    """The period that a query names, and the query without it."""
    for pattern, meaning in _PHRASES if _HINT.search(query) else ():
        for match in islice(re.finditer(rf"(?<![\w./-])(?:{pattern})(?![\w/-]|\.\w)", query, re.I), _MOST_TRIED):
            try:
                start, end = meaning(date.fromisoformat(today), *(group.lower() for group in match.groups("")))
            except (ValueError, OverflowError):
                continue
            if start.isoformat() <= today:  # a date to come is a subject, not a time to look back at
                period = Period(start.isoformat(), end.isoformat(), match[0], match[0].lower().startswith("as of"))
                return period, f"{query[: match.start()].rstrip()} {query[match.end() :].lstrip()}".strip()
    return None, query


def _calendar(today: date, unit: str, back: int) -> Span:
    """The day, week, month, quarter or year that lies `back` of them before today's."""
    if unit in ("day", "week"):
        start = today - timedelta(back if unit == "day" else today.weekday() + 7 * back)
        return start, start + timedelta(0 if unit == "day" else 6)
    size = _MONTHS_IN[unit]
    first = ((today.year * 12 + today.month - 1) // size - back) * size
    return _first_of(first), _first_of(first + size) - timedelta(1)


def _first_of(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def _day(today: date, written: str) -> Span:
    written = re.sub(r",|\bof\b", " ", written).replace("sept ", "sep ")
    if re.search(_YEAR, written):
        day = date.fromisoformat(dates.parse(written))
    elif (day := date.fromisoformat(dates.parse(f"{written} {today.year}"))) > today:
        day = day.replace(year=today.year - 1)
    return day, day


def _month(today: date, name: str, year: str) -> Span:
    month = [month[:3] for month in _MONTHS].index(name[:3]) + 1
    return _calendar(date(int(year) if year else today.year - (month > today.month), month, 1), "month", 0)


def _ago(today: date, count: str, unit: str) -> Span:
    return _calendar(today, unit, _NUMBERS.get(count) or int(count))


def _lately(today: date, count: str, unit: str) -> Span:
    days = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}[unit]
    return today - timedelta(days * (_NUMBERS.get(count) or int(count or 1))), today


_PHRASES: tuple[tuple[str, Callable[..., Span]], ...] = (
    (rf"(?:on|as of) (?:the )?({_DAY})", _day),
    (rf"(?:in|during|as of) ({_MONTH})(?:,? (?:of )?({_YEAR}))?(?! \d)", _month),
    (
        rf"(?:in|during|as of) ({_YEAR})(?! ?(?:ms|px|[kmg]b|bytes)\b)",
        lambda _, y: _calendar(date(int(y), 1, 1), "year", 0),
    ),
    (rf"(?:as of )?({_COUNT}) ({_UNIT})s? ago", _ago),
    (rf"(?:(?:in|over|during) )?the (?:last|past) (?:({_COUNT}) )?({_UNIT})s?(?! of\b)", _lately),
    (
        r"(?:as of )?(?<!the )(last|this) (week|month|quarter|year)(?:['’]s)?",
        lambda today, which, unit: _calendar(today, unit, int(which == "last")),
    ),
    (r"(?:as of )?(yesterday|today)(?:['’]s)?", lambda today, day: _calendar(today, "day", int(day != "today"))),
    ("back then|originally", lambda today: (today - timedelta(105), today - timedelta(75))),
)


class Present:
    """What holds today. A superseded memory leads to its successor."""

    is_past = False

    def __init__(self, catalog: Catalog, view: View) -> None:
        self.catalog = catalog
        self.view = view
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
