"""The stale list, kept by a long-lived reader. A record is checked again only when it or its code has changed."""

import json
from collections import Counter
from typing import Any, NamedTuple

from holdtrue.checks import report, stale
from holdtrue.checks.cached_answers import Memo
from holdtrue.checks.checker import Checker
from holdtrue.checks.findings import UNDECIDED
from holdtrue.checks.memory_checks import open_memo, subjects_of
from holdtrue.checks.readiness import git_problem
from holdtrue.checks.report import Finding, StaleReport
from holdtrue.checks.subject import Subject
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.follower import Follower
from holdtrue.core.session import Session
from holdtrue.model.records import Record


class _Group(NamedTuple):
    """The records whose results rest on the same files."""

    basis: dict[str, Any]
    rows: set[int]


class KeptReport:
    def __init__(self) -> None:
        self._follower = Follower()
        self._head = ""
        self._subjects: dict[int, tuple[Record, Subject]] = {}  # by row, the records that name code
        self._unchecked: set[int] = set()
        self._groups: dict[str, _Group] = {}
        self._states: dict[int, Counter[str]] = {}
        self._total: Counter[str] = Counter()
        self._findings: dict[int, Finding] = {}

    def report(self, session: Session, *, again: bool = False) -> StaleReport:
        """What `stale(fix=True)` gives. With `again`, no earlier result is kept."""
        view, project = session.refresh().only_here().of("memory", "page", "line", "edge"), session.project
        memo = open_memo(session, project)
        if not (project and memo) or ((again or memo.head != self._head) and git_problem(memo.root)):
            return stale.stale(session, fix=True)  # which says what is in the way
        self._head = memo.head
        for key in [key for key, group in self._groups.items() if again or not memo.holds(group.basis)]:
            self._unchecked |= self._groups.pop(key).rows
        self._catch_up(session, view)
        checker = Checker(memo)
        rows = sorted(self._unchecked & self._subjects.keys())
        checker.survey_for(self._subjects[row][1] for row in rows)
        for row in rows:
            self._check(memo, checker, row)
        self._unchecked = {row for row in self._unchecked if self._states.get(row, Counter())[UNDECIDED.state]}
        findings = {finding.id: finding for _, finding in sorted(self._findings.items())}
        return stale.summary(memo, len(self._follower.active), +self._total, list(findings.values()))

    def _catch_up(self, session: Session, view: View) -> None:
        came, went, is_first = self._follower.catch_up(session.catalog, view)
        for row in list(self._subjects) if is_first else went:
            self._subjects.pop(row, None)
            self._drop_result(row)
        for entry in filter(stale.is_checkable, session.catalog.first(view, sorted(came), len(came))):
            for subject in subjects_of(session, [entry]).values():
                self._subjects[entry.row] = entry.record, subject
                self._unchecked.add(entry.row)

    def _check(self, memo: Memo, checker: Checker, row: int) -> None:
        record, subject = self._subjects[row]
        with memo.noting() as basis:
            checked = checker.check(subject)
        self._drop_result(row)
        self._groups.setdefault(json.dumps(basis, sort_keys=True), _Group(basis, set())).rows.add(row)
        self._states[row] = Counter(finding.state for _, finding in checked)
        self._total.update(self._states[row])
        if finding := report.of_record(checker, record, checked, fix=True):
            self._findings[row] = finding

    def _drop_result(self, row: int) -> None:
        self._total.subtract(self._states.pop(row, ()))
        self._findings.pop(row, None)
