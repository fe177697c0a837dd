"""Listing everything that the code no longer bears out, in the store or in a file, and mending it."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import field, replace
from pathlib import Path

from holdtrue.checks import rewrite
from holdtrue.checks.checker import Checked, Checker, has_git
from holdtrue.checks.marks import StalePath
from holdtrue.checks.memo import Memo
from holdtrue.checks.memory_checks import anchors_for, open_memo, subjects_of
from holdtrue.checks.subject import Subject
from holdtrue.model import limits
from holdtrue.model.checkout import locate
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.home import home_path
from holdtrue.model.result import ALWAYS, Result
from holdtrue.session import Folder, Progress, Session, explained, operation
from holdtrue.store import files, git
from holdtrue.store.secrets import Redactor

_NO_CHECKOUT = "Nothing was checked: that takes git, and a repository that it can read, with a commit."
_UNDECIDED = "Git could not read all of history, as in a partial clone, so some references were not checked."
_SHALLOW = "This clone is shallow, so earlier removals can't be seen. Run `git fetch --unshallow`."


@frozen(kw_only=True)
class Finding(Result):
    """A record, or a line of a file, that the code contradicts."""

    id: str = ""
    title: str = ""
    file: str = ""
    line: int | None = None
    stale_paths: tuple[StalePath, ...] = ()
    changed: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()  # with `fix`: the id, day and subject of each commit that broke it
    text: str = ""  # with `fix`, where renames allow a rewrite: the words now, and the words offered
    rewrite: str = ""


@frozen(kw_only=True)
class StaleReport(Result):
    commit: str = ""
    checked: int = 0  # records or files
    references_checked: int = 0  # mentions that were found in place, changed or gone
    findings: tuple[Finding, ...] = field(default=(), metadata=ALWAYS)
    rewritten: int | None = None  # findings whose rewrite was saved
    note: str = ""

    @property
    def ok(self) -> bool:
        return not self.findings


@operation
def stale(
    session: Session, *, fix: bool = False, project: Folder | None = None, progress: Progress | None = None
) -> StaleReport:
    """Check all of this project's memories, pages and lines, with no time limit. `fix` adds commits and rewrites."""
    session = session.at(project)
    view, here = session.refresh(whole=True).of("memory", "page", "line"), session.project
    memo = open_memo(session, here)
    if not here or not memo or not _is_readable(memo):
        return StaleReport(note=_NO_CHECKOUT)
    entries = {entry.record.id: entry for entry in session.catalog.all(view.only_here())}
    subjects = subjects_of(here, entries.values())
    checker, findings, states = Checker(memo), [], Counter[str]()
    for done, (id, subject) in enumerate(subjects.items()):
        checked = checker.check(subject)
        states.update(finding.state for _, finding in checked)
        if finding := _finding(checker, checked, Finding(id=id, title=entries[id].record.name)):
            findings.append(_with_fix(finding, memo, checked, subject.text, 0) if fix else finding)
        if progress:
            progress(done + 1, len(subjects))
    return _report(memo, len(entries), states, findings)


@operation
def accept_rewrite(session: Session, finding: Finding) -> bool:
    """Save the rewrite offered for a memory or page, and anchor it afresh. False if its words have since changed."""
    session.require_user("accept a rewrite")
    with session.writing() as plan:
        entry = session.find(finding.id)
        if not entry or not finding.rewrite or entry.record.text != finding.text:
            return False
        session.require_changeable(plan, entry)
        text = Redactor(shared=entry.tree.shared)(finding.rewrite)
        record = replace(entry.record, text=text, anchors=anchors_for(session, text), updated_at=plan.now)
        plan.save(entry.tree, record, "updated", entry.path)
        return True


def stale_files(*paths: Folder, fix: bool = False, project: Folder | None = None) -> StaleReport:
    """Check documents against the repository that each lies in, or else the current one. It needs no store."""
    checkers: dict[str, tuple[Memo, Checker]] = {}
    findings: list[Finding] = []
    states, memo = Counter[str](), None
    for path in [os.fspath(given) for given in paths]:
        text = _read(path)
        memo, folder = _checkout_of(path, project)
        if not memo.head:
            return StaleReport(note=_NO_CHECKOUT)
        if memo.root not in checkers and not _is_readable(memo):
            raise HoldtrueError("git_failed", f"Git can't read {memo.root}.", "Run `git status` there to see why.")
        memo, checker = checkers.setdefault(memo.root, (memo, Checker(memo)))
        checked = checker.check(Subject(text, folder=folder))
        states.update(finding.state for _, finding in checked)
        for number, (start, line, on_line) in rewrite.by_line(text, checked).items():
            if finding := _finding(checker, on_line, Finding(file=path, line=number)):
                findings.append(_with_fix(finding, memo, on_line, line, start, folder) if fix else finding)
    return _report(memo, len(paths), states, findings) if memo else StaleReport()


def accept_line_rewrite(finding: Finding) -> bool:
    """Save the rewrite offered for a line of a file. False if the line has since changed, or is not UTF-8."""
    path, at = Path(os.path.realpath(finding.file)), (finding.line or 0) - 1
    with explained():
        lines = path.read_bytes().split(b"\n")
        if not finding.rewrite or not 0 <= at < len(lines) or finding.text.encode() not in lines[at]:
            return False
        lines[at] = lines[at].replace(finding.text.encode(), finding.rewrite.encode(), 1)
        files.replace(path, b"\n".join(lines))
    return True


def _is_readable(memo: Memo) -> bool:
    """Git refuses, for one, a repository that another user owns."""
    return git.ask(memo.root, "cat-file", "-e", memo.head) is not None


def _read(path: str) -> str:
    try:
        return files.decode(files.read_bounded(os.path.realpath(path), limits.RAW_FILE_BYTES))
    except (FileNotFoundError, ValueError):
        raise HoldtrueError("not_found", f"There is no file {shown(path, 200)}.", "Check the path.") from None
    except UnreadableError as error:
        remedy = "Name the files in it." if os.path.isdir(path) else error.remedy
        raise HoldtrueError("unreadable", f"{shown(path, 200)}: {error.cause}", remedy) from None


def _checkout_of(path: str, project: Folder | None) -> tuple[Memo, str]:
    """The repository that a file speaks of, and the file's folder within it."""
    if project and not (os.path.isabs(project) and os.path.isdir(project)):
        raise HoldtrueError("bad_project", f"{shown(project, 200)} is not a folder's absolute path.", "Give one.")
    folder = Path(path).absolute().parent.resolve()
    for start in [os.fspath(project)] if project else [str(folder), "."]:
        if (checkout := locate(start, home_path())) and checkout.common and has_git():
            inside = folder.is_relative_to(checkout.root) and str(folder) != checkout.root
            return Memo(checkout), folder.relative_to(checkout.root).as_posix() if inside else ""
    cause = f"{shown(path, 200)} is not in a git repository." if has_git() else "The git program was not found."
    raise HoldtrueError("no_repository", cause, "Run this where git is installed, in a checkout or with --project.")


def _finding(checker: Checker, checked: Sequence[Checked], where: Finding) -> Finding | None:
    marks = checker.summary(checked)
    return (
        replace(where, stale_paths=marks.stale_paths, changed=marks.changed) if marks and not marks.verified else None
    )


def _with_fix(
    finding: Finding, memo: Memo, checked: Sequence[Checked], text: str, start: int, folder: str = ""
) -> Finding:
    ids = [lost.commit for lost in finding.stale_paths if lost.commit]
    ids += [rewrite.last_change(memo.root, place) for place in finding.changed]
    describe = ("log", "-1", "--no-show-signature", "--format=%h %as %s")
    commits = tuple((git.ask(memo.root, *describe, id, "--") or id).strip() for id in dict.fromkeys(ids) if id)
    offered = rewrite.rewritten(text, start, checked, folder)
    finding = replace(finding, commits=commits)
    return finding if offered == text else replace(finding, text=text, rewrite=offered)


def _report(memo: Memo, checked: int, states: Counter[str], findings: list[Finding]) -> StaleReport:
    return StaleReport(
        commit=memo.head[:12],
        checked=checked,
        references_checked=states["held"] + states["changed"] + states["gone"],
        findings=tuple(findings),
        note=_SHALLOW if memo.shallow else _UNDECIDED if states["undecided"] else "",
    )
