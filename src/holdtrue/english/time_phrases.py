"""Time phrases in a query, such as "last week" and "in March", read offline and always the same way."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from itertools import islice

from holdtrue.model import dates
from holdtrue.model.result import Frozen

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = rf"(?:{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_ORDINAL = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_DAY = rf"{_YEAR}-\d\d-\d\d|(?:{_ORDINAL} (?:of )?{_MONTH}|{_MONTH} {_ORDINAL})(?:,? ?{_YEAR})?"
_UNIT = "day|week|month|quarter|year"
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_NUMBERS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3} | {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)  # noqa: SIM905
}
_COUNT = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
# Most queries have none of these, and are spared compiling the patterns.
_HINT = re.compile(rf"\d|{_UNIT}|then|originally|\b(?:{'|'.join(month[:3] for month in _MONTHS)})", re.I)
_MOST_TRIED = 20  # phrases of one form that name no real day, or one to come
ASKS_WHEN = re.compile(r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:day|date|time|month|year)\b", re.I)
Span = tuple[date, date]


class Period(Frozen):
    start: str
    end: str
    phrase: str = ""  # empty for the `as_of` argument
    moment: bool = False  # the state at the end of one day, rather than at any time in a span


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


def _year(today: date, year: str) -> Span:
    return date(int(year), 1, 1), date(int(year), 12, 31)


def _ago(today: date, count: str, unit: str) -> Span:
    return _calendar(today, unit, _NUMBERS.get(count) or int(count))


def _lately(today: date, count: str, unit: str) -> Span:
    days = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}[unit]
    return today - timedelta(days * (_NUMBERS.get(count) or int(count or 1))), today


_PHRASES: tuple[tuple[str, Callable[..., Span]], ...] = (
    (rf"(?:on|as of) (?:the )?({_DAY})", _day),
    (rf"(?:in|during|as of) ({_MONTH})(?:,? (?:of )?({_YEAR}))?(?! \d)", _month),
    (rf"(?:in|during|as of) ({_YEAR})(?! ?(?:ms|px|[kmg]b|bytes)\b)", _year),
    (rf"(?:as of )?({_COUNT}) ({_UNIT})s? ago", _ago),
    (rf"(?:(?:in|over|during) )?the (?:last|past) (?:({_COUNT}) )?({_UNIT})s?(?! of\b)", _lately),
    (
        r"(?:as of )?(?<!the )(last|this) (week|month|quarter|year)(?:['’]s)?",
        lambda today, which, unit: _calendar(today, unit, int(which == "last")),
    ),
    (r"(?:as of )?(yesterday|today)(?:['’]s)?", lambda today, day: _calendar(today, "day", int(day != "today"))),
    ("back then|originally", lambda today: (today - timedelta(105), today - timedelta(75))),
)
