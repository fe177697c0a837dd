"""The syncs that failed last time. `status` and the brief tell of each until one succeeds."""

from holdtrue.core.session import Session
from holdtrue.core.store.journal import Bucket, Changes, never
from holdtrue.core.store.trees import Tree
from holdtrue.model import dates

_FAILED: Bucket[dict[str, str]] = Bucket("sync_failed", erase_if=never)  # by tree: since when, and the error's code


def note(session: Session, tree: Tree, code: str) -> None:
    """Note how a sync ended: with an error's code, or well."""
    before = _FAILED.get(session.journal, tree.key)
    if (code or before) and tree.root.exists() and not session.library.read_only:
        failure = {"since": before["since"] if before else dates.today(), "code": code}
        _FAILED.change(changes := Changes(), tree.key, failure if code else None)
        with session.locked():
            session.journal.commit(changes)


def notices(session: Session) -> list[str]:
    failed = _FAILED.items(session.journal)
    return [_notice(tree, **failed[tree.key]) for tree in (session.trees() if failed else ()) if tree.key in failed]


def _notice(tree: Tree, since: str, code: str) -> str:
    whose, command = (f"team {tree.root.name}", "team-sync") if tree.shared else ("the user's other devices", "sync")
    return (
        f"The last sync with {whose} failed ({code}, since {since}), so memories may be out of date or unsent. "
        f"Tell the user: `holdtrue {command}` tries again, and says why."
    )
