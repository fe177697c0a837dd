"""Settling which of two memories stands, or that both do.

A dispute is two that may contradict each other. It ends by itself when either is archived, expires or is deleted.
"""

from collections.abc import Sequence
from dataclasses import replace

from holdtrue.core import lookup
from holdtrue.core.index import disputes
from holdtrue.core.index.disputes import note_of, rivals_in
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.journal import Bucket
from holdtrue.core.store.plan import Plan
from holdtrue.model import cues
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, digest

# By a pair's ids, a digest of their texts then.
BOTH_TRUE: Bucket[str] = Bucket("both_true", erase_if=lambda purging, ids, _: purging.id in ids.split())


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


def supersede(plan: Plan, entry: Entry, successor: str, action: str) -> None:
    archived = entry.record.archive(plan.now, successor)
    plan.save(entry.tree, archived, action, entry.path)
    plan.enforce(archived)


def keep_only(session: Session, plan: Plan, kept: Entry, retired: Sequence[Entry], action: str) -> None:
    """Archive stored memories in favour of another, with the lineage both ways."""
    for entry in (kept, *retired):
        lookup.require_changeable(session, plan, entry)
    for entry in retired:
        supersede(plan, entry, kept.record.id, action)
    lineage = as_list((*kept.record.supersedes, *(entry.record.id for entry in retired)))
    plan.save(kept.tree, replace(kept.record, supersedes=lineage), "updated", kept.path)


def absorbing(record: Record, other: Record) -> Record:
    """A memory that replaces its duplicate answers to that one's title too, and keeps its links."""
    alias = other.title if record.title not in ("", other.title) else ""
    links = as_list(link for link in (*record.links, *other.links) if link not in (record.id, other.id))
    record = with_labels_of(record, replace(other, aliases=(*other.aliases, alias)))
    return replace(record, title=record.title or other.title, links=links)


def with_labels_of(record: Record, other: Record) -> Record:
    """With the other's tags, aliases and cues. `never` holds only if both had it, or it would silence the other."""
    when = as_list(cue for cue in (*record.when, *other.when) if not cues.is_muted([cue]))
    return replace(
        record,
        tags=as_list((*record.tags, *other.tags)),
        aliases=as_list((*record.aliases, *other.aliases)),
        when=record.when if cues.is_muted(record.when) and cues.is_muted(other.when) else when,
    )


def _strike_from_note(session: Session, plan: Plan, entry: Entry, id: str) -> None:
    """A note that this actor may not change stays, and the user settles it in the inbox."""
    named = rivals_in(entry.record.review_note)
    may_change = entry.trust == "trusted" and (session.actor == "user" or not entry.record.enforce)
    if may_change and named.pop(id, None) is not None:
        plan.save(entry.tree, replace(entry.record, review_note=note_of(named)), "reviewed", entry.path)


def _pair(one: Record, other: Record) -> tuple[str, str]:
    first, second = sorted((one, other), key=lambda record: record.id)
    return f"{first.id} {second.id}", digest(f"{first.text}\0{second.text}")
