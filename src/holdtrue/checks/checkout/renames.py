"""Following a file through the renames that git can see."""

import posixpath

from holdtrue.checks.checkout.history import UNCOMMITTED, FileChange, Former
from holdtrue.checks.checkout.repository import Repository

_PAIRS = 2_500  # git compares every deleted file with every added one; past this, only likely ones are offered
_LIKELY = 100
_HOPS = 20


def successor(repo: Repository, former: Former) -> str:
    """Where a deleted file is today, or "" if it was not renamed, or was deleted in the end."""
    for _ in range(_HOPS):
        path = _renamed_to(repo, former)
        if not path or repo.tree.has(path):
            return path
        later = next((lost for lost in repo.history.deleted(path) if lost.path == path), None)
        if not later:
            break
        former = later
    return ""


def _renamed_to(repo: Repository, former: Former) -> str:
    if former.commit == UNCOMMITTED:
        return _ask_git(repo, former)
    key = f"renamed:{former.commit}:{former.path}"
    if repo.memo.cache.get(key) is None:
        repo.memo.cache.put(key, _ask_git(repo, former))
    return str(repo.memo.cache.get(key))


def _ask_git(repo: Repository, former: Former) -> str:
    changes = repo.history.changes(former.commit)
    added = [change for change in changes if change.status == "A"]
    deleted = [change for change in changes if change.status == "D"]
    if not added:
        return ""
    only = [former.path, *_likely(former, added, deleted)] if len(added) * len(deleted) > _PAIRS else []
    fields = repo.history.compare(former.commit, "-M", "-l0", "--diff-filter=R", "--name-status", "--", *only)
    return dict(zip(fields[1::3], fields[2::3], strict=True)).get(former.path, "")


def _likely(former: Former, added: list[FileChange], deleted: list[FileChange]) -> list[str]:
    """The added files that are most like this one, apart from exact copies of other deleted files."""
    taken = {change.before for change in deleted} - {former.blob}
    folder, name = posixpath.split(former.path)

    def unlikeness(change: FileChange) -> tuple[bool, ...]:
        new_folder, new_name = posixpath.split(change.path)
        return change.after != former.blob, new_name != name, new_folder != folder, new_name[-3:] != name[-3:]

    return [change.path for change in sorted(added, key=unlikeness) if change.after not in taken][:_LIKELY]
