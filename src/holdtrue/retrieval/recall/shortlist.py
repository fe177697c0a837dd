"""Choosing the brief's memories by worth: what holds for every task, what was often needed, what the branch touches."""

import math
import os
from collections.abc import Callable, Iterable

from holdtrue.core.index import highlights, hints
from holdtrue.core.index.graph import governing
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import git
from holdtrue.english.personal import is_personal
from holdtrue.guard.globs import Glob
from holdtrue.model import cues
from holdtrue.model.checkout import Checkout
from holdtrue.model.records import Record
from holdtrue.retrieval.recall.brief_text import Shortlist
from holdtrue.retrieval.recall.cautions import cautions
from holdtrue.retrieval.recall.habits import Habits

MOST = 60  # more lines than this never fit
_MOST_NEEDED = 20
_LOOKED_AT = 600  # memories, where the instruction files already say the worthiest
_ALL_FIT = 8  # with so few, the order hardly matters, and git is not asked
_FOR_EACH_DOUBLING = 1.5  # of the times that a memory was needed
_ON_THE_BRANCH = 4.0
_OPENING = 400  # characters
_MOST_FILES = 200
_MAIN_BRANCHES = ("origin/HEAD", "main", "master")
_GIT_SECONDS = 1
_CHECK_SECONDS = 2  # once for each commit, since the results are cached


def choose(session: Session, view: View, already_read: Callable[[Record], bool]) -> Shortlist:
    catalog, here = session.catalog, view.only_here().of("memory", "instruction")
    worthiest = highlights.worthiest(catalog, here, MOST)
    if sum(already_read(entry.record) for entry, _ in worthiest) > MOST // 4:
        worthiest = highlights.worthiest(catalog, here, _LOOKED_AT)
    standing = catalog.standing(here, _LOOKED_AT)
    needed = dict(Habits(str(session.home)).needed().most_common(_MOST_NEEDED))
    touched = _on_the_branch(session, here) if len(worthiest) > _ALL_FIT else set()
    worth = {entry.record.id: (entry, value) for entry, value in worthiest}
    for entry in (*standing, *catalog.with_ids(here, {*needed, *touched} - worth.keys())):
        if not cues.is_muted(entry.record.when):
            worth[entry.record.id] = entry, highlights.worth(entry.record)

    def total(id: str) -> float:
        return worth[id][1] + _FOR_EACH_DOUBLING * math.log2(1 + needed.get(id, 0)) + _ON_THE_BRANCH * (id in touched)

    ranked = [worth[id][0] for id in sorted(worth, key=lambda id: (-total(id), id))]
    fresh = [entry for entry in ranked if not already_read(entry.record)]
    speakers = {entry.record.id: entry.record.author for entry in fresh if _speaks_for_another(session, entry)}
    rows = {entry.row for entry in standing if entry.record.id not in speakers}
    preferences = [entry for entry in fresh if entry.row in rows][:MOST]
    others = [entry for entry in fresh if entry.row not in rows][:MOST]
    doubts = cautions(session, here, others + preferences, patience=_CHECK_SECONDS)
    others.sort(key=lambda entry: doubts.get(entry.record.id, "").startswith("stale"))
    doubts |= {id: "; ".join(filter(None, (doubts.get(id), f"said by {name}"))) for id, name in speakers.items()}
    known = sum(entry.record.kind == "memory" and already_read(entry.record) for entry in ranked)
    return Shortlist(preferences, others, doubts, known, catalog.count(view.only_here()))


def _speaks_for_another(session: Session, entry: Entry) -> bool:
    """Whether the "I" of a shared memory may be somebody other than the reader."""
    record = entry.record
    return entry.tree.shared and record.author not in ("", session.member) and is_personal(record.text[:_OPENING])


def is_on_main(root: str) -> bool:
    return Checkout(root).branch() in _MAIN_BRANCHES


def _on_the_branch(session: Session, view: View) -> set[str]:
    """The ids of the memories about files that differ from the main branch's."""
    db = session.catalog.db
    if not view.project or not hints.has_path_hints(db):
        return set()
    root, keys = str(view.project.root), view.project.visible_keys
    paths = [os.path.join(root, name) for name in _changed_files(root)]
    kinds = (cues.PATH, hints.ANCHOR, hints.MENTION)
    ids = {id for path in paths for kind in kinds for id in hints.about(db, kind, root, path, keys)}
    governors = governing(session.catalog, view) if ids else ()
    return ids | {entry.record.id for entry, glob in governors if any(map(Glob(glob, root).covers, paths))}


def _changed_files(root: str) -> Iterable[str]:
    for main in ("HEAD",) if is_on_main(root) else _MAIN_BRANCHES:
        options = ("--name-only", "-z", "--no-renames", "--merge-base", main, "--")
        if (names := git.ask(root, "diff", *options, timeout=_GIT_SECONDS)) is not None:
            return filter(None, names.split("\0")[:_MOST_FILES])
    return ()
