"""Marking hits by what the code says of them."""

import os
import time
from collections.abc import Iterable
from dataclasses import replace

from holdtrue.checks import kinds
from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.first_look import KEY_WORDS, Subject, key_words, may_name_a_file, may_name_code, may_state_a_value
from holdtrue.checks.marks import CONFIRMED, Marks
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines
from holdtrue.core.store.projects import Project
from holdtrue.model.checkout import locate
from holdtrue.model.home import switched_off
from holdtrue.model.records import Record

_LONG_NOTE = 600  # characters
_ALLOWANCE_MS = 150
_WORKING_SHARE = 0.85  # the rest is for ending git and saving what was learnt
_LEAST_SHARE = 0.7  # is left for work even where loading the checks took longer, or none would ever be done


def marks(
    session: Session, entries: Iterable[Entry], since: float | None = None, *, patience: float = 0
) -> dict[str, Marks]:
    """The marks of those entries that have any, by id.

    All share one time allowance. A second call in one recall gives, as `since`, the `time.monotonic` of the first.
    `patience` adds so many seconds.
    """
    started = time.monotonic() if since is None else since
    subjects = subjects_of(session, entries)
    if not subjects or not (cache := open_cache(session, session.project)):
        return {}
    if any(subject.is_plain for subject in subjects.values()) and (collected := cache.known(KEY_WORDS)):
        subjects = {id: subject for id, subject in subjects.items() if not key_words(*collected).rule_out(subject)}
    known = {id: cache.known(subject.question) for id, subject in subjects.items()}
    found = {id: Marks.from_json(answer) for id, answer in known.items() if answer}
    if unknown := {id: subjects[id] for id, answer in known.items() if answer is None}:
        from holdtrue.checks.checker import Checker
        from holdtrue.checks.checkout.git import has_git

        kinds.cued_by(" ".join(subject.text for subject in unknown.values()))  # loaded before the work is timed
        allowance = _allowance() + patience
        least = allowance * _LEAST_SHARE if since is None else 0
        deadline = max(started + allowance * _WORKING_SHARE, time.monotonic() + least)
        found |= Checker(cache, deadline).mark_all(unknown) if has_git() else {}
    return {id: mark for id, mark in found.items() if mark}


def open_cache(session: Session, project: Project | None) -> CheckoutCache | None:
    """What is known of the project's checkout. None outside git, and before the first commit."""
    checkout = locate(str(project.root), str(session.home)) if project else None
    cache = CheckoutCache(checkout, str(session.home)) if checkout and checkout.common else None
    return cache if cache and cache.head else None


def subjects_of(session: Session, entries: Iterable[Entry]) -> dict[str, Subject]:
    """This project's records are checked whole. Any other speaks of this code only by anchors and evidence."""
    if not (project := session.project):
        return {}
    subjects = {}
    for entry in entries:
        record = entry.record
        ours = project.owns(record.project) if record.project else entry.tree.root.parent == project.root
        if entry.trust != "quarantined" and (subject := _subject(record, project, ours)):
            if record.kind != "edge":
                confirmed, baseline = baselines.in_force(session.journal, record)
                subject = subject if confirmed is record else _subject(confirmed, project, ours) or Subject("")
                baseline = replace(baseline, document=entry.path) if record.kind == "instruction" else baseline
                subject = subject._replace(baseline=baseline if ours else None)
            subjects[record.id] = subject
    return subjects


def _subject(record: Record, project: Project, ours: bool) -> Subject | None:
    if record.kind == "edge":
        return Subject("", when=f"path: {record.links[1]}") if ours else None
    anchors = record.anchors
    if anchors and switched_off("ANCHORS"):
        anchors = tuple(anchor for anchor in anchors if anchor.startswith(CONFIRMED))
    subject = Subject(record.text, anchors, project.keys, evidence=record.evidence)
    if not ours:
        return subject._replace(anchors_only=True) if anchors or record.evidence else None
    title = record.title if record.kind in ("memory", "page") else ""
    when, enforce = "\n".join(record.when), "\n".join(record.enforce)
    text = f"{record.text}\n{title}"
    has_paths_in_force = (when or enforce) and may_name_a_file(f"{when} {enforce}")
    is_plain = not (anchors or record.evidence or may_name_code(text) or has_paths_in_force)
    if is_plain and not may_state_a_value(text):
        return None
    is_long = len(record.text) > _LONG_NOTE
    return subject._replace(title=title, when=when, enforce=enforce, is_plain=is_plain, is_long_note=is_long)


def _allowance() -> float:
    given = os.environ.get("HOLDTRUE_CHECKS_MS", "").strip()
    return (int(given) if given.isdecimal() and len(given) < 10 else _ALLOWANCE_MS) / 1000
