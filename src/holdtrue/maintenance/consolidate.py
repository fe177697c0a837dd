"""The consolidation plan: reading it, and applying or dismissing one item at a time."""

from collections import Counter
from dataclasses import field, replace

from holdtrue.core import lookup, tiers
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Progress, Session, operation
from holdtrue.core.store import repairs
from holdtrue.core.store.plan import Plan
from holdtrue.learning.reader.outcome import ReaderReport
from holdtrue.maintenance.suggestions import DISMISSED, PREFIX, Suggestion, suggestions
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import Strings, as_list
from holdtrue.writing import disputes
from holdtrue.writing.remember import remember

_AGENT_ITEMS = 15


class Consolidation(Result):
    count: int
    counts: dict[str, int]  # by kind
    items: tuple[Suggestion, ...] = field(metadata=ALWAYS)
    has_more: bool | None = None
    next_step: str = ""
    reader: ReaderReport | None = None  # what the reader settled first, if the command line set it to work

    @property
    def ok(self) -> bool:
        return not (self.reader and self.reader.failures)


class AppliedSuggestion(Result):
    id: str
    action: str  # applied, dismissed, or the `duplicate` or `conflict` that kept a principle from being saved
    kept: str = ""
    archived: tuple[str, ...] = ()
    next_step: str = ""
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return self.action in ("applied", "dismissed")


def names_suggestion(ids: Strings) -> bool:
    """Whether these ids name an item of the plan, rather than things in the inbox."""
    named = as_list(ids)
    found = any(id.startswith(PREFIX) for id in named)
    if found and len(named) > 1:
        raise HoldtrueError("one_item", "Items of the plan are decided one at a time.", "Give a single id.")
    return found


@operation
def consolidate(
    session: Session, *, limit: int | None = None, offset: int = 0, progress: Progress | None = None
) -> Consolidation:
    """Merges, conflicts, disputes, stale and expired memories, and clusters that may hide a principle.

    It changes nothing. It lists `limit` items after the first `offset`, and counts all.
    """
    view = session.refresh(whole=True)
    tiers.catch_up(session, progress)
    items = suggestions(session, view, progress)
    rest = items[max(offset, 0) :]
    listed = rest[: limit or (None if session.actor == "user" else _AGENT_ITEMS)]
    next_step = "Put each item to the user on its own; `approve` applies it, and `reject` dismisses it for good."
    counts = dict(Counter(item.kind for item in items))
    return Consolidation(len(items), counts, tuple(listed), len(listed) < len(rest) or None, next_step if items else "")


@operation
def apply_suggestion(
    session: Session, id: str, *, keep: str | None = None, text: str | None = None, dry_run: bool = False
) -> AppliedSuggestion:
    """Carry out one item. `keep` picks the side of a merge or conflict; `text` is a cluster's principle."""
    item = _require(session, id)
    ids = [memory.id for memory in item.memories]
    if item.kind == "cluster":
        if not text:
            step = f"Give it as `--text`, or `remember` it with `crystallizes` set to {','.join(ids)}."
            raise HoldtrueError("no_principle", "A cluster is applied by saving its principle.", step)
        saved = remember(session, text, crystallizes=ids, dry_run=dry_run)
        return AppliedSuggestion(
            item.id, "applied" if saved.ok else saved.action, saved.id, (), saved.next_step, saved.dry_run
        )
    if keep and (keep not in ids or not item.keep):
        raise HoldtrueError("bad_keep", f"{item.id} can't keep {shown(keep)}.", "Name a side of a merge or conflict.")
    kept = keep or item.keep
    with session.writing(dry_run=dry_run) as plan:
        retired = [lookup.require(session, id) for id in ids if id != kept]
        if kept:
            _keep(session, plan, lookup.require(session, kept), retired[0], merging=item.kind == "merge")
        for entry in () if kept else retired:
            lookup.require_changeable(session, plan, entry)
            disputes.supersede(plan, entry, "", "archived")
    gone = tuple(entry.record.id for entry in retired)
    return AppliedSuggestion(
        item.id, "applied", kept, gone, f"`holdtrue review restore {gone[0]}` undoes it.", dry_run or None
    )


@operation
def dismiss_suggestion(session: Session, id: str, *, dry_run: bool = False) -> AppliedSuggestion:
    """Leave these memories as they are, and never suggest it again."""
    item = _require(session, id)
    with session.writing(dry_run=dry_run) as plan:
        DISMISSED.put(plan, item.id, {"kind": item.kind, "ids": [memory.id for memory in item.memories]})
        if item.kind in ("conflict", "dispute"):
            for memory in item.memories:
                repairs.OUTDATED.drop(plan, memory.id)
            disputes.keep_both(session, plan, *(lookup.require(session, memory.id) for memory in item.memories))
        plan.log("dismissed", item.id, item.kind)
    return AppliedSuggestion(item.id, "dismissed", dry_run=dry_run or None)


def _require(session: Session, id: str) -> Suggestion:
    """The plan is made afresh, so an item that no longer holds can't be applied."""
    for item in suggestions(session, session.refresh(whole=True), only=id.strip()):
        if item.id == id.strip():
            return item
    raise HoldtrueError("not_found", f"{shown(id)} is not in the plan.", "Read it again with `consolidate`.")


def _keep(session: Session, plan: Plan, kept: Entry, retired: Entry, *, merging: bool) -> None:
    """Names and tags carry over only within a tree, so that nothing private is published."""
    if merging and kept.tree == retired.tree:
        kept = replace(kept, record=disputes.absorbing(kept.record, retired.record))
    disputes.keep_only(session, plan, kept, [retired], "merged" if merging else "archived")
