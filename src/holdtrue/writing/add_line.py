"""Adding a line, and naming what it may have put out of date."""

from dataclasses import replace

from holdtrue.content.lines.opened import Lines
from holdtrue.content.lines.recency import plan_add
from holdtrue.core.session import Session, operation


@operation
def add(session: Session, text: str, *, visibility: str = "", dry_run: bool = False) -> Lines:
    """Add a fact as the newest line, and prune the oldest past `lines.max_lines`."""
    from holdtrue.writing.gates import candidates  # the other line commands must not wait for the gates to load
    from holdtrue.writing.gates.nearest import Models, nearest, worth_naming

    with session.writing(dry_run=dry_run) as plan:
        added = replace(plan_add(session, plan, text, visibility), dry_run=dry_run or None)
        view, stored = session.view().of("memory", "line").only_here(), added.entries[0].text
        found = nearest(session, view, stored, Models.of(session), apart_from=[added.handle])
    close = [near.entry.record for near in worth_naming(stored, found) if near.entry.record.text not in added.pruned]
    similar = tuple(map(candidates.candidate, close[: candidates.SIMILAR]))
    next_step = f"Is one of `similar` now out of date? If it is a line, supersede it by {added.handle}."
    return replace(added, similar=similar, next_step=next_step if similar else "")
