"""The `cue` job: cues for memories that have none, or have some that are too wide. They stay on this machine."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from holdtrue.core.index.past_work import Trial
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import local_cues
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning.reader import job, on_record
from holdtrue.learning.reader.answer import Answer
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.checking import fit_cues
from holdtrue.learning.reader.job import Applied, Dropped, Job, Outcome, Planned, instructions
from holdtrue.learning.reader.survey import Recurring, Survey
from holdtrue.retrieval.reminders import cueing

KIND = "cue"
_IN_A_JOB, _IN_A_RUN = 25, 500  # memories
_FOR_A_MEMORY = 900  # characters
_ANSWER_TOKENS = 60  # for each memory

Needing = tuple[Entry, tuple[Trial, ...]]


def plan(session: Session, survey: Survey, due: Due) -> list[Planned]:
    habits = survey.habits(session)
    needing = list(islice((each for each in cueing.needing_cues(session) if due.claim(_key(each[0]))), _IN_A_RUN))
    portions = (needing[at : at + _IN_A_JOB] for at in range(0, len(needing), _IN_A_JOB))
    return [
        Planned(
            kind=KIND,
            keys=tuple(_key(entry) for entry, _ in some),
            tokens=job.tokens(_text(session, some, habits)) + _ANSWER_TOKENS * len(some),
            client=habits.client,
            write=partial(_written, session, some, habits),
        )
        for some in portions
    ]


def _key(entry: Entry) -> str:
    return f"cue {entry.record.id} {local_cues.version_of(entry.record)}"


def _written(session: Session, needing: Sequence[Needing], habits: Recurring) -> Job | None:
    now = session.catalog.with_ids(session.refresh(), [entry.record.id for entry, _ in needing])
    keys = set(map(_key, now))  # one may have been changed or purged meanwhile
    if not (needing := [each for each in needing if _key(each[0]) in keys]) or not session.project:
        return None
    return Job(
        kind=KIND,
        root=str(session.project.root),
        keys=tuple(_key(entry) for entry, _ in needing),
        text=Redactor()(_text(session, needing, habits)),
        versions={entry.record.id: local_cues.version_of(entry.record) for entry, _ in needing},
    )


def _text(session: Session, needing: Sequence[Needing], habits: Recurring) -> str:
    lines = [instructions(KIND)]
    if habits.routine:
        lines += ["\n# Routine commands", ", ".join(habits.routine)]
    lines.append("\n# Memories (id, date, text)")
    for entry, too_wide in needing:
        lines.append(on_record.line_of(session, entry, _FOR_A_MEMORY))
        lines += [f" its cues: {'; '.join(entry.record.when)}"] if entry.record.when else []
        lines += [f" too wide: {trial}" for trial in too_wide]
    return "\n".join(lines)


def act_on(session: Session, job: Job, answer: Answer, outcome: Outcome) -> None:
    offered = {id: each.when for each in answer.findings for id in each.replaces} | {
        v.id: v.when for v in answer.verdicts
    }
    outcome.dropped += [
        Dropped(id=id[:40], reason="the job asked for no such verdict") for id in offered.keys() - job.versions
    ]
    for entry in list(session.catalog.with_ids(session.refresh(), job.versions)):
        record = entry.record
        if local_cues.version_of(record) == job.versions[record.id]:
            when = fit_cues(offered.get(record.id, ()), "\n".join((record.title, record.text, *record.when)))
            in_force = cueing.keep_cues(session, record.id, when)
            outcome.verdicts += [Applied(record.id, "cued", when=in_force)] if when else []
