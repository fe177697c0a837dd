"""The `settle` job: of two memories that may clash or repeat, which stands, or both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import provenance, repairs
from holdtrue.guard.output import plain_words
from holdtrue.learning.reader import findings, on_record
from holdtrue.learning.reader.answer import Answer, ReaderFinding, ReaderVerdict
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.job import USER, Job, Passage, Planned, in_portions, quoted_passage
from holdtrue.learning.reader.outcome import SAVED, UNASKED, Applied, Dropped, Outcome
from holdtrue.learning.reader.outlines import Outlines
from holdtrue.model import dates
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.model.text import shorten
from holdtrue.writing import disputes
from holdtrue.writing.gates.neighbours import Models, on_the_subject

KIND = "settle"
_NEIGHBOURS = 3  # of each memory
_IN_A_JOB, _LOOKED_AT = 60, 300  # pairs; memories in one run, the newest first
_FOR_A_MEMORY = 1_200  # characters; a longer one is a document, and is not archived on the strength of its opening


class _Pair(Frozen):
    older: Entry
    newer: Entry
    is_disputed: bool

    @property
    def key(self) -> str:
        sides = sorted(f"{each.record.id} {repairs.version_of(each.record)}" for each in (self.older, self.newer))
        return " ".join((KIND, *sides))


def plan(session: Session, outlines: Outlines, due: Due) -> Iterator[Planned]:
    """A memory none of whose pairs is open is not looked at again, until it changes."""
    view, models, claimed = session.refresh().only_here(), Models.of(session), list[_Pair]()
    named = ((entry, f"{entry.record.id} {entry.digest}") for entry in session.catalog.newest(view))
    unsettled = ((entry, name) for entry, name in named if _is_a_claim(entry) and not outlines.is_marked(name))
    for entry, name in islice(unsettled, _LOOKED_AT):
        pairs = [pair for pair in _pairs_of(session, view, entry, models) if not due.is_done(pair.key)]
        if not pairs:
            outlines.mark(name)
        claimed += [pair for pair in pairs if due.claim(pair.key)]
    return in_portions(claimed, _IN_A_JOB, partial(_written, session))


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
    ids = [each.record.id for pair in pairs for each in (pair.older, pair.newer)]
    now = {entry.record.id: entry.digest for entry in session.catalog.with_ids(session.refresh(), ids)}
    pairs = [pair for pair in pairs if all(now.get(each.record.id) == each.digest for each in (pair.older, pair.newer))]
    memories = {each.record.id: each.record for pair in pairs for each in (pair.older, pair.newer)}
    sections = (
        f"## Pair {number}{' (disputed)' if pair.is_disputed else ''}\n"
        f"older: {on_record.line_of(session, pair.older, 2 * _FOR_A_MEMORY)}\n"
        f"newer: {on_record.line_of(session, pair.newer, 2 * _FOR_A_MEMORY)}"
        for number, pair in enumerate(pairs, 1)
    )
    keys, passages = tuple(pair.key for pair in pairs), tuple(_passage(session, each) for each in memories.values())
    versions = {id: repairs.version_of(record) for id, record in memories.items()}
    return Job.of(session, KIND, sections, keys=keys, passages=passages, versions=versions) if pairs else None


def _passage(session: Session, record: Record) -> Passage:
    """What is left of a finding keeps that finding's origin."""
    said = Passage(text=f"{record.title} {record.text}", speaker=USER, at=dates.now(), about=record.id)
    origin = provenance.of(session.journal, record)
    return replace(said, speaker=origin.speaker, at=origin.at, source=origin.source) if origin else said


def act_on(session: Session, job: Job, answer: Answer) -> Iterator[Outcome]:
    pairs = [(key.split()[1], key.split()[3]) for key in job.keys]
    rests = {id: finding for finding in answer.findings for id in finding.replaces[:1]}
    said = {each.id: each.verdict for each in answer.verdicts if each.verdict in ("outdated", "still_true")}
    for each in answer.verdicts:
        if each.id not in job.versions or each.id not in said:
            yield Dropped(id=each.id[:40], reason=UNASKED)
        elif each.verdict == "outdated":
            partners = (id for pair in pairs if each.id in pair for id in pair if id != each.id)
            standing = [id for id in partners if said.get(id) != "outdated"]
            yield from _retire(session, job, each.id, _successor(job, each, standing), rests.get(each.id))
    for pair in (pair for pair in pairs if all(said.get(id) == "still_true" for id in pair)):
        with session.writing() as plan:
            if both := _unchanged(session, job, pair):
                disputes.keep_both(session, plan, *both)
        yield from (Applied(entry.record.id, "still_true") for entry in both)


def _successor(job: Job, verdict: ReaderVerdict, standing: list[str]) -> str:
    """The partner that the quote is from, or else the only one that still stands. "" if that can't be told."""
    quoted = [each.about for each in job.passages if quoted_passage(verdict.quote, [each])]
    is_the_only_one = len(standing) == 1 and (not verdict.quote or verdict.id in quoted)
    return next((id for id in standing if id in quoted or is_the_only_one), "")


def _retire(session: Session, job: Job, id: str, successor: str, rest: ReaderFinding | None) -> list[Outcome]:
    """A finding lives on as its `rest`, if it has one. A person's memory waits whole, beside its successor."""
    if not successor:
        return [Dropped(id=id, reason="its quote shows no memory that stands in its place")]
    with session.writing() as plan:
        if not (both := _unchanged(session, job, (id, successor))):
            return [Dropped(id=id, reason="a memory changed while the reader was at work")]
        retired = findings.retire(session, plan, both[0], both[1].record)
    return [retired, _keep(session, job, both[0], rest)] if rest and retired.state == SAVED else [retired]


def _keep(session: Session, job: Job, old: Entry, rest: ReaderFinding) -> Outcome:
    """The reader may only leave words out."""
    words = iter(plain_words(old.record.text).split())
    if not all(word in words for word in plain_words(rest.text).split()):
        return Dropped(id=old.record.id, text=shorten(rest.text, 200), reason="it is no part of that memory")
    own = replace(job, passages=tuple(passage for passage in job.passages if passage.about == old.record.id))
    return findings.save_all(session, own, [replace(rest, type=old.record.type, replaces=())])[0]


def _unchanged(session: Session, job: Job, ids: Sequence[str]) -> list[Entry]:
    """All of these memories, or none if one has changed since the job was written."""
    found = list(filter(None, (lookup.find(session, id, session.view()) for id in ids)))
    return found if [repairs.version_of(each.record) for each in found] == [job.versions[id] for id in ids] else []
