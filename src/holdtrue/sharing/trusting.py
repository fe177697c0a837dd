"""`trust`: the user's word that a branch is reviewed, so that its records need no approval one by one."""

import os

from holdtrue.core.index import arrivals
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import origins, trusted_branches
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import Project
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import project_tree
from holdtrue.model.errors import HoldtrueError, OutdatedError, shown
from holdtrue.model.home import PROJECT_FOLDER
from holdtrue.model.result import Result


class BranchRule(Result):
    id: str
    title: str
    rule: str


class Trusted(Result, kw_only=True):
    trusted: bool  # whether the branch is trusted from now on
    branch: str = ""
    remote: str = ""  # its address
    commit: str = ""
    rules: tuple[BranchRule, ...] = ()  # all that the branch carries
    approved: int = 0
    waiting: int = 0  # what still needs the user: warnings, removed rules, and what the branch doesn't have
    revoked: bool | None = None
    note: str = ""
    dry_run: bool | None = None


@operation
def trust(
    session: Session,
    ref: str | None = None,
    *,
    revoke: bool = False,
    seen: str | None = None,
    dry_run: bool = False,
    project: Folder | None = None,
) -> Trusted:
    """Approve the records and added rules of a branch, now and as they are fetched. By default, the remote's main one.

    `seen` is the `commit` that a dry run showed, and refuses any other. `revoke` ends it; what was approved stays so.
    """
    session.require_user("trust a branch")
    session = session.at(project)
    here = session.project
    if not here or not (here.root / ".git").exists():
        raise HoldtrueError("no_project", "This is not a git repository.", "Run it in one, or give --project.")
    if revoke:
        return _revoke(session, here, dry_run)
    ref = (ref or "").strip()
    if not (branch := trusted_branches.resolve(here.root, ref)):
        cause = f"There is no branch {shown(ref)}." if ref else "No remote's main branch has been fetched here."
        raise HoldtrueError("no_branch", cause, "Run `git fetch`, or name a branch that `git branch --all` lists.")
    commits = trusted_branches.commits(here.root, branch)
    if seen and not commits[0].startswith(seen):
        raise OutdatedError("outdated", f"{branch.name} moved after it was shown.", "Run `holdtrue trust` again.")
    with session.writing(dry_run=dry_run) as plan:
        trusted_branches.BUCKET.put(plan, here.id, branch)
        plan.log("trusted", here.name, branch.name)
        approved, waiting = _approve(session, plan, commits)
    return Trusted(
        trusted=not dry_run,
        branch=branch.name,
        remote=Redactor()(origins.remote_url(here.root, branch.remote)) if branch.remote else "",
        commit=commits[0][:12],
        rules=_rules(here, commits[0]),
        approved=approved,
        waiting=waiting,
        note="" if branch.remote else "It is not a remote's branch: whatever is committed to it here is approved.",
        dry_run=dry_run or None,
    )


def _approve(session: Session, plan: Plan, commits: list[str]) -> tuple[int, int]:
    """How many records this approves, and how many it leaves waiting."""
    if not (tree := session.project_tree):
        return 0, 0
    waiting = len(arrivals.waiting_in(session.library, session.view(), tree))
    approved = len(arrivals.plan_approvals(session.library, session.view(), plan, tree, commits))
    return approved, waiting - approved


def _rules(project: Project, commit: str) -> tuple[BranchRule, ...]:
    every = trusted_branches.paths(project.root, commit, PROJECT_FOLDER)
    paths = [path for path in every if not path.startswith("raw/")]
    records = [version.record for _, version in arrivals.versions_in(project_tree(project), commit, paths)]
    retracted = {id for record in records if record.kind == "edge" for id in record.supersedes}
    active = (record for record in records if not record.archived and record.id not in retracted)
    return tuple(BranchRule(record.id, record.name, rule) for record in active for rule in record.enforce)


def _revoke(session: Session, project: Project, dry_run: bool) -> Trusted:
    # Not through `writing`, which would first approve what has arrived.
    with session.locked():
        if (branch := trusted_branches.BUCKET.get(session.journal, project.id)) and not dry_run:
            plan = session.plan()
            trusted_branches.BUCKET.drop(plan, project.id)
            plan.log("trust revoked", project.name, branch.name)
            session.journal.commit(plan.changes)
    by_variable = bool(os.environ.get(trusted_branches.VARIABLE, "").strip())
    return Trusted(
        trusted=by_variable,
        branch=branch.name if branch else "",
        revoked=branch is not None,
        note=f"{trusted_branches.VARIABLE} is set, and holds until it is unset." if by_variable else "",
        dry_run=dry_run or None,
    )
