"""Tying a memory to the code when it is saved: anchors, evidence and a baseline. And the files that it names in vain.

The checks are imported only for a text that may name a file, so other writes don't pay for them.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checkout.git import Git, UndecidedError
from holdtrue.checks.first_look import may_name_a_file, may_name_code, may_state_a_value
from holdtrue.checks.marking import open_cache
from holdtrue.checks.marks import CONFIRMED
from holdtrue.core.session import Session
from holdtrue.core.store import baselines
from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.files import read_bounded
from holdtrue.core.store.plan import Plan
from holdtrue.guard.globs import Glob
from holdtrue.model import citations, limits
from holdtrue.model.checkout import locate
from holdtrue.model.errors import UnreadableError
from holdtrue.model.home import PROJECT_FOLDER, switched_off
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, digest

if TYPE_CHECKING:
    from holdtrue.checks.checkout.repository import Repository

_SECONDS = 5
_NAMED = 5  # of the paths that were not found
_EDITED = 40  # uncommitted files that a baseline notes; any other is compared with the commit


def on_save(session: Session, plan: Plan, record: Record, before: Record | None) -> Record:
    """It is tied to the code afresh only with a new text, so that a new tag never clears a warning."""
    if before and before.text.strip() == record.text.strip():
        return replace(record, anchors=before.anchors)
    fresh = afresh(session, record, with_evidence=before is not None and before.evidence == record.evidence)
    if baseline := baseline_for(session, record):
        baselines.note(plan, record.id, record.text, baseline)
    return replace(fresh, anchors=tuple(anchor for anchor in fresh.anchors if not anchor.startswith(CONFIRMED)))


def afresh(session: Session, record: Record, *, with_evidence: bool = True) -> Record:
    """Anchors and evidence for the code as it is now. Those of a repository that is not at hand stay as they are."""
    if not (record.anchors or may_name_a_file(record.text) or (with_evidence and record.evidence)):
        return record
    at_home = _in_its_project(session, record)
    if not (at_home and at_home.project and (repo := _repository(at_home)) and repo.head):
        return record
    from holdtrue.checks import anchors, evidence

    keys = at_home.project.keys
    record = replace(record, anchors=(*anchors_for(at_home, record.text), *anchors.of_elsewhere(record, keys)))
    if with_evidence:
        with suppress(UndecidedError):
            since = baselines.of(session.journal, record).since
            return replace(record, evidence=evidence.all_renewed(repo, record.evidence, since, keys))
    return record


def pinned(session: Session, given: tuple[str, ...]) -> tuple[str, ...]:
    """Citations of the working tree, with their pins. One whose lines are not there stays as it was given."""
    if given and session.project and (repo := _repository(session)) and repo.head:
        from holdtrue.checks.evidence import in_the_tree

        with suppress(UndecidedError):
            return as_list(str(in_the_tree(repo, each, session.project.keys[0])) for each in citations.cited(given))
    return given


def lines_not_found(session: Session, evidence: Sequence[str]) -> Iterator[str]:
    """The citations that `pinned` had to leave as they were."""
    if evidence and open_cache(session, session.project):
        yield from (each.place for each in citations.cited(tuple(evidence)) if not each.pin and each.path != "none")


def baseline_for(session: Session, record: Record) -> Baseline | None:
    """The code as it is now, if this memory may speak of it."""
    names_code = may_name_code(record.text)
    may_speak_of_it = record.project and (names_code or may_state_a_value(record.text))
    if not may_speak_of_it or not (at_home := _in_its_project(session, record)):
        return None
    if names_code:
        return baseline_now(at_home)
    cache = open_cache(at_home, at_home.project)  # a figure in plain prose is not worth a run of git
    return Baseline(commit=cache.head) if cache else None


def baseline_now(session: Session) -> Baseline | None:
    if not (cache := open_cache(session, session.project)):
        return None
    entries = []
    with suppress(UndecidedError):
        entries = Git(cache.root, time.monotonic() + _SECONDS).fields(
            "--no-optional-locks", "status", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"
        )
    edited = [entry[3:] for entry in entries if not entry.startswith(f"{PROJECT_FOLDER}/", 3)]
    return with_files(Baseline(commit=cache.head), cache.root, edited[:_EDITED])


def with_files(baseline: Baseline, root: str, paths: Iterable[str]) -> Baseline:
    """The baseline, but for these files as they are now."""
    edited = dict(baseline.edited)
    for path in paths:
        with suppress(OSError, UnreadableError):
            edited[path] = digest(read_bounded(os.path.join(root, path), limits.RAW_FILE_BYTES))[:12]
    return replace(baseline, edited=edited)


def anchors_for(session: Session, text: str) -> tuple[str, ...]:
    """An anchor for each symbol that the text names together with the file that defines it."""
    is_wanted = may_name_a_file(text) and not switched_off("ANCHORS")
    if is_wanted and session.project and (repo := _repository(session)) and repo.head:
        from holdtrue.checks import anchors

        with suppress(UndecidedError):
            return tuple(map(str, anchors.take(repo, text, session.project.keys[0])))
    return ()


def files_not_found(session: Session, record: Record) -> tuple[str, ...]:
    """The files that a project's memory speaks of, and that its checkout lacks."""
    if record.project and may_name_a_file(record.text) and (repo := _repository(_in_its_project(session, record))):
        from holdtrue.checks.kinds import files

        return as_list(files.missing(repo, record.text))[:_NAMED]
    return ()


def pattern_not_found(session: Session, glob: str) -> tuple[str, ...]:
    """The path or glob, if no file of the checkout matches it."""
    from holdtrue.checks.paths import within

    repo, folder = _repository(session), within(glob.partition("*")[0])
    with suppress(UndecidedError):
        if repo and not (repo.tree.has(glob) or repo.tree.hides(folder or glob) or repo.tree.ignores(glob)):
            pattern = Glob(glob, repo.root)
            return () if any(pattern.covers(f"{repo.root}/{path}") for path in repo.tree.files()) else (glob,)
    return ()


def not_found_warning(paths: Iterable[str]) -> str:
    named = ", ".join(paths)
    return f"{named}: not found here. Check the spelling, and the branch." if named else ""


def _repository(session: Session | None) -> "Repository | None":
    """Unlike for the checks, it need have no commit."""
    checkout = session and session.project and locate(str(session.project.root), str(session.home))
    if not (session and checkout and checkout.common):
        return None
    from holdtrue.checks.checkout.repository import Repository

    return Repository(CheckoutCache(checkout, str(session.home)), time.monotonic() + _SECONDS)


def _in_its_project(session: Session, record: Record) -> Session | None:
    if not record.project or (session.project and session.project.owns(record.project)):
        return session
    project = session.projects.named(record.project)
    return session.at(project.root) if project and project.root.is_dir() else None
