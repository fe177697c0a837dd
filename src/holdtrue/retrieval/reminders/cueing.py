"""Better cues for memories that have none, or have some that are too wide. They stay on this machine."""

from collections.abc import Iterator, Sequence

from holdtrue.core import lookup
from holdtrue.core.index import past_work
from holdtrue.core.index.past_work import Trial
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store import local_cues
from holdtrue.core.store.local_cues import LocalCues
from holdtrue.model import cues
from holdtrue.writing.request import Request


def trials(session: Session, when: Sequence[str]) -> tuple[Trial, ...]:
    """How often these cues would have fired in the current project's recent conversations."""
    return past_work.try_cues(session.home, session.project.id, when) if session.project else ()


def needing_cues(session: Session) -> Iterator[tuple[Entry, tuple[Trial, ...]]]:
    """This project's and the user's memories that need cues, each with those that are too wide. Each is asked once."""
    kept = local_cues.BUCKET.items(session.journal)
    for entry in session.catalog.newest(session.refresh().of("memory").only_here()):
        record = entry.record
        was_asked = record.id in kept and kept[record.id].version == local_cues.version_of(record)
        if not (was_asked or record.thread or cues.is_muted(record.when)):
            too_wide = _too_wide(session, record.when)
            if too_wide or not record.when:
                yield entry, too_wide


@operation
def keep_cues(session: Session, id: str, when: Sequence[str]) -> tuple[str, ...]:
    """Add cues to a memory on this machine until it is revised, and return all that it now arrives by.

    They stand in for its own that are too wide. A new cue that is itself too wide is left out, and so is `never`.
    With none, the memory stays as it is, and no longer counts as needing any.
    """
    with session.writing() as plan:
        entry = lookup.require(session, id)
        offered = Request.checked(entry.record.id, when=list(map(plan.redactor(plan.home), when))).when
        wide = {trial.cue for trial in _too_wide(session, (*entry.record.when, *offered))}
        added = tuple(cue for cue in offered if cue not in wide and not cues.is_muted([cue]))
        narrowed = tuple(cue for cue in entry.record.when if added and cue in wide)
        kept = LocalCues(local_cues.version_of(entry.record), added, narrowed)
        local_cues.BUCKET.put(plan, entry.record.id, kept)
        plan.approved.setdefault(entry.tree, set()).add(entry.path)  # so that it is indexed again
    return kept.applied_to(entry.record).when


def _too_wide(session: Session, when: Sequence[str]) -> tuple[Trial, ...]:
    return tuple(trial for trial in trials(session, when) if trial.too_wide)
