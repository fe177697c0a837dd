"""From a text to its marks: find what it names, and have each of those checked."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from holdtrue.checks import anchors, drift, evidence, kinds
from holdtrue.checks.anchors import Anchor, is_of
from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Check, Repository
from holdtrue.checks.checkout.working_tree import OldCacheError
from holdtrue.checks.claims import CodeClaim, changes, claims, prohibitions
from holdtrue.checks.first_look import KEY_WORDS, KeyWords, Subject, key_words
from holdtrue.checks.kinds import files
from holdtrue.checks.marks import (
    CONFIRMED,
    DIFFERS,
    HELD,
    HIDDEN,
    NEVER_HAD,
    UNDECIDED,
    Checked,
    CheckResult,
    Marks,
    OnBranch,
    Reference,
    Verified,
)
from holdtrue.model import citations
from holdtrue.model.citations import Citation
from holdtrue.model.text import digest

_NO_OBJECTION = {"held", "silent", "never had", "followed"}
# These references are not found by a kind's `find`.
_OTHER_CHECKS: dict[str, Check] = {
    "anchor": anchors.check,
    "evidence": evidence.check,
    files.IN_PROSE: files.check_mention,
    files.IN_FORCE: files.check_mention,
}
# Whether only recent history is read, and the kind that waits. Values take the widest search of the tree.
_ROUNDS = ((True, "value"), (True, ""), (False, ""))
# Seconds for collecting the tree's key words: about what checking a plain text takes, and the least that is given.
_SURVEY_PER_TEXT, _SURVEY_IN_A_RECALL, _SURVEY_IN_A_REPORT = 0.002, 0.025, 0.3


def confirmation(checked: Checked) -> str:
    """What "still true" adds to a memory's anchors. It silences this finding, and no later change of the thing."""
    reference, finding = checked
    now = finding.value.now if finding.value else finding.stale.successor if finding.stale else ""
    return CONFIRMED + digest(f"{reference.kind}\0{reference.name}\0{now}")[:8]


class Checker:
    def __init__(self, cache: CheckoutCache, deadline: float = math.inf) -> None:
        self._put_off = ""
        self._key_words: KeyWords | None = None
        self.repo = Repository(cache, deadline)

    def survey_for(self, subjects: Iterable[Subject], least: float = _SURVEY_IN_A_REPORT) -> None:
        """Collect the tree's key words, for as long as is worth it, to rule out plain texts now or at a later call."""
        if plain := sum(subject.is_plain for subject in subjects):
            from holdtrue.checks.values.repository_settings import collect_key_words

            collect = partial(collect_key_words, self.repo, max(plain * _SURVEY_PER_TEXT, least))
            with suppress(UndecidedError):
                self._key_words = key_words(*self.repo.cache.answer(KEY_WORDS, collect))

    def mark_all(self, subjects: Mapping[str, Subject]) -> dict[str, Marks]:
        """Every text gets a glance at recent history before any gets the rest, so that none starves another."""
        marks: dict[str, Marks] = {}
        waiting = dict(subjects)
        for glancing, put_off in _ROUNDS:
            self._put_off = put_off
            self.repo.history.glance(glancing)
            for id, subject in list(waiting.items()):
                try:
                    marks[id] = self._mark(subject)
                    del waiting[id]
                except _PartlyCheckedError as error:
                    marks[id] = error.marks
        if self.repo.git.is_out_of_time():
            return marks | {id: replace(marks[id], unfinished=True) for id in waiting}
        self.survey_for(subjects.values(), _SURVEY_IN_A_RECALL)
        return marks

    def check(self, subject: Subject) -> list[Checked]:
        if self._key_words and self._key_words.rule_out(subject):
            return []
        findings: dict[str, CheckResult] = {}
        checked = []
        for reference in references(subject):
            if reference.question not in findings:
                findings[reference.question] = self._finding(reference)
            one = Checked(reference, findings[reference.question])
            is_confirmed = (one.finding.stale or one.finding.value) and confirmation(one) in subject.anchors
            checked.append(Checked(reference, HIDDEN) if is_confirmed else one)
        held = citations.cited(tuple(finding.cited for _, finding in checked if finding.cited))
        return [Checked(one.reference, self._beside_evidence(*one, held)) for one in checked] if held else checked

    def _beside_evidence(self, reference: Reference, finding: CheckResult, held: Sequence[Citation]) -> CheckResult:
        """Cited lines that hold speak for the definition around them, and for their file under its new name."""
        anchor = Anchor.of(reference) if reference.kind == "anchor" else None
        if finding.stale and (path := finding.stale.successor) in (lines.path for lines in held):
            if anchor:
                there = reference._replace(detail=str(anchor._replace(path=path)))
                if self._beside_evidence(there, self._finding(there), held) != HELD:
                    return finding
            return finding._replace(state="followed")  # no alarm, but `--fix` offers the new name
        try:
            is_within = anchor and finding.place and any(anchors.contains(self.repo, anchor, each) for each in held)
        except UndecidedError:
            return UNDECIDED
        return HELD if is_within else finding

    def summary(self, checked: Sequence[Checked]) -> Marks:
        distinct = {one.reference.question: one for one in checked}.values()
        states = [finding.state for _, finding in distinct]
        holds = "held" in states and set(states) <= _NO_OBJECTION
        values = {finding.value: None for _, finding in distinct if finding.value}
        explained = {value.place for value in values}  # an anchored constant's value says more than its anchor
        places = [finding.place for _, finding in distinct if finding.place and finding.place not in explained]
        lost = [finding.stale for _, finding in distinct if finding.stale and finding.state == "gone"]
        elsewhere = [OnBranch(one.name, one.kind, finding.branch) for one, finding in distinct if finding.branch]
        return Marks(
            verified=Verified(self.repo.head[:12], states.count("held")) if holds else None,
            stale_paths=tuple(dict.fromkeys(lost)),
            changed=(*map(str, values), *places),
            evidence=tuple(finding.cited for _, finding in distinct if finding.cited),
            other_branch=tuple(dict.fromkeys(elsewhere)),
        )

    def _mark(self, subject: Subject) -> Marks:
        def work_out() -> dict[str, Any]:
            checked = self.check(subject)
            if any(finding == UNDECIDED for _, finding in checked):
                raise _PartlyCheckedError(self.summary(checked))
            return self._unless_drifted(subject, checked, self.summary(checked)).to_json()

        return Marks.from_json(self.repo.cache.answer(subject.question, work_out))

    def _unless_drifted(self, subject: Subject, checked: Sequence[Checked], marks: Marks) -> Marks:
        if not (marks.verified and subject.baseline):
            return marks
        try:
            baseline = drift.baseline_of(self.repo, subject.text, subject.baseline)
            has_drifted = any(drift.of(self.repo, baseline, checked))
        except UndecidedError:
            raise _PartlyCheckedError(replace(marks, verified=None)) from None
        verified = replace(marks.verified, confirmed_by=subject.baseline.confirmed_by)
        return replace(marks, verified=None if has_drifted else verified)

    def _finding(self, reference: Reference) -> CheckResult:
        def work_out() -> list[Any]:
            self.repo.git.check_clock()
            if reference.kind == self._put_off:
                raise UndecidedError
            try:
                return self._look(reference).to_json()
            except OldCacheError:
                return self._look(reference).to_json()

        try:
            return CheckResult.from_json(self.repo.cache.answer(reference.question, work_out))
        except UndecidedError:
            return UNDECIDED

    def _look(self, reference: Reference) -> CheckResult:
        check = _OTHER_CHECKS.get(reference.kind) or kinds.named(reference.kind).check
        finding = check(self.repo, reference)
        return (self.repo.on_a_branch(reference, check) or finding) if finding in (NEVER_HAD, DIFFERS) else finding


class _PartlyCheckedError(Exception):
    """What is known so far. It may show a loss, never verifies, and is not cached."""

    def __init__(self, marks: Marks) -> None:
        self.marks = marks


def references(subject: Subject) -> list[Reference]:
    """Anchors come first, and stand for their symbols wherever else those are named."""
    told = (subject.text, subject.folder, subject.title)
    said = [claim._replace(is_in_a_long_note=subject.is_long_note) for claim in claims(*told)]
    anchored = list(_anchors_to_check(subject, said))
    pinned = [Reference("anchor", a.name, str(a), max(subject.text.find(a.name), 0)) for a in anchored]
    pinned += _evidence(subject)
    if subject.anchors_only:
        return pinned
    outcomes = list(_outcomes(subject))
    left_by_a_change = {reference.at for reference in outcomes}
    in_prose = _in_prose(subject.text, said, subject.folder)
    stated = (one for one in in_prose if one.kind != "value" or one.at not in left_by_a_change)
    found = [*stated, *outcomes, *_in_title(subject, said), *_in_force(subject)]
    covered = {anchor.name for anchor in anchored}
    return [*pinned, *(reference for reference in found if reference.name not in covered)]


def _evidence(subject: Subject) -> Iterator[Reference]:
    for citation in citations.cited(tuple(subject.evidence)):
        if citation.pin and is_of(citation.repository, subject.keys):
            yield Reference("evidence", citation.path, str(citation), field="evidence")
        elif not citation.pin and subject.baseline:
            yield Reference("evidence", citation.path, f"{citation}\0{subject.baseline.since}", field="evidence")


def _anchors_to_check(subject: Subject, said: Sequence[CodeClaim]) -> Iterator[Anchor]:
    """This repository's anchors, but for those whose symbol is only prohibited, or was edited out of the text."""
    asserted = set(re.findall(r"\w+", " ".join(claim.text for claim in said)))
    for anchor in filter(None, map(Anchor.parse, subject.anchors)):
        set_by_hand = not anchor.digest and anchor.name not in subject.text
        if is_of(anchor.repository, subject.keys) and (anchor.name in asserted or set_by_hand):
            yield anchor


def _in_prose(text: str, said: Sequence[CodeClaim], folder: str) -> Iterator[Reference]:
    claimed = set()
    for claim in said:
        for kind in kinds.cued_by(claim.text):
            for reference in kind.find(claim):
                claimed.add(claim.start + reference.at)
                yield reference._replace(at=claim.start + reference.at)
    for start, sentence in prohibitions(text):
        for reference in files.mentions(files.IN_PROSE, sentence, folder):
            if start + reference.at not in claimed:
                yield reference._replace(at=start + reference.at)


def _outcomes(subject: Subject) -> Iterator[Reference]:
    """The values that changes have left. A long note may tell of many in turn, so there they are history."""
    for claim in () if subject.is_long_note else changes(subject.text, subject.folder, subject.title):
        yield from (value._replace(at=claim.start + value.at) for value in kinds.named("value").find(claim))


def _in_title(subject: Subject, said: Sequence[CodeClaim]) -> Iterator[Reference]:
    """A title that only labels history or a prohibition, by naming what the text doesn't claim, is no claim."""
    asserted = " ".join(claim.text for claim in said)
    for reference in _in_prose(subject.title, list(claims(subject.title)), ""):
        is_prohibited = (reference.name in sentence for _, sentence in prohibitions(subject.text))
        if reference.name in asserted or reference.name not in subject.text:
            yield reference._replace(field="title")
        elif reference.kind in ("file", files.IN_PROSE) and any(is_prohibited):
            yield reference._replace(kind=files.IN_PROSE, field="title")


def _in_force(subject: Subject) -> Iterator[Reference]:
    for field, text in (("when", subject.when), ("enforce", subject.enforce)):
        yield from (reference._replace(field=field) for reference in files.mentions(files.IN_FORCE, text))
