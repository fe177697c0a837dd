"""The reader's books: what has been paid for, what was spent, and what failed. They hold no text of any job."""

import time
from collections.abc import Iterable
from datetime import date, timedelta

from holdtrue.core.session import Session
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.learning.reader.outcome import ON_RECORD, OVERRULED, REJECTED
from holdtrue.model import dates
from holdtrue.model.result import Result

# The seconds that background work leaves between one try of a job and the next. After these it is given up.
_PAUSES = (0, 3_600, 86_400)
MOST_TRIES = len(_PAUSES) + 1


class Tries(Result):
    count: int
    at: float
    reader: str  # another reader starts afresh


DONE: Bucket[int] = Bucket("reader done", erase_if=never)  # by the key of an exchange, a commit or a memory's version
_TRIES = Bucket.of(Tries, "reader tries", erase_if=never)
_SPENT: Bucket[int] = Bucket("reader tokens", erase_if=never)  # by day
_FAILURE: Bucket[str] = Bucket("reader failure", erase_if=never)
_BEGUN: Bucket[str] = Bucket("reader begun", erase_if=never)  # by project


def key(session: Session, name: str) -> str:
    """For an exchange or a commit, which is read once for each project that has it."""
    return f"{session.project_id[:8]} {name}"


class Due:
    """Says of each key whether it is to be dealt with now, and claims it, so that it goes into one job."""

    def __init__(self, session: Session, reader: str, *, patient: bool = False, retry: bool = False) -> None:
        tries = {} if retry else {key: t for key, t in _TRIES.items(session.journal).items() if t.reader == reader}
        self._done = set(DONE.items(session.journal))
        self._given_up = {key for key, each in tries.items() if each.count >= MOST_TRIES}
        self._later = {key for key, each in tries.items() if patient and _is_resting(each)}
        self._claimed: set[str] = set()
        self.gave_up = self.put_off = False  # whether that was the answer for any key

    def leave_for_later(self, keys: Iterable[str]) -> None:
        self._later.update(keys)

    def is_done(self, key: str) -> bool:
        self.gave_up |= key in self._given_up
        return key in self._done

    def claim(self, key: str) -> bool:
        if self.is_done(key) or key in self._claimed or key in self._given_up:
            return False
        self._claimed.add(key)
        self.put_off |= key in self._later
        return key not in self._later


def _is_resting(tries: Tries) -> bool:
    return tries.count < MOST_TRIES and time.time() < tries.at + _PAUSES[tries.count - 1]


def note_done(plan: Plan, keys: Iterable[str]) -> None:
    for key in keys:
        DONE.put(plan, key, 1)
        _TRIES.drop(plan, key)


def note_try(session: Session, plan: Plan, keys: Iterable[str], reader: str) -> None:
    """Before the job goes out, so that one which kills us counts too."""
    for key in keys:
        before = _TRIES.get(session.journal, key)
        count = before.count if before and before.reader == reader else 0
        _TRIES.put(plan, key, Tries(count + 1, time.time(), reader))


def spend(session: Session, plan: Plan, tokens: int) -> None:
    _SPENT.put(plan, dates.today(), max(0, (_SPENT.get(session.journal, dates.today(), plan) or 0) + tokens))


def spent(session: Session, days: int = 1) -> int:
    """Tokens, today and on the days before it."""
    first = str(date.fromisoformat(dates.today()) - timedelta(days - 1))
    return sum(tokens for day, tokens in _SPENT.items(session.journal).items() if day >= first)


def note_failure(plan: Plan, cause: str | None) -> None:
    _FAILURE.change(plan.changes, "last", cause and f"{plan.now}: {cause}")


def note_dropped(plan: Plan, reasons: list[str]) -> None:
    """Of the last answer: what failed its checks, as against what was only known already."""
    bad = [reason for reason in reasons if reason not in (ON_RECORD, REJECTED, OVERRULED)]
    said = f"{plan.now}: {len(bad)} of the last answer's items dropped, since {'; '.join(dict.fromkeys(bad))}."
    _FAILURE.change(plan.changes, "dropped", said if bad else None)


def last_dropped(session: Session) -> str:
    return _FAILURE.get(session.journal, "dropped") or ""


def last_failure(session: Session) -> str:
    return _FAILURE.get(session.journal, "last") or ""


def note_begun(session: Session) -> str:
    """When the reader first worked in this project. Only later commits are read unasked."""
    with session.writing() as plan:
        if not (begun := _BEGUN.get(session.journal, key(session, ""))):
            _BEGUN.put(plan, key(session, ""), begun := plan.now)
    return begun
