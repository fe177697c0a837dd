"""Dates as people write them, kept as ISO strings: `2026-03-01` or `2026-03-01T09:30:00Z`.

Such strings sort by time, and their first ten characters are the day.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.patterns import pattern

_WRITTEN_FORMS = ("%Y-%m-%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y", "%d-%B-%Y")
_CLOCK_FORMS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_YEAR_LAST = pattern(r"(\d{1,2})([./-])(\d{1,2})\2(\d{4})\b")
_YEAR_FIRST = pattern(r"^(\d{4})[./](\d{1,2})[./](\d{1,2})")
_DECORATION = pattern(r"(?<=\d)(?:st|nd|rd|th)\b|,|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b", re.I)


def now() -> str:
    return stamp(datetime.now(UTC))


def today() -> str:
    return now()[:10]


def from_epoch(seconds: float) -> str:
    return stamp(datetime.fromtimestamp(seconds, UTC))


def stamp(moment: datetime) -> str:
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def parse(text: str) -> str:
    """Read a date or a time. Raises ValueError, saying why, for one that is unknown or ambiguous."""
    text = text.strip()[:80]
    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    with suppress(ValueError, OverflowError):
        return stamp(datetime.fromisoformat(text.removesuffix(" UTC")))
    plain = " ".join(_DECORATION.sub(" ", text).split())
    plain = _YEAR_FIRST.sub(r"\1-\2-\3", _YEAR_LAST.sub(_year_first, plain))
    for form in _WRITTEN_FORMS:
        for clock in _CLOCK_FORMS:
            with suppress(ValueError):
                moment = datetime.strptime(plain, form + clock)
                return stamp(moment) if clock else moment.date().isoformat()
    raise ValueError(f"{shown(text)} is not a date")


def argument(name: str, text: str | None) -> str:
    """Read a date that a caller gave, if any."""
    try:
        return parse(text) if text else ""
    except ValueError as error:
        raise HoldtrueError("bad_date", f"{name}: {error}.", "Write it as YYYY-MM-DD.") from None


def _year_first(match: re.Match[str]) -> str:
    day, month = int(match[1]), int(match[3])
    if month > 12:
        day, month = month, day
    elif day <= 12 and day != month and match[2] != ".":  # with dots, the day always comes first
        raise ValueError(f"{shown(match[0])} could have its day or its month first")
    return f"{match[4]}-{month}-{day}"
