"""From a text to its marks."""

import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from holdtrue.checks import anchors, kinds
from holdtrue.checks.anchors import Anchor
from holdtrue.checks.claims import Claim, claims
from holdtrue.checks.findings import Finding, Reference
from holdtrue.checks.marks import Marks, Verified
from holdtrue.checks.memo import Memo
from holdtrue.checks.process import UndecidedError
from holdtrue.checks.repository import Repository
from holdtrue.checks.subject import Subject
from holdtrue.checks.tree import OutdatedError

_UNDECIDED = Finding("undecided")


class Checked(NamedTuple):
    reference: Reference
    finding: Finding


def has_git() -> bool:
    return any(
        os.path.isfile(os.path.join(folder, name)) for folder in os.get_exec_path() for name in ("git", "git.exe")
    )


def references(subject: Subject) -> list[Reference]:
    """Every mention of something checkable, anchors first."""
    said = list(claims(subject.text, subject.folder))
    pinned = list(_pinned(subject, said))
    found = [Reference("anchor", a.name, str(a), max(subject.text.find(a.name), 0)) for a in pinned]
    covered = {anchor.name for anchor in pinned}
    for claim in () if subject.anchors_only else said:
        for kind in kinds.cued_by(claim.text):
            for reference in kind.find(claim):
                if reference.name not in covered:
                    found.append(reference._replace(at=claim.start + reference.at))
    return found


def _pinned(subject: Subject, said: Sequence[Claim]) -> Iterator[Anchor]:
    """This repository's anchors, but for those whose symbol is only prohibited, or was edited out of the text."""
    asserted = set(re.findall(r"\w+", " ".join(claim.text for claim in said)))
    for anchor in filter(None, map(Anchor.parse, subject.anchors)):
        set_by_hand = not anchor.digest and anchor.name not in subject.text
        if anchor.is_of(subject.keys) and (anchor.name in asserted or set_by_hand):
            yield anchor


class Checker:
    def __init__(self, memo: Memo, deadline: float = math.inf) -> None:
        self._memo = memo
        self._repo = Repository(memo, deadline)

    def mark_all(self, subjects: Mapping[str, Subject]) -> dict[str, Marks]:
        """Every text gets a glance at recent history before any gets the rest, so that none starves another."""
        marks: dict[str, Marks] = {}
        waiting = dict(subjects)
        for glancing in (True, False):
            self._repo.history.glance(glancing)
            for id, subject in list(waiting.items()):
                try:
                    marks[id] = self._mark(subject)
                    del waiting[id]
                except _PartlyCheckedError as error:
                    marks[id] = error.marks
        return marks

    def check(self, subject: Subject) -> list[Checked]:
        findings: dict[str, Finding] = {}
        checked = []
        for reference in references(subject):
            if reference.question not in findings:
                findings[reference.question] = self._finding(reference)
            checked.append(Checked(reference, findings[reference.question]))
        return checked

    def summary(self, checked: Sequence[Checked]) -> Marks:
        findings = {reference.question: finding for reference, finding in checked}.values()
        states = [finding.state for finding in findings]
        stale = tuple(dict.fromkeys(finding.stale for finding in findings if finding.stale))
        changed = tuple(finding.place for finding in findings if finding.place)
        holds = "held" in states and set(states) <= {"held", "silent"}
        return Marks(Verified(self._memo.head[:12], states.count("held")) if holds else None, stale, changed)

    def _mark(self, subject: Subject) -> Marks:
        def work_out() -> dict[str, Any]:
            checked = self.check(subject)
            if any(finding is _UNDECIDED for _, finding in checked):
                raise _PartlyCheckedError(self.summary(checked))
            return self.summary(checked).to_json()

        return Marks.from_json(self._memo.answer(subject.question, work_out))

    def _finding(self, reference: Reference) -> Finding:
        check = anchors.check if reference.kind == "anchor" else kinds.named(reference.kind).check

        def work_out() -> list[Any]:
            self._repo.git.check_clock()
            try:
                return check(self._repo, reference).to_json()
            except OutdatedError:
                return check(self._repo, reference).to_json()

        try:
            return Finding.from_json(self._memo.answer(reference.question, work_out))
        except UndecidedError:
            return _UNDECIDED


class _PartlyCheckedError(Exception):
    """What is known so far. It may show a loss, never verifies, and is not cached."""

    def __init__(self, marks: Marks) -> None:
        self.marks = marks
