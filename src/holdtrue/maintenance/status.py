"""The store's state in one answer, with the safe next action."""

import os

from holdtrue.checks.readiness import git_problem
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import rulebook, trusted_branches
from holdtrue.guard import failures
from holdtrue.learning.reader.status import ReaderStatus, reader_status
from holdtrue.maintenance import semantic, validate
from holdtrue.model.frozen import frozen
from holdtrue.model.home import FORMAT
from holdtrue.model.result import Problem, Result
from holdtrue.sharing import failed_syncs
from holdtrue.writing.inbox import review

_PROBLEMS_SHOWN = _FILES_SHOWN = 10


@frozen
class ProjectStatus(Result):
    name: str
    id: str
    path: str
    initialized: bool


@frozen
class Health(Result):
    valid: bool
    count: int
    problems: tuple[Problem, ...]


@frozen(kw_only=True)
class Status(Result):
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


@operation
def status(session: Session, *, project: Folder | None = None) -> Status:
    """Whether the store is ready, what is wrong with it, the project, the tiers, and what to do next."""
    session.library.check_journal()
    session = session.at(project)
    view = session.refresh(whole=True)
    problems = validate.unreadable(session)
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
