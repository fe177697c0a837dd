"""Texts that the code casts doubt on, each with the files that changed under it. The reader is asked about them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from holdtrue.checks import anchors, drift, evidence, report, stale
from holdtrue.checks.checker import Checker
from holdtrue.checks.checkout.git import UndecidedError, git_problem
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.first_look import Subject
from holdtrue.checks.marking import open_cache, subjects_of
from holdtrue.checks.marks import Checked, CheckResult, Reference
from holdtrue.checks.paths import is_code, is_incidental
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Folder, Session
from holdtrue.core.store.baselines import Baseline
from holdtrue.model.citations import Citation
from holdtrue.model.result import Frozen
from holdtrue.model.text import as_list, digest

_FOR_A_NAME, _SEARCHED = 3, 500  # files that are shown for a name that is gone; changed files that are searched


class CodeChange(NamedTuple):
    """A file at a commit, and today."""

    commit: str
    old_path: str
    path: str
    lines: range = range(0)  # of the old file, that the text rests on
    name: str = ""  # of the definition there that it rests on


class Doubt(Frozen, kw_only=True):
    repo: Repository
    text: str
    reasons: tuple[str, ...]
    changes: tuple[CodeChange, ...]
    commits: tuple[str, ...]  # to blame; "" stands for what is uncommitted

    @property
    def state(self) -> str:
        """Differs once the text or the code in question does."""
        contents = sorted({digest(self.repo.tree.read(change.path)) for change in self.changes})
        return digest("\0".join((self.text, *contents)))[:16]

    def versions(self, change: CodeChange) -> tuple[bytes, bytes]:
        return self.repo.file_at(change.commit, change.old_path), self.repo.tree.read(change.path)

    def elsewhere(self, names: Iterable[bytes]) -> list[CodeChange]:
        """The other files that have changed, those with most of these names first. The code may have gone there."""
        commit, shown, names = self.changes[0].commit, {change.path for change in self.changes}, set(names)
        paths = [path for path in self.repo.changed_since(commit) if is_code(path) and not is_incidental(path)]
        found = {path: sum(name in self.repo.tree.read(path) for name in names) for path in paths[:_SEARCHED]}
        ranked = sorted(found.keys() - shown, key=lambda path: (-found[path], path))
        return [CodeChange(commit, path, path) for path in ranked if found[path]]


def of_memories(session: Session, entries: Sequence[Entry]) -> dict[str, Doubt]:
    """By id: those that are stale or changed, and those whose named code was rewritten."""
    cache, subjects = open_cache(session, session.project), subjects_of(session, entries)
    if not cache or not subjects or git_problem(cache.root):
        return {}
    checker, doubts = Checker(cache), {}
    checker.survey_for(subjects.values())
    for id, subject in subjects.items():
        with suppress(UndecidedError):
            if doubt := _doubt(checker, subject, checker.check(subject)):
                doubts[id] = doubt
    return doubts


def of_lines(path: str, project: Folder | None) -> dict[int, Doubt]:
    """By number, the lines of a document that `stale` flags, and those whose named code was rewritten."""
    text, (cache, folder) = stale.read_document(path), stale.checkout_of(path, project)
    checker = Checker(cache)
    lines = report.by_line(text, checker.check(Subject(text, folder=folder))) if cache.head else {}
    file, doubts = Path(path).resolve(), {}
    is_inside = file.is_relative_to(cache.root)
    baseline = Baseline(commit=cache.head, document=file.relative_to(cache.root).as_posix()) if is_inside else None
    for number, (_, line, checked) in lines.items():
        with suppress(UndecidedError):
            if doubt := _doubt(checker, Subject(line, baseline=baseline), checked):
                doubts[number] = doubt
    return doubts


def _doubt(checker: Checker, subject: Subject, checked: Sequence[Checked]) -> Doubt | None:
    repo, marks = checker.repo, checker.summary(checked)
    alarms = [one for one in checked if one.finding.state in ("gone", "changed")]
    reasons = [f"{f'{lost.path} {lost.symbol}'.strip()}: {lost.evidence}" for lost in marks.stale_paths]
    reasons += (each if " was " in each else f"the definition at {each} has changed" for each in marks.changed)
    changes = [change for one in alarms for change in _changes(repo, *one)]
    commits = list(report.blamed(repo, alarms))
    if subject.baseline and not changes and not marks.other_branch:
        baseline = drift.baseline_of(repo, subject.text, subject.baseline)
        for path, is_deep, name in drift.of(repo, baseline, checked):
            if is_deep:
                reasons.append(f"{name or 'much'} in {path} has changed since this was written")
                changes.append(CodeChange(repo.commit_at(baseline.since), path, path, name=name))
                commits.append(repo.head if repo.file_at(repo.head, path) == repo.tree.read(path) else "")
    changes = [change for change in dict.fromkeys(changes) if not repo.tree.ignores(change.path)]
    if not changes:
        return None
    return Doubt(repo=repo, text=subject.text, reasons=as_list(reasons), changes=tuple(changes), commits=tuple(commits))


def _changes(repo: Repository, reference: Reference, finding: CheckResult) -> Iterator[CodeChange]:
    before = repo.commit_before(next(report.blamed(repo, [Checked(reference, finding)]), ""))
    if reference.kind == "evidence":
        cited, _, since = reference.detail.partition("\0")
        if citation := evidence.resolved(repo, Citation.parse(cited), since):
            path, _, former = evidence.trace(repo, citation)
            old_path = former.path if former else citation.path
            then = evidence.found_in(repo, citation, old_path, repo.file_at(before, old_path)) or citation
            yield CodeChange(before, old_path, path or old_path, range(then.first, then.last + 1))
    elif reference.kind == "anchor":
        path = anchors.Anchor.of(reference).path
        yield CodeChange(before, path, (finding.stale and finding.stale.successor) or path, name=reference.name)
    elif value := finding.value:
        yield CodeChange(before, value.path, value.path, name=value.key.rpartition(".")[2])
    elif (lost := finding.stale) and lost.kind == "file":
        deleted = next(iter(repo.history.deleted(lost.path.removeprefix("./").rstrip("/"))), None)
        path = deleted.path if deleted else lost.path
        yield CodeChange(before, path, lost.successor if lost.successor and not lost.path.endswith("/") else path)
    elif lost:
        word = re.sub(r"[^\w-]", ".", lost.path.rpartition(" ")[2])  # of "Python 3.9", the number
        paths = repo.git.fields("diff-index", "-z", "--name-only", "--no-renames", f"-G{word}", before, "--")
        paths.sort(key=lambda path: (is_incidental(path), not is_code(path)))
        yield from (CodeChange(before, path, path, name=lost.path) for path in paths[:_FOR_A_NAME])
