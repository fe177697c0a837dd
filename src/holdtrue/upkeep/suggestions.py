"""What could be tidied in a store: the items of a consolidation plan."""

from collections.abc import Iterator, Sequence
from typing import Any

from holdtrue.checks.stale import stale
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry
from holdtrue.index.graph import Graph
from holdtrue.model.frozen import frozen
from holdtrue.model.records import id_from
from holdtrue.model.result import Result
from holdtrue.model.text import one_line, shorten
from holdtrue.session import Progress, Session
from holdtrue.store.shelves import Shelf, never
from holdtrue.writing.gates.judge import says_no_more
from holdtrue.writing.gates.pairs import Pair, clusters, pairs
from holdtrue.writing.replies import EXCERPT, Candidate
from holdtrue.writing.saving import DERIVED_FROM

PREFIX = "plan-"
# By a suggestion's id: its kind and its memories' ids.
DISMISSED: Shelf[dict[str, Any]] = Shelf("dismissed_suggestions", erase_if=never)


@frozen(kw_only=True)
class Suggestion(Result):
    id: str  # the same for the same memories, whenever the plan is made
    kind: str  # merge, conflict, stale, expired or cluster
    reason: str
    memories: tuple[Candidate, ...]
    keep: str = ""  # of a merge or a conflict, the memory that applying it keeps


def suggestions(session: Session, view: View, progress: Progress | None = None) -> list[Suggestion]:
    """For the memories that apply here, less what was dismissed."""
    view = view.only_here()
    everything = [e for e in session.catalog.all(view.with_retired()) if e.trust == "trusted" and not e.record.archived]
    everything.sort(key=lambda entry: (entry.record.updated_at, entry.row))
    live = [entry for entry in everything if view.state(entry) != "expired"]
    compared = [p for p in pairs([entry.record for entry in live], progress) if p.akin or p.verdict.kind != "unrelated"]
    found = [
        *filter(None, (_of_pair(live[pair.newer], live[pair.older], pair) for pair in compared)),
        *_stale(session, live),
        *(
            _suggest("expired", f"It expired on {entry.record.expires_at[:10]}. Applying archives it.", [entry])
            for entry in everything
            if view.state(entry) == "expired"
        ),
        *_clusters(session, view, live, compared),
    ]
    dismissed = DISMISSED.items(session.journal)
    groups = [set(value["ids"]) for value in dismissed.values() if value["kind"] == "cluster"]
    return [item for item in found if item.id not in dismissed and not _much_like(item, groups)]


def _suggest(kind: str, reason: str, entries: Sequence[Entry], keep: str = "") -> Suggestion:
    records = [entry.record for entry in entries]
    return Suggestion(
        id=PREFIX + id_from(" ".join([kind, *sorted(record.id for record in records)]))[:8],
        kind=kind,
        reason=reason,
        memories=tuple(Candidate(r.id, r.name, shorten(one_line(r.text), EXCERPT)) for r in records),
        keep=keep,
    )


def _of_pair(newer: Entry, older: Entry, pair: Pair) -> Suggestion | None:
    if pair.verdict.kind == "conflict":
        reason = f"They disagree: {pair.verdict.reason}. Applying archives one in favour of the other."
        return _suggest("conflict", reason, [older, newer], newer.record.id)
    if pair.verdict.kind in ("duplicate", "extends"):
        for kept, merged in ((newer, older), (older, newer)):
            if _can_stand_for(kept, merged):
                reason = "One says all that the other does. Applying archives the other, with a pointer."
                return _suggest("merge", reason, [older, newer], kept.record.id)
    return None


def _can_stand_for(kept: Entry, merged: Entry) -> bool:
    """Nobody may lose the memory by a merge: not a teammate, another project, or the guard."""
    reaches = (kept.tree == merged.tree or not merged.tree.shared) and bool(
        merged.record.project or not kept.record.project
    )
    as_sure = merged.record.unreviewed or not kept.record.unreviewed
    return reaches and as_sure and not merged.record.enforce and says_no_more(merged.record, kept.record)


def _stale(session: Session, live: Sequence[Entry]) -> Iterator[Suggestion]:
    by_id = {entry.record.id: entry for entry in live}
    in_git = session.project and (session.project.root / ".git").exists()
    for finding in stale(session).findings if in_git else ():
        if finding.stale_paths and finding.id in by_id:
            gone = ", ".join(dict.fromkeys(f"{lost.path} {lost.symbol}".strip() for lost in finding.stale_paths))
            reason = f"The repository no longer has {gone}. Applying archives it; `holdtrue stale --fix` rewrites it."
            yield _suggest("stale", reason, [by_id[finding.id]])


def _clusters(session: Session, view: View, live: Sequence[Entry], compared: Sequence[Pair]) -> Iterator[Suggestion]:
    """Memories tied by their words or by links, unless a principle was already drawn from them."""
    places = {entry.row: place for place, entry in enumerate(live)}
    ties = [(p.newer, p.older) for p in compared if p.akin and p.verdict.kind in ("similar", "unrelated")]
    distilled: set[int] = set()
    for arc in Graph(session.catalog, view).all():
        if arc.tail and arc.head and arc.tail.row in places and arc.head.row in places:
            ties.append((places[arc.tail.row], places[arc.head.row]))
            if arc.rel == DERIVED_FROM:
                distilled.update(ties[-1])
    for group in clusters([tie for tie in ties if tie[0] != tie[1] and distilled.isdisjoint(tie)]):
        reason = "These may share a principle. Save it with `remember`, naming them in `crystallizes`."
        yield _suggest("cluster", reason, [live[place] for place in group])


def _much_like(item: Suggestion, dismissed: Sequence[set[str]]) -> bool:
    """A dismissed cluster does not come back because it gained a member."""
    ids = {memory.id for memory in item.memories}
    return item.kind == "cluster" and any(2 * len(ids & group) > len(ids) for group in dismissed)
