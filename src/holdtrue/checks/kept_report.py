"""The stale list, kept by a long-lived reader. After a write, only the records that it changed are checked again."""

import time
from collections import Counter

from holdtrue.checks import report, stale
from holdtrue.checks.checker import Checker
from holdtrue.checks.memory_checks import open_memo, subjects_of
from holdtrue.checks.readiness import git_problem
from holdtrue.checks.report import Finding, StaleReport
from holdtrue.checks.subject import Subject
from holdtrue.index.eligibility import View
from holdtrue.index.follower import Follower
from holdtrue.model.records import Record
from holdtrue.session import Session
from holdtrue.store.projects import Project

_FRESH_SECONDS = 60  # the code can change with no commit


class KeptReport:
    def __init__(self) -> None:
        self._follower = Follower()
        self._subjects: dict[int, tuple[Record, Subject]] = {}  # by row, the records that name code
        self._results: dict[int, tuple[Counter[str], Finding | None]] = {}
        self._head, self._checked_at = "", 0.0

    def report(self, session: Session, *, again: bool = False) -> StaleReport:
        """What `stale(fix=True)` gives. All is checked `again` on request, after a commit, and after a minute."""
        view, project = session.refresh().only_here().of("memory", "page", "line", "edge"), session.project
        memo = open_memo(session, project)
        is_old = not memo or again or memo.head != self._head or time.monotonic() - self._checked_at > _FRESH_SECONDS
        if not (project and memo) or (is_old and git_problem(memo.root)):
            return stale.stale(session, fix=True)  # which says what is in the way
        if is_old:
            self._results, self._head, self._checked_at = {}, memo.head, time.monotonic()
        self._catch_up(session, view, project)
        checker, states = Checker(memo), Counter[str]()
        for row, (record, subject) in self._subjects.items():
            if row not in self._results:
                checked = checker.check(subject)
                found = Counter(finding.state for _, finding in checked)
                self._results[row] = found, report.of_record(checker, record, checked, fix=True)
            states.update(self._results[row][0])
        findings = {finding.id: finding for _, finding in self._results.values() if finding}
        return stale.summary(memo, len(self._follower.active), states, list(findings.values()))

    def _catch_up(self, session: Session, view: View, project: Project) -> None:
        came, went, is_first = self._follower.catch_up(session.catalog, view)
        for row in list(self._subjects) if is_first else went:
            self._subjects.pop(row, None)
            self._results.pop(row, None)
        for entry in filter(stale.is_checkable, session.catalog.first(view, sorted(came), len(came))):
            for subject in subjects_of(project, [entry]).values():
                self._subjects[entry.row] = entry.record, subject
