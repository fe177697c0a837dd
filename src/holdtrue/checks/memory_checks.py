"""Marking hits by what the code says of them, and anchoring new memories to it."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from holdtrue.checks.marks import Marks, StalePath, Verified
from holdtrue.checks.memo import Memo
from holdtrue.checks.sniff import may_name_a_file, may_name_code
from holdtrue.checks.subject import Subject
from holdtrue.index.entry import Entry
from holdtrue.model.checkout import locate
from holdtrue.model.home import switched_off
from holdtrue.session import Session
from holdtrue.store.projects import Project

__all__ = ["Marks", "StalePath", "Verified", "anchors_for", "marks"]

_ALLOWANCE_MS = 150
_WORKING_SHARE = 0.85  # the rest is for ending git and saving what was learnt
_LEAST_SHARE = 0.5  # is left for work even where loading the checks took longer, or none would ever be done
_ANCHORING_SECONDS = 5


def marks(session: Session, entries: Iterable[Entry]) -> dict[str, Marks]:
    """The marks of those entries that have any, by id. All share one time allowance, so call it once a recall."""
    started = time.monotonic()
    project = session.project
    subjects = subjects_of(project, entries) if project else {}
    memo = open_memo(session, project) if subjects else None
    if not memo:
        return {}
    known = {id: memo.known(subject.question) for id, subject in subjects.items()}
    found = {id: Marks.from_json(answer) for id, answer in known.items() if answer}
    if unknown := {id: subjects[id] for id, answer in known.items() if answer is None}:
        from holdtrue.checks.checker import Checker, has_git

        allowance = _allowance()
        deadline = max(started + allowance * _WORKING_SHARE, time.monotonic() + allowance * _LEAST_SHARE)
        found |= Checker(memo, deadline).mark_all(unknown) if has_git() else {}
    return {id: mark for id, mark in found.items() if mark}


def anchors_for(session: Session, text: str) -> tuple[str, ...]:
    """An anchor for each symbol that the text names together with the file that defines it."""
    if switched_off("ANCHORS") or not may_name_a_file(text):
        return ()
    project = session.project
    if not project or not (memo := open_memo(session, project)):
        return ()
    from holdtrue.checks import anchors
    from holdtrue.checks.process import UndecidedError
    from holdtrue.checks.repository import Repository

    with suppress(UndecidedError):
        repo = Repository(memo, time.monotonic() + _ANCHORING_SECONDS)
        return tuple(map(str, anchors.take(repo, text, project.keys[0])))
    return ()


def open_memo(session: Session, project: Project | None) -> Memo | None:
    """What is known of the project's checkout. None outside git, and before the first commit."""
    checkout = locate(str(project.root), str(session.home)) if project else None
    memo = Memo(checkout, str(session.home)) if checkout and checkout.common else None
    return memo if memo and memo.head else None


def subjects_of(project: Project, entries: Iterable[Entry]) -> dict[str, Subject]:
    """This project's records are checked whole. Any other speaks of this code only through its anchors."""
    subjects = {}
    for entry in entries:
        record = entry.record
        anchors = () if switched_off("ANCHORS") else record.anchors
        ours = project.owns(record.project) if record.project else entry.tree.root.parent == project.root
        if entry.trust != "quarantined" and (anchors or (ours and may_name_code(record.text))):
            subjects[record.id] = Subject(record.text, anchors, project.keys, anchors_only=not ours)
    return subjects


def _allowance() -> float:
    given = os.environ.get("HOLDTRUE_CHECKS_MS", "").strip()
    return (int(given) if given.isdecimal() and len(given) < 10 else _ALLOWANCE_MS) / 1000
