"""What the code has to say when a memory is saved: its anchors, and the files that it names in vain.

The checks are imported only for a text that may name a file, so other writes don't pay for them.
"""

import time
from collections.abc import Iterable
from contextlib import suppress

from holdtrue.checks.cached_answers import Memo
from holdtrue.checks.first_look import may_name_a_file
from holdtrue.checks.marks import CONFIRMED
from holdtrue.checks.memory_checks import open_memo
from holdtrue.model.checkout import locate
from holdtrue.model.home import switched_off
from holdtrue.model.records import Record
from holdtrue.model.text import as_list
from holdtrue.session import Session

_SECONDS = 5
_NAMED = 5  # of the paths that were not found


def on_save(session: Session, record: Record, before: Record | None) -> tuple[str, ...]:
    """A memory's anchors. They are taken afresh only with a new text, so that a new tag never clears a warning."""
    if before and before.text.strip() == record.text.strip():
        return before.anchors
    return tuple(anchor for anchor in afresh(session, record) if not anchor.startswith(CONFIRMED))


def afresh(session: Session, record: Record) -> tuple[str, ...]:
    """Anchors to the code as it is now. Those into a repository that is not at hand stay as they are."""
    if not record.anchors and not may_name_a_file(record.text):
        return ()
    at_home = _in_its_project(session, record)
    if not at_home or not at_home.project or not open_memo(at_home, at_home.project):
        return record.anchors
    from holdtrue.checks import anchors

    return (*anchors_for(at_home, record.text), *anchors.of_elsewhere(record, at_home.project.keys))


def anchors_for(session: Session, text: str) -> tuple[str, ...]:
    """An anchor for each symbol that the text names together with the file that defines it."""
    if switched_off("ANCHORS") or not may_name_a_file(text):
        return ()
    project = session.project
    if not project or not (memo := open_memo(session, project)):
        return ()
    from holdtrue.checks import anchors
    from holdtrue.checks.checkout.git import UndecidedError
    from holdtrue.checks.checkout.repository import Repository

    with suppress(UndecidedError):
        return tuple(map(str, anchors.take(Repository(memo, time.monotonic() + _SECONDS), text, project.keys[0])))
    return ()


def files_not_found(session: Session, record: Record) -> tuple[str, ...]:
    """The files that a project's memory speaks of, and that its checkout lacks."""
    is_about_files = record.project and may_name_a_file(record.text)
    if not is_about_files or not (memo := _checkout(_in_its_project(session, record))):
        return ()
    from holdtrue.checks import missing_paths

    return as_list(missing_paths.files(memo, record.text, time.monotonic() + _SECONDS))[:_NAMED]


def pattern_not_found(session: Session, glob: str) -> tuple[str, ...]:
    """The path or glob, if no file of the checkout matches it."""
    if not (memo := _checkout(session)):
        return ()
    from holdtrue.checks import missing_paths

    return (glob,) if missing_paths.matches_nothing(memo, glob, time.monotonic() + _SECONDS) else ()


def not_found_warning(paths: Iterable[str]) -> str:
    named = ", ".join(paths)
    return f"{named}: not found here. Check the spelling, and the branch." if named else ""


def _checkout(session: Session | None) -> Memo | None:
    """Unlike the checks, this needs no commit."""
    checkout = locate(str(session.project.root), str(session.home)) if session and session.project else None
    return Memo(checkout, str(session.home)) if session and checkout and checkout.common else None


def _in_its_project(session: Session, record: Record) -> Session | None:
    if not record.project or (session.project and session.project.owns(record.project)):
        return session
    project = session.projects.named(record.project)
    return session.at(project.root) if project and project.root.is_dir() else None
