"""Listing everything that the code no longer bears out, in the store or in a file. maintenance/mend.py acts on it."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from holdtrue.checks import report
from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checker import Checker
from holdtrue.checks.checkout.git import git_problem, has_git
from holdtrue.checks.first_look import Subject
from holdtrue.checks.marking import open_cache, subjects_of
from holdtrue.checks.marks import UNDECIDED
from holdtrue.checks.report import StaleFinding, StaleReport
from holdtrue.core.index.browse import Follower
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Folder, Progress, Session, explained, operation
from holdtrue.core.store import files
from holdtrue.core.store.edges import PATH_LABELS
from holdtrue.model import limits
from holdtrue.model.checkout import locate
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.home import home_path
from holdtrue.model.records import Record

_NO_CHECKOUT = "Nothing was checked: that takes a git repository with a commit."
_UNDECIDED = "Git could not read all of history, as in a partial clone, so some references were not checked."
_SHALLOW = "This clone is shallow, so earlier removals can't be seen. Run `git fetch --unshallow`."


@operation
def stale(
    session: Session, *, fix: bool = False, project: Folder | None = None, progress: Progress | None = None
) -> StaleReport:
    """Check all of this project's memories, pages, lines and edges. `fix` adds commits and rewrites."""
    session = session.at(project)
    session.refresh(whole=True)
    memo = open_cache(session, session.project)
    if not session.project or not memo:
        return StaleReport(note=_NO_CHECKOUT)
    if problem := git_problem(memo.root):
        return StaleReport(note=f"{problem.cause} {problem.next_step}", failed=problem.code)
    entries = {entry.record.id: entry for entry in checkable(session)}
    subjects = subjects_of(session, entries.values())
    checker, findings, states = Checker(memo), [], Counter[str]()
    checker.survey_for(subjects.values())
    for done, (id, subject) in enumerate(subjects.items()):
        checked = checker.check(subject)
        states.update(finding.state for _, finding in checked)
        if finding := report.of_record(checker, entries[id].record, checked, fix=fix):
            findings.append(finding)
        if progress:
            progress(done + 1, len(subjects))
    return summary(memo, len(entries), states, findings)


def checkable(session: Session) -> list[Entry]:
    """This project's memories, pages and lines, and the edges that end at a path."""
    view = session.view().only_here()
    edges = filter(is_checkable, session.catalog.all(view.of("edge")))
    return [*session.catalog.all(view.of("memory", "page", "line")), *edges]


def is_checkable(entry: Entry) -> bool:
    record = entry.record
    return record.kind != "edge" or (record.type in PATH_LABELS and not record.supersedes)


def stale_files(*paths: Folder, fix: bool = False, project: Folder | None = None) -> StaleReport:
    """Check documents against the repository that each lies in, or else the current one. It needs no store."""
    checkers: dict[str, tuple[CheckoutCache, Checker]] = {}
    findings: list[StaleFinding] = []
    states, memo = Counter[str](), None
    for path in [os.fspath(given) for given in paths]:
        text = read_document(path)
        memo, folder = checkout_of(path, project)
        if memo.root not in checkers and (problem := git_problem(memo.root)):
            raise problem
        if not memo.head:
            return StaleReport(note=_NO_CHECKOUT)
        memo, checker = checkers.setdefault(memo.root, (memo, Checker(memo)))
        checked = checker.check(Subject(text, folder=folder))
        states.update(finding.state for _, finding in checked)
        for number, (start, line, on_line) in report.by_line(text, checked).items():
            finding = report.described(checker, on_line, StaleFinding(file=path, line=number), fix=fix)
            if fix and (offered := report.rewritten(line, start, on_line, folder)) != line:
                finding = replace(finding, text=line, rewrite=offered, project=os.fspath(project or ""))
            if finding.is_worth_listing:
                findings.append(finding)
    return summary(memo, len(paths), states, findings) if memo else StaleReport()


def accept_line_rewrite(finding: StaleFinding) -> bool:
    """Save the rewrite offered for a line of a file. False if the line or the code has since changed."""
    if not finding.rewrite or not _is_still_offered(finding):
        return False
    path, at = Path(os.path.realpath(finding.file)), (finding.line or 0) - 1
    with explained():
        lines = path.read_bytes().split(b"\n")
        if not 0 <= at < len(lines) or finding.text.encode() not in lines[at]:  # the file is not UTF-8
            return False
        lines[at] = lines[at].replace(finding.text.encode(), finding.rewrite.encode(), 1)
        files.replace(path, b"\n".join(lines))
    return True


def _is_still_offered(finding: StaleFinding) -> bool:
    today = stale_files(finding.file, fix=True, project=finding.project or None).findings
    same_line = [other for other in today if other.line == finding.line]
    if finding.reader:
        alarms = [(other.stale_paths, other.changed) for other in same_line] or [((), ())]
        return (finding.stale_paths, finding.changed) in alarms
    return any(other.offer == finding.offer for other in same_line)


def read_document(path: str) -> str:
    try:
        return files.decode(files.read_bounded(os.path.realpath(path), limits.RAW_FILE_BYTES))
    except (FileNotFoundError, ValueError):
        raise HoldtrueError("not_found", f"There is no file {shown(path, 200)}.", "Check the path.") from None
    except UnreadableError as error:
        remedy = "Name the files in it." if os.path.isdir(path) else error.remedy
        raise HoldtrueError("unreadable", f"{shown(path, 200)}: {error.cause}", remedy) from None


def checkout_of(path: str, project: Folder | None) -> tuple[CheckoutCache, str]:
    """The repository that a file speaks of, and the file's folder within it."""
    if project and not (os.path.isabs(project) and os.path.isdir(project)):
        raise HoldtrueError("bad_project", f"{shown(project, 200)} is not a folder's absolute path.", "Give one.")
    folder = Path(path).absolute().parent.resolve()
    for start in [os.fspath(project)] if project else [str(folder), "."]:
        if (checkout := locate(start, home_path())) and checkout.common and has_git():
            inside = folder.is_relative_to(checkout.root) and str(folder) != checkout.root
            return CheckoutCache(checkout), folder.relative_to(checkout.root).as_posix() if inside else ""
    cause = f"{shown(path, 200)} is not in a git repository." if has_git() else "The git program was not found."
    raise HoldtrueError("no_repository", cause, "Run this where git is installed, in a checkout or with --project.")


def summary(memo: CheckoutCache, checked: int, states: Counter[str], findings: Sequence[StaleFinding]) -> StaleReport:
    return StaleReport(
        commit=memo.head[:12],
        checked=checked,
        references_checked=states["held"] + states["changed"] + states["gone"],
        findings=tuple(findings),
        note=_SHALLOW if memo.shallow else _UNDECIDED if states["undecided"] else "",
    )


class _Group(NamedTuple):
    """The records whose results rest on the same files."""

    basis: dict[str, Any]
    rows: set[int]


class StaleList:
    def __init__(self) -> None:
        self._follower = Follower()
        self._head = ""
        self._subjects: dict[int, tuple[Record, Subject]] = {}  # by row, the records that name code
        self._unchecked: set[int] = set()
        self._groups: dict[str, _Group] = {}
        self._states: dict[int, Counter[str]] = {}
        self._total: Counter[str] = Counter()
        self._findings: dict[int, StaleFinding] = {}

    def report(self, session: Session, *, again: bool = False) -> StaleReport:
        """What `stale(fix=True)` gives. With `again`, no earlier result is kept."""
        view, project = session.refresh().only_here().of("memory", "page", "line", "edge"), session.project
        memo = open_cache(session, project)
        if not (project and memo) or ((again or memo.head != self._head) and git_problem(memo.root)):
            return stale(session, fix=True)  # which says what is in the way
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
        return summary(memo, len(self._follower.active), +self._total, list(findings.values()))

    def _catch_up(self, session: Session, view: View) -> None:
        came, went, is_first = self._follower.catch_up(session.catalog, view)
        for row in list(self._subjects) if is_first else went:
            self._subjects.pop(row, None)
            self._drop_result(row)
        for entry in filter(is_checkable, session.catalog.first(view, sorted(came), len(came))):
            for subject in subjects_of(session, [entry]).values():
                self._subjects[entry.row] = entry.record, subject
                self._unchecked.add(entry.row)

    def _check(self, memo: CheckoutCache, checker: Checker, row: int) -> None:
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
