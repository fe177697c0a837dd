"""Settling a dispute: two saved memories that may contradict each other.

A dispute ends by itself when either side is archived, expires or is deleted.
"""

from dataclasses import replace

from holdtrue.index import disputes
from holdtrue.index.entry import Entry
from holdtrue.model.disputes import note_of, rivals_in
from holdtrue.model.records import Record
from holdtrue.model.text import digest
from holdtrue.session import Session
from holdtrue.store.plan import Plan
from holdtrue.store.shelves import Purging, Shelf


def _names_it(purging: Purging, key: str, value: str) -> bool:
    return purging.id in key.split()


BOTH_TRUE: Shelf[str] = Shelf("both_true", erase_if=_names_it)  # a pair's ids -> a digest of their texts then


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
        named = rivals_in(rival.record.review_note)
        if named.pop(record.id, None) is not None and _may_change(session, rival):
            plan.save(rival.tree, replace(rival.record, review_note=note_of(named)), "reviewed", rival.path)
    return replace(record, review_note="") if rivals_in(record.review_note) else record


def _may_change(session: Session, entry: Entry) -> bool:
    """A note that this actor can't take out stays, and the user settles it in the inbox."""
    return entry.trust == "trusted" and (session.actor == "user" or not entry.record.enforce)


def _pair(one: Record, other: Record) -> tuple[str, str]:
    first, second = sorted((one, other), key=lambda record: record.id)
    return f"{first.id} {second.id}", digest(f"{first.text}\0{second.text}")
