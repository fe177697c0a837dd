"""Settling a dispute: two saved memories that may contradict each other.

A dispute ends by itself when either side is archived, expires or is deleted.
"""

from dataclasses import replace

from holdtrue.core.index import disputes
from holdtrue.core.index.disputes import note_of, rivals_in
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.journal import Bucket, Purging
from holdtrue.core.store.plan import Plan
from holdtrue.model.records import Record
from holdtrue.model.text import digest


def _names_it(purging: Purging, key: str, value: str) -> bool:
    return purging.id in key.split()


BOTH_TRUE: Bucket[str] = Bucket("both_true", erase_if=_names_it)  # a pair's ids -> a digest of their texts then


def rivals_of(session: Session, id: str) -> list[Entry]:
    return disputes.rivals(session.catalog, session.view(), [id]).get(id, [])


def both_are_true(session: Session, one: Record, other: Record) -> bool:
    """Whether somebody has said so, of these very texts."""
    key, texts = _pair(one, other)
    return BOTH_TRUE.get(session.journal, key) == texts


def end_all(session: Session, plan: Plan, record: Record, *, both_true: bool) -> Record:
    """End each dispute that a memory is in. The other sides are saved, and this one is returned without its note."""
    for rival in rivals_of(session, record.id):
        if both_true:
            BOTH_TRUE.put(plan, *_pair(record, rival.record))
        _strike_from_note(session, plan, rival, record.id)
    return replace(record, review_note="") if rivals_in(record.review_note) else record


def keep_both(session: Session, plan: Plan, one: Entry, other: Entry) -> None:
    """Record that both are true, which ends their dispute if they have one."""
    BOTH_TRUE.put(plan, *_pair(one.record, other.record))
    _strike_from_note(session, plan, one, other.record.id)
    _strike_from_note(session, plan, other, one.record.id)


def _strike_from_note(session: Session, plan: Plan, entry: Entry, id: str) -> None:
    """A note that this actor may not change stays, and the user settles it in the inbox."""
    named = rivals_in(entry.record.review_note)
    may_change = entry.trust == "trusted" and (session.actor == "user" or not entry.record.enforce)
    if may_change and named.pop(id, None) is not None:
        plan.save(entry.tree, replace(entry.record, review_note=note_of(named)), "reviewed", entry.path)


def _pair(one: Record, other: Record) -> tuple[str, str]:
    first, second = sorted((one, other), key=lambda record: record.id)
    return f"{first.id} {second.id}", digest(f"{first.text}\0{second.text}")
