"""Listing everything that the code no longer bears out, in the store or in a file. maintenance/mend.py acts on it."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from holdtrue.checks import report
from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checker import Checker
from holdtrue.checks.checkout.git import git_problem, has_git
from holdtrue.checks.first_look import Subject
from holdtrue.checks.marking import open_cache, subjects_of
from holdtrue.checks.marks import UNDECIDED
from holdtrue.checks.report import StaleFinding, StaleReport
from holdtrue.core.index.browse import Follower
from holdtrue.core.index.view import Entry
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
    return StaleList(fix=fix).report(session, progress=progress)


class _Result(NamedTuple):
    basis: str  # what it rests on, as JSON; "" if it must be checked again in any case
    states: list[str]
    finding: StaleFinding | None


class StaleList:
    """The viewer keeps one. It checks a record again only when that or its code has changed."""

    def __init__(self, *, fix: bool = True) -> None:
        self._fix = fix
        self._follower = Follower()
        self._head = ""
        self._rows: set[int] = set()  # of the records that can be checked
        self._subjects: dict[int, tuple[Record, Subject]] = {}  # by row, those that name code
        self._results: dict[int, _Result] = {}

    def report(self, session: Session, *, again: bool = False, progress: Progress | None = None) -> StaleReport:
        """With `again`, no earlier result is kept."""
        if not (cache := open_cache(session, session.project)):
            return StaleReport(note=_NO_CHECKOUT)
        if (again or cache.head != self._head) and (problem := git_problem(cache.root)):
            return StaleReport(note=f"{problem.cause} {problem.next_step}", failed=problem.code)
        self._head = cache.head
        self._catch_up(session)
        bases = {result.basis for result in self._results.values()}
        sound = {basis for basis in bases if basis and not again and cache.holds(json.loads(basis))}
        kept = {row: each for row, each in self._results.items() if each.basis in sound}
        checker, due = Checker(cache), [row for row in self._subjects if row not in kept]
        checker.survey_for(self._subjects[row][1] for row in due)
        for done, row in enumerate(due, 1):
            self._results[row] = self._result(checker, *self._subjects[row])
            if progress:
                progress(done, len(due))
        results = [result for _, result in sorted(self._results.items())]
        findings = {result.finding.id: result.finding for result in results if result.finding}
        states = [state for result in results for state in result.states]
        return _summary(cache, len(self._rows), states, list(findings.values()))

    def _catch_up(self, session: Session) -> None:
        view = session.refresh().only_here().of("memory", "page", "line", "edge")
        came, went, is_first = self._follower.catch_up(session.catalog, view)
        for row in list(self._rows) if is_first else went:
            self._rows.discard(row)
            self._subjects.pop(row, None)
            self._results.pop(row, None)
        for entry in filter(_is_checkable, session.catalog.first(view, sorted(came), len(came))):
            self._rows.add(entry.row)
            if subject := subjects_of(session, [entry]).get(entry.record.id):
                self._subjects[entry.row] = entry.record, subject

    def _result(self, checker: Checker, record: Record, subject: Subject) -> _Result:
        with checker.repo.cache.noting() as basis:
            checked = checker.check(subject)
        states = [finding.state for _, finding in checked]
        rests_on = "" if UNDECIDED.state in states else json.dumps(basis, sort_keys=True)
        return _Result(rests_on, states, report.of_record(checker, record, checked, fix=self._fix))


def checkable(session: Session) -> list[Entry]:
    """This project's memories, pages and lines, and the edges that end at a path."""
    view = session.view().only_here()
    edges = filter(_is_checkable, session.catalog.all(view.of("edge")))
    return [*session.catalog.all(view.of("memory", "page", "line")), *edges]


def _is_checkable(entry: Entry) -> bool:
    record = entry.record
    return record.kind != "edge" or (record.type in PATH_LABELS and not record.supersedes)


def stale_files(*paths: Folder, fix: bool = False, project: Folder | None = None) -> StaleReport:
    """Check documents against the repository that each lies in, or else the current one. It needs no store."""
    checkers: dict[str, Checker] = {}
    findings: list[StaleFinding] = []
    states, cache = list[str](), None
    for path in [os.fspath(given) for given in paths]:
        text = read_document(path)
        cache, folder = checkout_of(path, project)
        if cache.root not in checkers and (problem := git_problem(cache.root)):
            raise problem
        if not cache.head:
            return StaleReport(note=_NO_CHECKOUT)
        checker = checkers.setdefault(cache.root, Checker(cache))
        checked = checker.check(Subject(text, folder=folder))
        states += (finding.state for _, finding in checked)
        for number, (start, line, on_line) in report.by_line(text, checked).items():
            finding = report.described(checker, on_line, StaleFinding(file=path, line=number), fix=fix)
            if fix and (offered := report.rewritten(line, start, on_line, folder)) != line:
                finding = replace(finding, text=line, rewrite=offered, project=os.fspath(project or ""))
            if finding.is_worth_listing:
                findings.append(finding)
    return _summary(cache, len(paths), states, findings) if cache else StaleReport()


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


def _summary(cache: CheckoutCache, checked: int, states: list[str], findings: Sequence[StaleFinding]) -> StaleReport:
    return StaleReport(
        commit=cache.head[:12],
        checked=checked,
        references_checked=sum(state in ("held", "changed", "gone") for state in states),
        findings=tuple(findings),
        note=_SHALLOW if cache.shallow else _UNDECIDED if UNDECIDED.state in states else "",
    )
