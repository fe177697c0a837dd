"""What `stale` answers: each finding, with the commits to blame and the rewrite on offer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import field, replace

from holdtrue.checks import anchors, rewrite
from holdtrue.checks.checker import Checker
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.findings import Checked
from holdtrue.checks.marks import ChangedValue, StalePath
from holdtrue.core.store import git
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import digest


@frozen
class Edit(Result):
    """A part of a rewrite that lies outside the text."""

    field: str  # title, when or enforce
    old: str
    new: str


@frozen(kw_only=True)
class Finding(Result):
    """A record, or a line of a file, that the code contradicts."""

    id: str = ""
    kind: str = ""  # of a record that is not a memory: page, line or edge
    title: str = ""
    file: str = ""
    line: int | None = None
    stale_paths: tuple[StalePath, ...] = ()
    changed: tuple[str, ...] = ()
    values: tuple[ChangedValue, ...] = ()  # those of `changed` that are values, field by field
    commits: tuple[str, ...] = ()  # with `fix`: the id, day and subject of each commit that broke it
    text: str = ""  # with `fix`, where there is a rewrite: the words now, and the words offered
    rewrite: str = ""
    edits: tuple[Edit, ...] = ()
    left: tuple[str, ...] = ()  # renamed paths that stay in the text, as in a sentence about the past
    project: str = ""  # the one that a file was checked against, if it was given
    reader: str = ""  # its word on a line of a file: rewritten, still_true or outdated

    @property
    def offer(self) -> str:
        """Names the rewrite as it was shown, for a form to send back."""
        return digest(repr((self.id, self.text, self.rewrite, self.edits)))

    @property
    def is_worth_listing(self) -> bool:
        return bool(self.stale_paths or self.changed or self.rewrite)


@frozen(kw_only=True)
class StaleReport(Result):
    commit: str = ""
    checked: int = 0  # records or files
    references_checked: int = 0  # mentions that were found in place, changed or gone
    findings: tuple[Finding, ...] = field(default=(), metadata=ALWAYS)
    rewritten: int | None = None  # findings whose rewrite was saved
    reader: Result | None = None  # what came of the `repair` jobs, or what they would cost
    failed: str = ""  # an error's code, when git could not do the checks
    note: str = ""

    @property
    def ok(self) -> bool:
        return not self.findings and not self.failed


def of_record(checker: Checker, record: Record, checked: Sequence[Checked], *, fix: bool) -> Finding | None:
    where = Finding(id=record.id, kind="" if record.kind == "memory" else record.kind, title=record.name)
    finding = described(checker, checked, where, fix=fix)
    if fix:
        finding = _with_rewrite(finding, record, checked)
    return finding if finding.is_worth_listing else None


def described(checker: Checker, checked: Sequence[Checked], where: Finding, *, fix: bool) -> Finding:
    marks = checker.summary(checked)
    values = tuple(dict.fromkeys(finding.value for _, finding in checked if finding.value))
    commits = dict.fromkeys(filter(None, blamed(checker.repo, checked))) if fix else ()
    lines = tuple(_one_line_log(checker.repo.memo.root, commit) for commit in commits)
    return replace(where, stale_paths=marks.stale_paths, changed=marks.changed, values=values, commits=lines)


def blamed(repo: Repository, checked: Sequence[Checked]) -> Iterator[str]:
    """The commit behind each finding, and "" for one that is uncommitted."""
    for reference, finding in checked:
        if finding.stale and reference.kind == "anchor":  # it may have changed before it moved or went
            with suppress(UndecidedError):
                yield anchors.changed_before_it_left(repo, reference)[:12] or finding.stale.commit
        if cause := finding.stale or finding.value:
            yield cause.commit
        elif finding.place and reference.kind == "evidence":
            yield finding.commit[:12]
        elif finding.place:
            with suppress(UndecidedError):
                yield anchors.first_change(repo, reference)[:12]


def _one_line_log(root: str, commit: str) -> str:
    return (git.ask(root, "log", "-1", "--no-show-signature", "--format=%h %as %s", commit, "--") or commit).strip()


def _with_rewrite(finding: Finding, record: Record, checked: Sequence[Checked]) -> Finding:
    if record.kind == "edge":
        text = record.links[1]
        offered = rewrite.rewritten(f"path: {text}", 0, checked, field="when").removeprefix("path: ")
        edits: tuple[Edit, ...] = ()
    else:
        text, offered = record.text, rewrite.rewritten(record.text, 0, checked)
        edits = tuple(_edits(record, checked))
    if offered == text and not edits:
        return finding
    return replace(finding, text=text, rewrite=offered, edits=edits, left=tuple(rewrite.left_behind(offered, checked)))


def _edits(record: Record, checked: Sequence[Checked]) -> Iterator[Edit]:
    for name, items in (("title", (record.title,)), ("when", record.when), ("enforce", record.enforce)):
        start = 0
        for item in items:
            inside = [
                one for one in checked if one.reference.kind == "anchor" or 0 <= one.reference.at - start < len(item)
            ]
            if (new := rewrite.rewritten(item, start, inside, field=name)) != item:
                yield Edit(name, item, new)
            start += len(item) + 1
