"""The opt-in sweep: archiving a few private memories that are old, unused and unlinked."""

from collections import Counter
from contextlib import suppress
from dataclasses import field
from datetime import date, timedelta
from typing import Any

from holdtrue.core.index import browse
from holdtrue.core.index.graph import Graph
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, explained, operation
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.english.memory_types import is_standing
from holdtrue.guard import usage
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import switched_off
from holdtrue.model.result import ALWAYS, Result

_OLD = timedelta(days=180)
_ARCHIVED = 5  # at most, in one sweep
_LOOKED_AT = 300  # the next sweep goes on from there
_BUCKET: Bucket[dict[str, Any]] = Bucket("sweep", erase_if=never)  # the last sweep's day, and the row it got to


class Swept(Result):
    archived: tuple[str, ...] = field(metadata=ALWAYS)
    dry_run: bool | None = None


@operation
def sweep(session: Session, *, dry_run: bool = False) -> Swept:
    """Archive up to five memories that nobody has written, used or linked for half a year."""
    session.require_user("sweep the store")
    return _sweep(session, dry_run)


def _sweep(session: Session, dry_run: bool) -> Swept:
    if switched_off("USAGE"):
        raise HoldtrueError("no_usage", "Nothing says which memories are unused.", "Unset HOLDTRUE_USAGE.")
    with session.writing(dry_run=dry_run) as plan:
        view = session.view().only_in(plan.home)
        cutoff = (date.fromisoformat(view.today) - _OLD).isoformat()
        start = (_BUCKET.get(session.journal, "last") or {}).get("row", 0)
        old = browse.untouched_since(session.catalog, view, cutoff, start, _LOOKED_AT)
        used = times_given(session)
        idle = [e for e in old if e.record.id not in used and _is_idle(session, plan, e, cutoff)][:_ARCHIVED]
        for entry in idle:
            plan.save(entry.tree, entry.record.archive(plan.now), "swept", entry.path)
        goes_on = len(old) == _LOOKED_AT and len(idle) < _ARCHIVED
        _BUCKET.put(plan, "last", {"day": view.today, "row": old[-1].row if goes_on else 0})
    return Swept(tuple(entry.record.id for entry in idle), dry_run or None)


def sweep_if_due(session: Session) -> tuple[str, ...]:
    """With `auto.sweep`, the day's first new memory brings a sweep. That memory is saved whatever happens here."""
    if session.settings["auto.sweep"] and (_BUCKET.get(session.journal, "last") or {}).get("day") != dates.today():
        with suppress(HoldtrueError), explained():
            return _sweep(session, dry_run=False).archived
    return ()


def times_given(session: Session) -> Counter[str]:
    """How often each memory reached an agent, as far back as the usage ledger goes."""
    listed = (event.get("ids") for event in usage.events(str(session.home)))
    return Counter(str(id) for ids in listed if isinstance(ids, list) for id in ids)


def _is_idle(session: Session, plan: Plan, entry: Entry, cutoff: str) -> bool:
    record = entry.record
    if is_standing(record) or record.enforce or record.id in plan.rules_in_force():
        return False
    if record.review_after or record.expires_at or record.anchors or record.evidence or record.supersedes:
        return False  # it has a life of its own
    changes = session.journal.log(ids=[record.id])
    if any(change.action in ("restored", "reviewed") and change.at >= cutoff for change in changes):
        return False
    everywhere = session.view().of("memory", "page")
    return not Graph(session.catalog, everywhere).around(entry.row, 1)
