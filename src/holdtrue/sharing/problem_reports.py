"""Keeping what came through git out of the problem reports that an agent reads."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from holdtrue.core.session import Session
from holdtrue.core.store.edits import Edits
from holdtrue.core.store.kinds import lines
from holdtrue.core.store.settings import FILE
from holdtrue.core.store.trees import Tree
from holdtrue.model.result import Problem

_CAUSE = "A file that came through git has a fault; the user can read which with `holdtrue validate`."
_OUR_NAMES = (FILE, lines.FILE, lines.SIDECAR)


def screened(session: Session, problems: Iterable[Problem]) -> list[Problem]:
    """A cause quotes its file, and a file's name is made of its title. The user gets both; an agent, the remedy."""
    found = list(problems)
    if session.actor == "user" or not found:
        return found
    for tree in session.trees():
        if tree.shared:
            edits = Edits(tree)
            found = [_screened(session, tree, edits, problem) for problem in found]
    return found


def _screened(session: Session, tree: Tree, edits: Edits, problem: Problem) -> Problem:
    file = Path(problem.path)
    if tree.root not in file.parents:
        return problem
    path = file.relative_to(tree.root).as_posix()
    if edits.base(path) == b"" and edits.additions_are_own(session.journal):
        return problem
    if path not in _OUR_NAMES and not _was_approved(session, tree, path):
        file = tree.root / path.partition("/")[0]
    return replace(problem, path=str(file), cause=_CAUSE)


def _was_approved(session: Session, tree: Tree, path: str) -> bool:
    latest = session.journal.latest(Path(path).stem.rpartition("-")[2], tree.key)
    return latest is not None and latest.path == path
