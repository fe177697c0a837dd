"""What `stale` answers: each finding, with the commits to blame and the rewrite on offer."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import field, replace

from holdtrue.checks import anchors
from holdtrue.checks.checker import Checker
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.marks import ChangedValue, Checked, Reference, StalePath
from holdtrue.core.store import git
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import digest


class FieldEdit(Result):
    """A part of a rewrite that lies outside the text."""

    field: str  # title, when or enforce
    old: str
    new: str


class StaleFinding(Result, kw_only=True):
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
    edits: tuple[FieldEdit, ...] = ()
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


class StaleReport(Result, kw_only=True):
    commit: str = ""
    checked: int = 0  # records or files
    references_checked: int = 0  # mentions that were found in place, changed or gone
    findings: tuple[StaleFinding, ...] = field(default=(), metadata=ALWAYS)
    rewritten: int | None = None  # findings whose rewrite was saved
    reader: Result | None = None  # what came of the `repair` jobs, or what they would cost
    failed: str = ""  # an error's code, when git could not do the checks
    note: str = ""

    @property
    def ok(self) -> bool:
        return not self.findings and not self.failed


def of_record(checker: Checker, record: Record, checked: Sequence[Checked], *, fix: bool) -> StaleFinding | None:
    where = StaleFinding(id=record.id, kind="" if record.kind == "memory" else record.kind, title=record.name)
    finding = described(checker, checked, where, fix=fix)
    if fix:
        finding = _with_rewrite(finding, record, checked)
    return finding if finding.is_worth_listing else None


def described(checker: Checker, checked: Sequence[Checked], where: StaleFinding, *, fix: bool) -> StaleFinding:
    marks = checker.summary(checked)
    values = tuple(dict.fromkeys(finding.value for _, finding in checked if finding.value))
    commits = dict.fromkeys(filter(None, blamed(checker.repo, checked))) if fix else ()
    lines = tuple(_one_line_log(checker.repo.root, commit) for commit in commits)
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


def _with_rewrite(finding: StaleFinding, record: Record, checked: Sequence[Checked]) -> StaleFinding:
    if record.kind == "edge":
        text = record.links[1]
        offered = rewritten(f"path: {text}", 0, checked, field="when").removeprefix("path: ")
        edits: tuple[FieldEdit, ...] = ()
    else:
        text, offered = record.text, rewritten(record.text, 0, checked)
        edits = tuple(_edits(record, checked))
    if offered == text and not edits:
        return finding
    return replace(finding, text=text, rewrite=offered, edits=edits, left=tuple(_left_behind(offered, checked)))


def _edits(record: Record, checked: Sequence[Checked]) -> Iterator[FieldEdit]:
    for name, items in (("title", (record.title,)), ("when", record.when), ("enforce", record.enforce)):
        start = 0
        for item in items:
            span = range(start, start + len(item))
            inside = [one for one in checked if one.reference.kind == "anchor" or one.reference.at in span]
            if (new := rewritten(item, start, inside, field=name)) != item:
                yield FieldEdit(name, item, new)
            start += len(item) + 1


def rewritten(text: str, start: int, checked: Sequence[Checked], folder: str = "", field: str = "text") -> str:
    """The text, which begins at `start` of its field, with the code's new names and values. History stays."""
    claimed = {finding.stale.successor for _, finding in checked if finding.stale and finding.state != "moved"}
    edits: dict[int, tuple[str, str]] = {}
    for reference, finding in checked:
        at, successor = reference.at - start, finding.stale.successor if finding.stale else ""
        if reference.kind == "anchor":
            edits |= _everywhere(text, reference, finding.new_name)
        elif reference.field != field:
            continue
        elif finding.new_name:
            edits[at] = (reference.name, finding.new_name)
        elif finding.stale and finding.stale.kind == "file" and successor:
            warns_of_the_old_name = finding.state == "moved" and successor in text and successor not in claimed
            if not warns_of_the_old_name:  # as "Don't use old.py, use new.py" does
                edits[at] = (reference.name, _spelt_like(reference.name, successor, folder, text[:at].endswith("](")))
    for at, (old, new) in sorted(edits.items(), reverse=True):
        if text[at : at + len(old)] == old:  # a value may be wrapped over two lines of a document
            text = text[:at] + new + text[at + len(old) :]
    return text


def _everywhere(text: str, reference: Reference, new_name: str) -> dict[int, tuple[str, str]]:
    matches = re.finditer(rf"(?<![\w/]){re.escape(reference.name)}(?![\w/]|\.\w)", text) if new_name else ()
    return {match.start(): (reference.name, new_name) for match in matches}


def _spelt_like(written: str, successor: str, folder: str, is_link: bool) -> str:
    """A link, or a path that starts with a dot, stays relative to its document."""
    if not is_link and not written.startswith(("./", "../")):
        return successor
    path = posixpath.relpath(f"/{successor}", f"/{folder}") + "/" * successor.endswith("/")
    return f"./{path}" if written.startswith("./") and not path.startswith("../") else path


def _left_behind(text: str, checked: Sequence[Checked]) -> list[str]:
    """The renamed paths that a text still has."""
    lost = (finding.stale for _, finding in checked if finding.stale)
    renamed = dict.fromkeys(stale.path for stale in lost if stale.kind == "file" and stale.successor)
    return [path for path in renamed if re.search(rf"(?<![\w./-]){re.escape(path)}(?![\w-])", text)]


def by_line(text: str, checked: Sequence[Checked]) -> dict[int, tuple[int, str, list[Checked]]]:
    """For each line number with a reference: where the line starts, its text, and what was found on it."""
    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
    lines: dict[int, tuple[int, str, list[Checked]]] = {}
    for one in sorted(checked, key=lambda one: one.reference.at):
        number = bisect_right(starts, one.reference.at)
        start = starts[number - 1]
        lines.setdefault(number, (start, text[start : starts[number] - 1].rstrip("\r"), []))[2].append(one)
    return lines
