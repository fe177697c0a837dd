"""The `cue` job: cues for memories that have none, or have some that are too wide. They stay on this machine."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from holdtrue.core.index.past_work import Trial
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import local_cues
from holdtrue.learning.reader import on_record
from holdtrue.learning.reader.answer import Answer
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.findings import fit_cues
from holdtrue.learning.reader.job import Job, Planned, in_portions
from holdtrue.learning.reader.outcome import UNASKED, Applied, Dropped, Outcome
from holdtrue.learning.reader.outlines import Outlines, habits
from holdtrue.retrieval.reminders import cueing

KIND = "cue"
_IN_A_JOB, _IN_A_RUN = 25, 500  # memories
_FOR_A_MEMORY = 900  # characters
_ANSWER_TOKENS = 60  # for each memory

Needing = tuple[Entry, tuple[Trial, ...]]


def plan(session: Session, outlines: Outlines, due: Due) -> Iterator[Planned]:
    needing = list(islice((each for each in cueing.needing_cues(session) if due.claim(_key(each[0]))), _IN_A_RUN))
    write = partial(_written, session, habits(session, outlines).routine)
    return in_portions(needing, _IN_A_JOB, write, _ANSWER_TOKENS * min(len(needing), _IN_A_JOB))


def _written(session: Session, routine: Sequence[str], needing: Sequence[Needing]) -> Job | None:
    now = set(map(_key, session.catalog.with_ids(session.refresh(), [entry.record.id for entry, _ in needing])))
    lines, keys, versions = ["# Memories (id, date, text)"], [], {}
    for entry, too_wide in (each for each in needing if _key(each[0]) in now):
        lines.append(on_record.line_of(session, entry, _FOR_A_MEMORY))
        lines += [f" its cues: {'; '.join(entry.record.when)}"] if entry.record.when else []
        lines += [f" too wide: {trial}" for trial in too_wide]
        keys.append(_key(entry))
        versions[entry.record.id] = local_cues.version_of(entry.record)
    sections = [*([f"# Routine commands\n{', '.join(routine)}"] if routine else ()), "\n".join(lines)]
    return Job.of(session, KIND, sections, keys=tuple(keys), versions=versions) if keys else None


def act_on(session: Session, job: Job, answer: Answer) -> Iterator[Outcome]:
    offered = {id: each.when for each in answer.findings for id in each.replaces}
    offered |= {verdict.id: verdict.when for verdict in answer.verdicts}
    yield from (Dropped(id=id[:40], reason=UNASKED) for id in offered.keys() - job.versions)
    for record in [entry.record for entry in session.catalog.with_ids(session.refresh(), job.versions)]:
        if local_cues.version_of(record) == job.versions[record.id]:
            when = fit_cues(offered.get(record.id, ()), "\n".join((record.title, record.text, *record.when)))
            in_force = cueing.keep_cues(session, record.id, when)
            if when:
                yield Applied(record.id, "cued", when=in_force)


def _key(entry: Entry) -> str:
    return f"cue {entry.record.id} {local_cues.version_of(entry.record)}"
