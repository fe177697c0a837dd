"""Checking the files, and rebuilding what is derived from them."""

from collections.abc import Iterator
from dataclasses import field

from holdtrue.core import tiers
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Progress, Session, operation
from holdtrue.core.store import files, rulebook
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import team_trees
from holdtrue.guard.rules import parse_rule
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.model.records import TYPE_ALIASES, TYPES
from holdtrue.model.result import ALWAYS, Problem, Result
from holdtrue.sharing.problem_reports import screened


@frozen
class Validation(Result):
    valid: bool
    checked: int
    findings: tuple[Problem, ...] = field(metadata=ALWAYS)

    @property
    def ok(self) -> bool:
        return self.valid


@frozen
class Rebuilt(Result):
    records: int
    problems: tuple[Problem, ...]
    dry_run: bool | None = None


def unreadable(session: Session) -> list[Problem]:
    """The files and trees that can't be understood, as last indexed."""
    problems = session.library.problems(session.trees()) + session.settings.problems
    for tree in filter(None, (session.project_tree, *team_trees(session.home))):
        try:
            tree.require_known_format()
        except HoldtrueError as error:
            problems.append(Problem(str(tree.root), 1, error.cause, error.next_step))
    try:
        rulebook.load(session.home)
    except HoldtrueError as error:
        problems.append(Problem(f"{session.home}/{rulebook.PATH}", 1, "It is damaged.", error.next_step))
    return screened(session, problems)


@operation
def validate(session: Session) -> Validation:
    """Read every file, and name each fault with its line and remedy."""
    session.library.check_journal()
    view = session.refresh(whole=True).notes().with_quarantined()
    faults: list[Problem] = []
    checked = 0
    for entry in session.catalog.all(view):
        checked += 1
        faults += _faults(entry)
    faults += (_twin(session, view, entry) for entry in session.catalog.outdated_twins(view))
    findings = unreadable(session) + screened(session, faults)
    return Validation(not findings, checked, tuple(findings))


@operation
def rebuild(session: Session, *, progress: Progress | None = None, dry_run: bool = False) -> Rebuilt:
    """Make the index afresh from the files, and finish its embeddings. `dry_run` only counts the records."""
    if dry_run:
        view = session.refresh()
    else:
        with session.locked():
            session.library.discard_index()
            view = session.refresh(whole=True)
        tiers.catch_up(session, progress)
    everything = view.of("memory", "page", "source", "line").with_retired()
    return Rebuilt(session.catalog.count(everything), tuple(unreadable(session)), dry_run or None)


def _twin(session: Session, view: View, older: Entry) -> Problem:
    newer = session.catalog.get(view, older.record.id) or older
    cause = f"It is a twin of {newer.file}, which has the id {older.record.id} too and is the one served."
    return Problem(str(older.file), 2, cause, "Delete this file, or merge the branch that deleted it.")


def _faults(entry: Entry) -> Iterator[Problem]:
    content = files.decode(entry.file.read_bytes())
    document, path = Document.parse(content), str(entry.file)
    claimed = str(document.fields.get("visibility", "")).lower()
    if claimed not in ("", entry.tree.visibility):
        yield Problem(
            path,
            document.line_of("visibility"),
            f"Its `visibility` disagrees with its location, which makes it {entry.tree.visibility}.",
            "Remove the field, or move the memory with `holdtrue set-visibility`.",
        )
    type = str(document.fields.get("type", "")).strip().lower()
    if entry.record.kind == "memory" and type not in ("", *TYPES, *TYPE_ALIASES):
        cause = "Its `type` is unknown, so it is read as a note."
        yield Problem(path, document.line_of("type"), cause, f"Use one of: {', '.join(TYPES)}.")
    for rule in entry.record.enforce:
        try:
            parse_rule(rule)
        except HoldtrueError as error:
            yield Problem(path, document.line_of("enforce"), "A rule in `enforce` is malformed.", error.next_step)
    redactor = Redactor()
    if (clean := redactor(content)) != content:
        pairs = zip(content.split("\n"), clean.split("\n"), strict=False)
        line = next(number for number, (was, now) in enumerate(pairs, 1) if was != now)
        yield Problem(path, line, f"It holds a secret: {', '.join(redactor.kinds)}.", "Remove it, and rotate it.")
