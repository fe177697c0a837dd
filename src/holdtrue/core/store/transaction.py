"""Changing several files wholly or not at all. The caller holds the lock.

1. Stage the new files. A full disk stops here, with nothing changed.
2. Commit the intents to the journal, with the history. From here on the change has happened.
3. Move the files into place, and bring the index up to date.
4. Drop the intents.

After a crash, whoever comes next finds the intents and repeats steps 1, 3 and 4.
"""

import os
import stat
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from holdtrue.core.store import files
from holdtrue.core.store.journal import Changes, Intent, Journal
from holdtrue.model.text import digest

STAGING = ".staging"
_MANY_FILES = 64  # past this, one sync of the disk is faster than an fsync of each file

Reindex = Callable[[Sequence[Intent]], None]


def commit(journal: Journal, changes: Changes) -> None:
    """Steps 1 and 2."""
    intents = list(changes.intents.values())
    try:
        _stage(intents)
        journal.commit(changes)
    except BaseException:
        _clear_staging(intents)
        raise


def recover(journal: Journal, reindex: Reindex) -> None:
    """Finish a transaction whose writer died."""
    if journal.has_intents():
        intents = [intent for intent in journal.intents() if os.path.isdir(intent.root)]
        undone = [intent for intent in intents if current_digest(Path(intent.root, intent.path)) != _outcome(intent)]
        _stage(undone)
        finish(journal, undone, lambda done: reindex([*intents, *done]))


def current_digest(path: Path) -> str:
    try:
        return digest(path.read_bytes())
    except FileNotFoundError:
        return ""


def _outcome(intent: Intent) -> str:
    return "" if intent.data is None else digest(intent.data)


def _staged(intent: Intent, number: int) -> Path:
    return Path(intent.root, STAGING, str(number))


def _clear_staging(intents: Sequence[Intent]) -> None:
    for root in {intent.root for intent in intents}:
        folder = Path(root, STAGING)
        if folder.is_symlink() or folder.is_file():
            folder.unlink()
        with suppress(FileNotFoundError):
            for leftover in os.scandir(folder):
                os.unlink(leftover)


def _stage(intents: Sequence[Intent]) -> None:
    _clear_staging(intents)
    at_once = len(intents) > _MANY_FILES and sys.platform == "linux"
    folders = {Path(i.root, name) for i in intents for name in (STAGING, os.path.dirname(i.path))}
    for folder in sorted(folders):
        if not folder.is_dir():
            folder.mkdir(parents=True)
            files.sync_folder(folder.parent)
        if not os.access(folder, os.W_OK):
            raise PermissionError(13, "Permission denied", str(folder))
    for number, intent in enumerate(intents):
        if intent.data is not None:
            files.write(_staged(intent, number), intent.data, sync=not at_once)
    if at_once:
        os.sync()


def finish(journal: Journal, intents: Sequence[Intent], reindex: Reindex) -> None:
    """Steps 3 and 4."""
    done = [_apply(intent, _staged(intent, number)) for number, intent in enumerate(intents)]
    for folder in {Path(intent.root, intent.path).parent for intent in intents}:
        files.sync_folder(folder)
    reindex([*intents, *(copy for copy in done if copy)])
    journal.clear_intents()


def _apply(intent: Intent, staged: Path) -> Intent | None:
    """Put one file in place. If it was edited meanwhile, the edit is kept beside it and returned."""
    target = Path(intent.root, intent.path)
    found = current_digest(target)
    copy = None
    if found and found not in (intent.expected, _outcome(intent)):
        beside = target.with_name(f"{target.stem}.conflict-{found[:6]}{target.suffix}")
        files.replace(beside, target.read_bytes())
        copy = Intent(intent.root, beside.relative_to(intent.root).as_posix(), "", None)
    if intent.data is None:
        target.unlink(missing_ok=True)
        return copy
    if found:
        os.chmod(staged, stat.S_IMODE(target.stat().st_mode))
    os.replace(staged, target)
    return copy
