"""The store's state: `status`, `validate` and `rebuild`."""

import os
from collections.abc import Iterator
from dataclasses import field

from holdtrue.checks.checkout.git import git_problem
from holdtrue.core import tiers
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store import files, rulebook, trusted_branches
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.trees import team_trees
from holdtrue.guard import failures
from holdtrue.guard.rules import parse_rule
from holdtrue.learning.reader.outlines import ReaderStatus, reader_status
from holdtrue.maintenance import semantic
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import FORMAT
from holdtrue.model.records import TYPE_ALIASES, TYPES
from holdtrue.model.result import ALWAYS, Problem, Result
from holdtrue.sharing import failed_syncs
from holdtrue.sharing.quarantine import screened
from holdtrue.sharing.remotes import secrets_in
from holdtrue.writing.inbox import review

_PROBLEMS_SHOWN = _FILES_SHOWN = 10


class ProjectStatus(Result):
    name: str
    id: str
    path: str
    initialized: bool


class Health(Result):
    valid: bool
    count: int
    problems: tuple[Problem, ...]


class Status(Result, kw_only=True):
    ready: bool
    home: str
    read_only: bool | None
    active: bool | None  # false where the setting switches Holdtrue off
    schema: dict[str, int]
    validation: Health
    project: ProjectStatus | None
    memories: int
    instruction_files: tuple[str, ...]  # those of this checkout that are read where they lie
    waiting: int
    tiers: dict[str, str]
    reader: ReaderStatus
    code_checks: str  # why they are off, if git can't do them
    hook_failures: tuple[str, ...]
    sync_failures: tuple[str, ...]
    next_action: str


class Validation(Result):
    valid: bool
    checked: int
    findings: tuple[Problem, ...] = field(metadata=ALWAYS)

    @property
    def ok(self) -> bool:
        return self.valid


class Rebuilt(Result):
    records: int
    problems: tuple[Problem, ...]
    dry_run: bool | None = None


@operation
def status(session: Session, *, project: Folder | None = None) -> Status:
    """Whether the store is ready, what is wrong with it, the project, the tiers, and what to do next."""
    session.library.check_journal()
    session = session.at(project)
    view = session.refresh(whole=True)
    problems = unreadable(session)
    here = session.project
    memories = session.catalog.count(view)
    files = sorted({part.path for part in session.catalog.all(view.of("instruction"))})
    waiting = 0 if any(problem.path.endswith(rulebook.PATH) for problem in problems) else review.count(session, view)
    git_fault = git_problem(str(here.root)) if here and (here.root / ".git").exists() else None
    variable = os.environ.get(trusted_branches.VARIABLE, "").strip()
    sync_failures = tuple(failed_syncs.notices(session))
    is_active = session.settings["active"]
    if problems:
        next_action = f"Repair {problems[0].path}, line {problems[0].line}. {problems[0].remedy}"
    elif sync_failures:
        next_action = sync_failures[0]
    elif not is_active:
        next_action = "Only rules are in force here, until the user runs `holdtrue config set --here active true`."
    elif git_fault:
        next_action = git_fault.next_step
    elif variable and here and not trusted_branches.resolve(here.root, variable):
        next_action = f"{trusted_branches.VARIABLE} names no branch here. Fetch that branch, or correct the name."
    elif waiting and session.catalog.has_untrusted(view):
        next_action = "See what waits with `review inbox`. The user can approve a reviewed branch: `holdtrue trust`."
    elif waiting:
        next_action = "See what waits for the user's decision: `review inbox`."
    else:
        next_action = "Read the brief: `recall` with no query." if memories else "Save a first memory with `remember`."
    return Status(
        ready=session.library.fault is None,
        home=str(session.home),
        read_only=session.library.read_only or None,
        active=None if is_active else False,
        schema={"format": session.home_tree.format(), "supported": FORMAT},
        validation=Health(not problems, len(problems), tuple(problems[:_PROBLEMS_SHOWN])),
        project=ProjectStatus(here.name, here.id, str(here.root), bool(session.project_tree)) if here else None,
        memories=memories,
        instruction_files=tuple(files[:_FILES_SHOWN]),
        waiting=waiting,
        tiers=semantic.tiers(session),
        reader=reader_status(session),
        code_checks=git_fault.cause if git_fault else "",
        hook_failures=tuple(failures.recent(session.home)),
        sync_failures=sync_failures,
        next_action=next_action,
    )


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
    faults = [fault for entry in session.catalog.all(view) for fault in _faults(entry)]
    faults += (_twin(session, view, entry) for entry in session.catalog.outdated_twins(view))
    findings = unreadable(session) + screened(session, faults)
    return Validation(not findings, session.catalog.count(view), tuple(findings))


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
        cause = f"Its `visibility` disagrees with its location, which makes it {entry.tree.visibility}."
        remedy = "Remove the field, or move the memory with `holdtrue set-visibility`."
        yield Problem(path, document.line_of("visibility"), cause, remedy)
    type = str(document.fields.get("type", "")).strip().lower()
    if entry.record.kind == "memory" and type not in ("", *TYPES, *TYPE_ALIASES):
        cause = "Its `type` is unknown, so it is read as a note."
        yield Problem(path, document.line_of("type"), cause, f"Use one of: {', '.join(TYPES)}.")
    for rule in entry.record.enforce:
        try:
            parse_rule(rule)
        except HoldtrueError as error:
            yield Problem(path, document.line_of("enforce"), "A rule in `enforce` is malformed.", error.next_step)
    yield from (Problem(path, *fault) for fault in secrets_in(content))
