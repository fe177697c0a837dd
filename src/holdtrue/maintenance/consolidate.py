"""The consolidation plan: what could be tidied, and applying or dismissing one item at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import field, replace
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from holdtrue.checks.marks import StalePath
from holdtrue.checks.stale import stale
from holdtrue.core import lookup, tiers
from holdtrue.core.index import places
from holdtrue.core.index.disputes import rivals_in
from holdtrue.core.index.graph import Graph
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Progress, Session, operation
from holdtrue.core.store import repairs
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.learning.reader.outcome import ReaderReport
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import id_from
from holdtrue.model.result import ALWAYS, Candidate, Result
from holdtrue.model.sentences import sentences
from holdtrue.model.text import Strings, as_list, one_line, shorten
from holdtrue.writing import disputes
from holdtrue.writing.disputes import both_are_true
from holdtrue.writing.gates.neighbours import Models
from holdtrue.writing.gates.whole_store import Pair, clusters, pairs
from holdtrue.writing.gates.word_rules import Comparison, says_no_more
from holdtrue.writing.remember import remember
from holdtrue.writing.request import EXCERPT
from holdtrue.writing.saving import DERIVED_FROM

PREFIX = "plan-"
_WEIGHED = 200  # pairs, for one plan: each costs the models about a tenth of a second
_STALE_SHARE = 0.25  # of its sentences
# By a suggestion's id: its kind and its memories' ids.
DISMISSED: Bucket[dict[str, Any]] = Bucket("dismissed_suggestions", erase_if=never)

_NEIGHBOURS = 2  # of each memory
_CLOSE = 0.4  # a cosine

_AGENT_ITEMS = 15


class Suggestion(Result, kw_only=True):
    id: str  # the same for the same memories, whenever the plan is made
    kind: str  # merge, conflict, dispute, stale, expired or cluster
    reason: str
    memories: tuple[Candidate, ...]
    keep: str = ""  # of a merge, a conflict or a dispute, the memory that applying it keeps


def suggestions(
    session: Session, view: View, progress: Progress | None = None, *, models: Models | None = None, only: str = ""
) -> list[Suggestion]:
    """For the memories that apply here, less what was dismissed. `only` spares the models all but one item's pair."""
    view = view.only_here()
    everything = [e for e in session.catalog.all(view.with_retired()) if e.trust == "trusted" and not e.record.archived]
    everything.sort(key=lambda entry: (entry.record.updated_at, entry.row))
    live = [entry for entry in everything if view.state(entry) != "expired"]
    compared = [p for p in pairs([entry.record for entry in live], progress) if p.akin or p.verdict.kind != "unrelated"]
    settled = list(_by_the_reader(session, live))
    pairs_settled = [{memory.id for memory in item.memories} for item in settled]
    others = _of_pairs(session, live, compared, models or Models.of(session), only, progress)
    found = [
        *settled,
        *(item for item in others if {memory.id for memory in item.memories} not in pairs_settled),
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
        id=_id(kind, entries),
        kind=kind,
        reason=reason,
        memories=tuple(Candidate(r.id, r.name, shorten(one_line(r.text), EXCERPT)) for r in records),
        keep=keep,
    )


def _id(kind: str, entries: Sequence[Entry]) -> str:
    return PREFIX + id_from(" ".join([kind, *sorted(entry.record.id for entry in entries)]))[:8]


def _by_the_reader(session: Session, live: Sequence[Entry]) -> Iterator[Suggestion]:
    by_id = {entry.record.id: entry for entry in live}
    for id, held in repairs.OUTDATED.items(session.journal).items():
        if id in by_id and held.successor in by_id and repairs.outdated(session.journal, by_id[id].record):
            reason = "The reader holds that one replaces the other. Applying archives that, with a pointer."
            yield _suggest("conflict", reason, [by_id[id], by_id[held.successor]], held.successor)


def _of_pairs(
    session: Session, live: list[Entry], compared: list[Pair], models: Models, only: str, progress: Progress | None
) -> Iterator[Suggestion]:
    """What the word rules found, the disputes that are open, and what the fitted model finds among the closest."""
    verdicts = {(p.newer, p.older): p.verdict for p in compared if p.verdict.kind not in ("similar", "unrelated")}
    position_of = {entry.record.id: at for at, entry in enumerate(live)}
    for at, entry in enumerate(live):
        for rival in rivals_in(entry.record.review_note).keys() & position_of.keys() - {entry.record.id}:
            verdicts.setdefault((max(at, position_of[rival]), min(at, position_of[rival])), Comparison("suspect"))
    dismissed = DISMISSED.items(session.journal)

    def is_open(pair: tuple[int, int]) -> bool:
        ids = {_id(kind, [live[at] for at in pair]) for kind in ("dispute", "merge")}
        return pair not in verdicts and (only in ids if only else ids.isdisjoint(dismissed))

    weighed = list(islice(filter(is_open, _close_pairs(session, live, compared, models)), _WEIGHED))
    for done, (newer, older) in enumerate(weighed, 1):
        verdicts[newer, older] = models.compare(live[newer].record, live[older].record)
        if progress:
            progress(done, len(weighed))
    for (newer, older), verdict in verdicts.items():
        item = _of_pair(live[newer], live[older], verdict)
        if item and not (item.kind != "merge" and both_are_true(session, live[newer].record, live[older].record)):
            yield item


def _of_pair(newer: Entry, older: Entry, verdict: Comparison) -> Suggestion | None:
    if verdict.kind == "conflict":
        reason = f"They disagree: {verdict.reason}. Applying archives one in favour of the other."
        return _suggest("conflict", reason, [older, newer], newer.record.id)
    if verdict.kind == "suspect":
        reason = "They may contradict each other. Applying archives one; dismissing says that both are true."
        return _suggest("dispute", reason, [older, newer], newer.record.id)
    if verdict.kind in ("duplicate", "extends"):
        for kept, merged in ((newer, older), (older, newer)):
            is_reworded = verdict.kind == "duplicate" and merged is newer
            if _can_stand_for(kept, merged) and (is_reworded or says_no_more(merged.record, kept.record)):
                reason = "One says all that the other does. Applying archives the other, with a pointer."
                return _suggest("merge", reason, [older, newer], kept.record.id)
    return None


def _can_stand_for(kept: Entry, merged: Entry) -> bool:
    """Nobody may lose the memory by a merge: not a teammate, another project, or the guard."""
    same_readers = kept.tree == merged.tree or not merged.tree.shared
    applies_as_widely = bool(merged.record.project or not kept.record.project)
    as_sure = merged.record.unreviewed or not kept.record.unreviewed
    return same_readers and applies_as_widely and as_sure and not merged.record.enforce


def _stale(session: Session, live: Sequence[Entry]) -> Iterator[Suggestion]:
    by_id = {entry.record.id: entry for entry in live}
    in_git = session.project and (session.project.root / ".git").exists()
    for finding in stale(session).findings if in_git else ():
        if finding.id in by_id and _rests_on(by_id[finding.id].record.text, finding.stale_paths):
            gone = ", ".join(dict.fromkeys(f"{lost.path} {lost.symbol}".strip() for lost in finding.stale_paths))
            reason = f"The repository no longer has {gone}. Applying archives it; `holdtrue stale --fix` rewrites it."
            yield _suggest("stale", reason, [by_id[finding.id]])


def _rests_on(text: str, gone: Sequence[StalePath]) -> bool:
    """Whether so much of a text is about what is gone that it should be archived, and not mended."""
    said = sentences(text)
    names = {PurePosixPath(name).name or name for lost in gone for name in (lost.path, lost.symbol) if name}
    stale_sentences = sum(any(name in sentence for name in names) for sentence in said)
    return bool(gone) and max(stale_sentences, 1) >= _STALE_SHARE * len(said)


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


def _close_pairs(
    session: Session, live: Sequence[Entry], by_words: Sequence[Pair], models: Models
) -> list[tuple[int, int]]:
    """The positions in `live` of a newer and an older memory, the closest pair first.

    The stored embeddings choose them, so nothing is embedded here. Without those, words do.
    """
    space, embedder = models.space, models.weigher and models.weigher.embedder
    if not (space and embedder):
        return [(pair.newer, pair.older) for pair in by_words if pair.akin and models.weigher]
    position_of = {places.place_of(session.catalog.db, entry.row) or 0: at for at, entry in enumerate(live)}
    closeness: dict[tuple[int, int], float] = {}
    for place, position in position_of.items():
        if (vector := space.vector(place)) is None:
            continue
        nearest = space.nearest(vector, session.audience.member, few=True)
        others = [other for other in nearest if other != place and other in position_of]
        for other, cosine in space.cosines(vector, others[:_NEIGHBOURS]).items():
            older, newer = sorted((position, position_of[other]))
            closeness[newer, older] = embedder.on_scale(cosine)
    return sorted((pair for pair in closeness if closeness[pair] >= _CLOSE), key=lambda pair: -closeness[pair])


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
