"""Whether reminders helped or were noise. What is noise more often than not stops coming there, until it is revised.

A verdict counts for the trigger that showed the memory: one of its cues, or else the kind of moment.
"""

import time
from collections.abc import Collection
from typing import Any

from holdtrue.core import lookup
from holdtrue.core.session import Session, operation
from holdtrue.core.store import local_cues
from holdtrue.core.store.journal import Bucket, Journal, keyed_by_its_id
from holdtrue.guard import usage
from holdtrue.model import dates
from holdtrue.model.errors import one_of
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.retrieval.reminders.moment import FILE, KINDS, trigger_of

HELPED, NOISE = "helped", "noise"
REMINDER_EVENTS = ("guard", "code")  # in the usage ledger
_KEPT = 50  # verdicts, for each memory


class Feedback(Result, kw_only=True):
    verdict: str
    by: str  # user, agent or reader
    at: float  # when the memory was shown, or else judged
    trigger: str = ""  # "" if no reminder showed it
    version: str = ""  # of the memory that was shown; "" if it has been revised since


class Judged(Result, kw_only=True):
    """All the verdicts on a memory at the cue or kind of moment `at`."""

    id: str
    at: str = ""
    helped: int
    noise: int
    silenced: bool
    note: str = ""

    def __str__(self) -> str:
        return f"{f'at `{self.at}`: ' if self.at else ''}helped {self.helped}, noise {self.noise}"


BUCKET: Bucket[list[Feedback]] = Bucket(
    "verdicts",
    read=lambda data: [Feedback(**each) for each in data],
    write=lambda verdicts: [each.to_json() for each in verdicts],
    erase_if=keyed_by_its_id,
)


@operation
def helped(session: Session, id: str) -> Judged:
    """Say that a memory helped when it was last shown."""
    return judge(session, id, HELPED)


@operation
def noise(session: Session, id: str) -> Judged:
    """Say that a memory was noise when it was last shown. It stays in recall, and its rules stay in force."""
    return judge(session, id, NOISE)


@operation
def judge(session: Session, id: str, verdict: str, *, conversation: str = "", by: str = "") -> Judged:
    """Judge the last reminder of a memory, in any conversation or in this one. `by` is the actor, unless given.

    A reminder counts once: a later verdict on it replaces an earlier one, but only the user's replaces the user's.
    """
    verdict, by = one_of("verdict", verdict, (HELPED, NOISE)), by or session.actor
    with session.writing() as plan:
        record = (
            lookup.find(session, id, session.view().of("line", "instruction")) or lookup.require(session, id)
        ).record
        shown = last_reminder(session, record.id, conversation)
        new = Feedback(verdict=verdict, by=by, at=time.time())
        if shown:
            version = local_cues.version_of(record) if record.updated_at <= dates.from_epoch(shown["at"]) else ""
            new = Feedback(verdict=verdict, by=by, at=shown["at"], trigger=_trigger(shown, record.id), version=version)
        verdicts = {each.at: each for each in BUCKET.get(session.journal, record.id) or ()}
        if by == "user" or new.at not in verdicts or verdicts[new.at].by != "user":
            verdicts[new.at] = new
        BUCKET.put(plan, record.id, [verdicts[at] for at in sorted(verdicts)[-_KEPT:]])
    return _judged(session.journal, record, new.trigger, verdicts.values())


def tallies(journal: Journal, record: Record) -> list[Judged]:
    """The verdicts on a memory as it is now, for each of its triggers that has any."""
    verdicts = BUCKET.get(journal, record.id) or []
    triggers = dict.fromkeys(each.trigger for each in verdicts if each.version == local_cues.version_of(record))
    return [_judged(journal, record, trigger, verdicts) for trigger in triggers]


def is_silenced(journal: Journal, record: Record, trigger: str) -> bool:
    verdicts = BUCKET.get(journal, record.id)
    return _judged(journal, record, trigger, verdicts).silenced if verdicts else False


def _judged(journal: Journal, record: Record, trigger: str, verdicts: Collection[Feedback]) -> Judged:
    version = local_cues.version_of(record) if trigger else ""
    counted = [each.verdict for each in verdicts if (each.trigger, each.version) == (trigger, version)]
    good, bad = counted.count(HELPED), counted.count(NOISE)
    silenced = bool(trigger) and bad > good and not record.enforce
    named = {trigger_of(cue): cue for cue in local_cues.in_force(journal, record)}
    if silenced:
        note = "It no longer comes there, until it is revised or has helped as often. Recall still gives it."
    elif not trigger:
        note = "No reminder of it is on record, so this changes nothing about when it comes."
    else:
        note = "It carries a rule, so it goes on coming." if bad > good else ""
    at = named.get(trigger) or (trigger if trigger in ("", *KINDS) else "a former cue")
    return Judged(id=record.id, at=at, helped=good, noise=bad, silenced=silenced, note=note)


def reminders(session: Session, conversation: str = "") -> list[dict[str, Any]]:
    """Their events in the usage ledger, oldest first: all, or those of one conversation."""
    events = (event for event in usage.events(str(session.home)) if event["event"] in REMINDER_EVENTS)
    return [event for event in events if conversation in ("", event.get("session"))]


def last_reminder(session: Session, id: str, conversation: str = "") -> dict[str, Any] | None:
    return next((event for event in reversed(reminders(session, conversation)) if id in event.get("ids", ())), None)


def _trigger(event: dict[str, Any], id: str) -> str:
    return str(event.get("triggers", {}).get(id) or (FILE if event["event"] == "code" else event.get("moment", "")))
