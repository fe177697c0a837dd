"""The `settle` job: of two memories that may clash or repeat, which stands, or both."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import provenance, repairs
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning.reader import findings, on_record
from holdtrue.learning.reader.answer import Answer, ReaderVerdict
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.job import (
    ANSWER_TOKENS,
    SAVED,
    USER,
    WAITING,
    Applied,
    Dropped,
    Job,
    Outcome,
    Passage,
    Planned,
    find,
    instructions,
    tokens,
)
from holdtrue.learning.reader.survey import Survey
from holdtrue.model.result import frozen
from holdtrue.writing import disputes
from holdtrue.writing.disputes import supersede
from holdtrue.writing.gates.neighbours import Models, on_the_subject

KIND = "settle"
_NEIGHBOURS = 3  # of each memory
_IN_A_JOB, _LOOKED_AT = 60, 300  # pairs; memories in one run, the newest first
_FOR_A_MEMORY = 1_200  # characters; a longer one is a document, and is not archived on the strength of its opening


@frozen
class _Pair:
    older: Entry
    newer: Entry
    is_disputed: bool

    @property
    def key(self) -> str:
        sides = sorted(f"{each.record.id} {repairs.version_of(each.record)}" for each in (self.older, self.newer))
        return " ".join((KIND, *sides))


def plan(session: Session, survey: Survey, due: Due) -> list[Planned]:
    pairs, client = list(_due_pairs(session, survey, due)), survey.habits(session).client
    return [
        Planned(
            kind=KIND,
            keys=tuple(pair.key for pair in some),
            tokens=tokens(_text(session, some)) + ANSWER_TOKENS,
            client=client,
            write=partial(_written, session, some),
        )
        for some in (pairs[at : at + _IN_A_JOB] for at in range(0, len(pairs), _IN_A_JOB))
    ]


def _due_pairs(session: Session, survey: Survey, due: Due) -> Iterator[_Pair]:
    """A memory none of whose pairs is open is not looked at again, until it changes."""
    view, models, settled = session.refresh().only_here(), Models.of(session), survey.settled()
    named = ((entry, f"{entry.record.id} {entry.digest}") for entry in session.catalog.newest(view))
    for entry, name in islice(((e, name) for e, name in named if name not in settled and _is_a_claim(e)), _LOOKED_AT):
        pairs = [pair for pair in _pairs_of(session, view, entry, models) if not due.is_done(pair.key)]
        if not pairs:
            survey.note_settled(name)
        yield from (pair for pair in pairs if due.claim(pair.key))


def _is_a_claim(entry: Entry) -> bool:
    """The turns of a conversation record what was said, and not what holds."""
    return entry.trust == "trusted" and not entry.record.thread and len(entry.record.text) <= _FOR_A_MEMORY


def _pairs_of(session: Session, view: View, entry: Entry, models: Models) -> Iterator[_Pair]:
    record = entry.record
    rivals = {each.record.id: each for each in disputes.rivals_of(session, record.id) if view.applies_here(each)}
    close = on_the_subject(session, view, record.text, models, record.id)[:_NEIGHBOURS]
    for id, other in ({near.entry.record.id: near.entry for near in close} | rivals).items():
        if _is_a_claim(other) and not disputes.both_are_true(session, record, other.record):
            older, newer = sorted((entry, other), key=partial(_age, session))
            yield _Pair(older, newer, id in rivals)


def _age(session: Session, entry: Entry) -> tuple[str, int]:
    origin = provenance.of(session.journal, entry.record)
    return origin.at if origin else entry.record.updated_at, entry.row


def _written(session: Session, pairs: Sequence[_Pair]) -> Job | None:
    now = {entry.record.id: entry.digest for entry in session.catalog.with_ids(session.refresh(), _memories(pairs))}
    pairs = [pair for pair in pairs if all(now.get(each.record.id) == each.digest for each in (pair.older, pair.newer))]
    if not pairs or not session.project:
        return None
    memories = _memories(pairs)
    return Job(
        kind=KIND,
        root=str(session.project.root),
        keys=tuple(pair.key for pair in pairs),
        text=Redactor()(_text(session, pairs)),
        passages=tuple(
            Passage(text=f"{e.record.title} {e.record.text}", speaker=USER, source=id) for id, e in memories.items()
        ),
        versions={id: repairs.version_of(entry.record) for id, entry in memories.items()},
    )


def _memories(pairs: Sequence[_Pair]) -> dict[str, Entry]:
    return {each.record.id: each for pair in pairs for each in (pair.older, pair.newer)}


def _text(session: Session, pairs: Sequence[_Pair]) -> str:
    blocks = (
        f"## Pair {number}{' (disputed)' if pair.is_disputed else ''}\n"
        f"older: {on_record.line_of(session, pair.older, 2 * _FOR_A_MEMORY)}\n"
        f"newer: {on_record.line_of(session, pair.newer, 2 * _FOR_A_MEMORY)}"
        for number, pair in enumerate(pairs, 1)
    )
    return "\n\n".join((instructions(KIND), *blocks))


def act_on(session: Session, job: Job, answer: Answer, outcome: Outcome) -> None:
    pairs = [(key.split()[1], key.split()[3]) for key in job.keys]
    said = {each.id: each for each in answer.verdicts if each.verdict in ("outdated", "still_true")}
    for each in answer.verdicts:
        if each.id not in job.versions or each.id not in said:
            outcome.dropped.append(Dropped(id=each.id[:40], reason="the job asked for no such verdict"))
        elif each.verdict == "outdated":
            partners = [other for pair in pairs if each.id in pair for other in pair if other != each.id]
            outcome.note(_retire(session, job, each, _successor(job, each, partners, said)))
    for pair in pairs:
        if all(id in said and said[id].verdict == "still_true" for id in pair):
            with session.writing() as plan:
                if len(both := _unchanged(session, job, pair)) == 2:
                    disputes.keep_both(session, plan, *both)
                    outcome.verdicts += [Applied(id, "still_true") for id in pair]


def _successor(job: Job, verdict: ReaderVerdict, partners: list[str], said: dict[str, ReaderVerdict]) -> str:
    """The partner that the quote is from, or else the only one that still stands. "" if that can't be told."""
    standing = [id for id in partners if id not in said or said[id].verdict != "outdated"]
    if not verdict.quote:
        return standing[0] if len(standing) == 1 else ""
    quoted = [each.source for each in job.passages if find(verdict.quote, [each])]
    named = [id for id in standing if id in quoted] or (standing if verdict.id in quoted else [])
    return named[0] if named and (named[0] in quoted or len(named) == 1) else ""


def _retire(session: Session, job: Job, verdict: ReaderVerdict, successor: str) -> Applied | Dropped:
    if not successor:
        return Dropped(id=verdict.id, reason="its quote shows no memory that stands in its place")
    with session.writing() as plan:
        if len(both := _unchanged(session, job, (verdict.id, successor))) < 2:
            return Dropped(id=verdict.id, reason="a memory changed while the reader was at work")
        if is_at_once := findings.is_the_readers(session, both[0]):
            supersede(plan, both[0], successor, "superseded")
        else:
            repairs.OUTDATED.put(
                plan, verdict.id, repairs.Outdated(version=job.versions[verdict.id], successor=successor)
            )
    return Applied(verdict.id, "outdated", SAVED if is_at_once else WAITING, successor=successor)


def _unchanged(session: Session, job: Job, ids: Sequence[str]) -> list[Entry]:
    found = (lookup.find(session, id, session.view()) for id in ids)
    return [each for each in found if each and repairs.version_of(each.record) == job.versions[each.record.id]]
