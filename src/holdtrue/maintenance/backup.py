"""Backing the store up, restoring it, and upgrading its format after a backup."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, nullcontext
from dataclasses import field
from pathlib import Path

from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import git, purge_list, transaction
from holdtrue.core.store.journal import Purging
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import FORMAT_FILE, project_tree, team_trees
from holdtrue.maintenance import backup_archive
from holdtrue.maintenance.backup_archive import Archive
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import FORMAT
from holdtrue.model.result import ALWAYS, Result
from holdtrue.sharing.git_sync import RESTORED, TAKEN_IN
from holdtrue.sharing.remotes import replica_of


class BackedUp(Result):
    path: str
    files: int
    bytes: int
    skipped: tuple[str, ...]  # links and oversized files
    dry_run: bool | None = None


class RestoredBackup(Result, kw_only=True):
    restored: bool
    made_at: str
    written: int
    deleted: int
    left_to_git: int  # files of this project's tree that differ, and that its repository has versions of
    other_projects: tuple[str, ...]  # in the archive too; a project's tree is restored from inside that project
    previous: str = ""  # a backup of what was here before
    dry_run: bool | None = None


class Migrated(Result):
    format: int
    migrated: tuple[str, ...] = field(metadata=ALWAYS)  # the trees that were, or would be, upgraded
    backup: str = ""
    dry_run: bool | None = None


@operation
def backup(session: Session, path: Folder | None = None, *, dry_run: bool = False) -> BackedUp:
    """Write the home, the teams' and the projects' trees to one archive: at `path`, or else under the home."""
    if path:
        session.require_user("choose where a backup goes")
    if dry_run:
        sizes = [file.stat().st_size for _, (file, copyable) in _files(session) if copyable]
        return BackedUp(str(path or session.home / backup_archive.FOLDER), len(sizes), sum(sizes), (), dry_run=True)
    target = _target(session, path)
    session.refresh(whole=True)
    with nullcontext() if session.library.read_only else session.locked():
        found = dict(_files(session))
        members = ((name, file.read_bytes()) for name, (file, copyable) in found.items() if copyable)
        about = {
            "format": FORMAT,
            "made_at": dates.now(),
            "synced": {tree.key: replica_of(tree).head() for tree in (session.home_tree, *team_trees(session.home))},
            "projects": {project.label: project.keys for project in session.projects.all()},
        }
        count = backup_archive.write(target, session.journal, members, about)
    skipped = tuple(ascii(str(file))[1:-1] for file, copyable in found.values() if not copyable)
    return BackedUp(str(target), count, target.stat().st_size, skipped if session.actor == "user" else ())


@operation
def restore_backup(session: Session, path: Folder, *, dry_run: bool = False) -> RestoredBackup:
    """Verify an archive, back up what is here, then make the home equal to the archive in one transaction."""
    session.require_user("restore a backup")
    contents = backup_archive.read(Path(path).expanduser())
    session.library.check_journal()
    if session.library.fault and not dry_run:  # only now that what will replace it has proved sound
        session.library.set_journal_aside(f"damaged-{_moment()}.db")
    with closing(contents.journal.db), nullcontext() if dry_run else session.locked():
        session.refresh()
        plan = session.plan()
        for id in purge_list.news(plan.read(plan.home, purge_list.FILE), contents.files.get(purge_list.FILE)):
            backup_archive.erase(contents, Purging(id))  # it was purged after the backup was made
        _plan_home(session, plan, contents)
        left_to_git, others = _plan_project(session, plan, contents)
        previous = "" if dry_run else backup(session).path
        if not dry_run:
            _commit(session, plan, contents)
    deleted = sum(intent.data is None for intent in plan.changes.intents.values())
    return RestoredBackup(
        restored=not dry_run,
        made_at=contents.about["made_at"],
        written=len(plan.changes.intents) - deleted,
        deleted=deleted,
        left_to_git=left_to_git,
        other_projects=others,
        previous=previous,
        dry_run=dry_run or None,
    )


def _moment() -> str:
    return f"{re.sub('[-:]', '', dates.now())}-{os.urandom(6).hex()}"


def _target(session: Session, path: Folder | None) -> Path:
    target = Path(os.path.abspath(os.path.expanduser(path))) if path else session.home / backup_archive.FOLDER
    if not path:
        target.mkdir(0o700, exist_ok=True)
    if target.is_dir():
        target /= f"holdtrue-{_moment()}.tar.gz"
    if os.path.lexists(target) or not target.parent.is_dir():
        cause = f"{target} exists already." if target.parent.is_dir() else f"There is no folder {target.parent}."
        raise HoldtrueError("bad_destination", cause, "Give a folder, or a new file's name in one.")
    for tree in session.trees():
        root, real = tree.root.resolve(), target.resolve()
        if root in real.parents and (tree.shared or backup_archive.belongs(real.relative_to(root).as_posix())):
            raise HoldtrueError("bad_destination", f"{target} would travel with its tree.", "Put it somewhere else.")
    return target


def _files(session: Session) -> Iterator[tuple[str, tuple[Path, bool]]]:
    """Each file by its name in the archive, and whether it can be copied."""
    for path, copyable in backup_archive.home_files(session.home):
        yield path, (session.home / path, copyable)
    for tree in session.trees():
        for path, copyable in backup_archive.project_files(tree) if tree.project else ():
            yield f"{backup_archive.PROJECTS}/{tree.project}/{path}", (tree.root / path, copyable)


def _plan_home(session: Session, plan: Plan, contents: Archive) -> None:
    home = session.home_tree
    wanted = {name: data for name, data in contents.files.items() if not name.startswith(f"{backup_archive.PROJECTS}/")}
    if purges := purge_list.union(wanted.get(purge_list.FILE), plan.read(home, purge_list.FILE)):
        wanted[purge_list.FILE] = purges
    present = [path for path, copyable in backup_archive.home_files(session.home) if copyable]
    for path in dict.fromkeys([*present, *wanted]):
        plan.write(home, path, wanted.get(path))
    # The next sync then brings in what is newer, rather than taking the older files for edits.
    for key in {*contents.synced, *(tree.key for tree in (home, *team_trees(session.home)))}:
        if TAKEN_IN.get(contents.journal, key) is None:
            TAKEN_IN.put(plan, key, contents.synced.get(key, ""))
    RESTORED.put(plan, home.key, True)
    plan.log("restored a backup", "", contents.about["made_at"])


def _plan_project(session: Session, plan: Plan, contents: Archive) -> tuple[int, tuple[str, ...]]:
    """Bring back those of this project's files that git can't. Older versions of others would undo people's work."""
    here, left_to_git, others = session.project, 0, set()
    committed = _ever_committed(project_tree(here).root) if here else set()
    for name, data in contents.files.items():
        if name.startswith(f"{backup_archive.PROJECTS}/"):
            _, label, path = name.split("/", 2)
            if not here or not set(here.keys) & set(contents.projects.get(label, ())):
                others.add(label.partition("@")[0])
            elif path not in committed:
                plan.write(project_tree(here), path, data)
            else:
                left_to_git += plan.read(project_tree(here), path) != data
    return left_to_git, tuple(sorted(others))


def _ever_committed(root: Path) -> set[str]:
    listing = ("log", "--exclude=refs/stash", "--all", "--format=", "--name-only", "--no-renames", "-z")
    return set((git.ask(root.parent, *listing, f"--relative={root.name}/", "--", root.name) or "").split("\0"))


def _commit(session: Session, plan: Plan, contents: Archive) -> None:
    """The restored journal takes the intents, then replaces ours in one step. From there, any process can finish."""
    transaction.commit(contents.journal, plan.changes)
    session.library.discard_index()  # what it says of trust is about to be wrong
    contents.journal.db.backup(session.journal.db)
    transaction.finish(session.journal, list(plan.changes.intents.values()), lambda done: None)
    session.library.discard_index()
    session.refresh(whole=True)


@operation
def migrate(session: Session, *, dry_run: bool = False) -> Migrated:
    """Upgrade the home, this project's tree and the teams', after a backup. A newer format is refused, untouched.

    Format 1 is the first, so all that an older tree lacks is the file that names its format.
    """
    with session.writing(dry_run=dry_run) as plan:
        trees = [tree for tree in (session.home_tree, session.project_tree, *team_trees(session.home)) if tree]
        for tree in trees:
            tree.require_known_format()
        older = [tree for tree in trees if (plan.read(tree, FORMAT_FILE) or b"").strip() != b"%d" % FORMAT]
        saved = backup(session).path if older and not dry_run else ""
        for tree in older:
            plan.write(tree, FORMAT_FILE, b"%d\n" % FORMAT)
            plan.log("migrated", tree.key)
        return Migrated(FORMAT, tuple(str(tree.root) for tree in older), saved, dry_run or None)
