"""The `read` job: conversations or commit messages in, whole memories and verdicts on reminders out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from holdtrue.core import lookup
from holdtrue.core.session import Session
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning.reader import books, digest, findings, job, on_record
from holdtrue.learning.reader.answer import Answer
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.digest import REMINDED, Exchange
from holdtrue.learning.reader.findings import fit_cues
from holdtrue.learning.reader.job import AGENT, ANSWER_TOKENS, Job, Passage, Planned, instructions
from holdtrue.learning.reader.outcome import UNASKED, Applied, Dropped, Outcome
from holdtrue.learning.reader.outlines import ExchangeOutline, Recurring
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.result import Frozen
from holdtrue.model.text import as_list
from holdtrue.retrieval.reminders import cueing, verdicts

KIND = "read"
FOR_MATERIAL = 36_000  # bytes in one job
_FOR_CONTEXT = 800  # characters of the answer before, where a conversation is read in parts
_FOR_THE_RECORD = 1_200  # tokens, on average, that an estimate allows for what is on record
_READ_BEFORE = "(read before, and given as context) agent:"

T = TypeVar("T", ExchangeOutline, Exchange)


class _Part(Frozen):
    """Exchanges of one conversation that go into one job."""

    transcript: Transcript
    outlines: list[ExchangeOutline]

    @property
    def size(self) -> int:
        return sum(each.size for each in self.outlines)


class Planner(Frozen):
    session: Session
    habits: Recurring
    due: Due
    room: int  # bytes of material in one job

    def of_conversations(
        self, outlined: Sequence[tuple[Transcript, list[ExchangeOutline]]], since: str
    ) -> list[Planned]:
        """Small conversations of one client share a job, and a long one is split."""
        jobs: list[list[_Part]] = []
        filling: dict[str, list[_Part]] = {}  # by client
        for transcript, outlines in sorted(outlined, key=lambda pair: [each.at for each in pair[1][-1:]], reverse=True):
            for some in self._portions(each for each in outlines if each.at >= since):
                part, parts = _Part(transcript, some), filling.get(transcript.client)
                if not parts or sum(each.size for each in (*parts, part)) > self.room:
                    jobs.append(parts := [])
                    filling[transcript.client] = parts
                parts.append(part)
        return list(map(self._of_parts, jobs))

    def of_commits(self, since: str) -> list[Planned]:
        found = digest.commits(self.session.project.root, since, Redactor()) if self.session.project else ()
        return [self._planned(some, self.habits.client, partial(reversed, some)) for some in self._portions(found)]

    def _portions(self, exchanges: Iterable[T]) -> Iterator[list[T]]:
        """Of those that are due."""
        portion: list[T] = []
        for exchange in (each for each in exchanges if self.due.claim(books.key(self.session, each.key))):
            if portion and sum(each.size for each in portion) + exchange.size > self.room:
                yield portion
                portion = []
            portion.append(exchange)
        yield from [portion] if portion else ()

    def _of_parts(self, parts: list[_Part]) -> Planned:
        outlines = [each for part in parts for each in part.outlines]
        planned = self._planned(outlines, parts[0].transcript.client, partial(_digests, self.session, parts))
        return replace(planned, conversations=tuple(part.transcript.conversation for part in parts))

    def _planned(self, exchanges: Sequence[T], client: str, read: Callable[[], Iterator[Exchange]]) -> Planned:
        frame = job.tokens(instructions(KIND)) + _FOR_THE_RECORD + ANSWER_TOKENS
        return Planned(
            keys=tuple(books.key(self.session, each.key) for each in exchanges),
            tokens=frame + sum(each.size for each in exchanges) // 4,
            client=client,
            write=lambda: _written(self.session, list(read()), self.habits),
            at=max(each.at for each in exchanges),
        )


def _digests(session: Session, parts: list[_Part]) -> Iterator[Exchange]:
    """Oldest first, each conversation under a heading. Its transcript is read again, since no words were kept."""
    for part in sorted(parts, key=lambda part: part.outlines[0].at):
        transcript, wanted = part.transcript, {each.key for each in part.outlines}
        opening, day = list[Passage](), ""
        for exchange in digest.exchanges(transcript, transcript.events(), Redactor()):
            if exchange.key not in wanted:
                last = exchange.passages[-1]
                context = replace(last, label=_READ_BEFORE, text=digest.of_prose(last.text, _FOR_CONTEXT))
                opening = [context] if last.speaker == AGENT and not day else []
                continue
            wanted.remove(exchange.key)
            if (today := exchange.passages[0].at[:10]) != day:
                heading = f"\n## Conversation of {today}, in {transcript.client}" if not day else f"(on {today})"
                exchange.passages[:0] = [Passage(label=heading, text=""), *opening]
            opening, day = [], today
            if not wanted:
                exchange.passages += _reminders(session, transcript, exchange)
            yield exchange


def _reminders(session: Session, transcript: Transcript, last: Exchange) -> list[Passage]:
    """The receipts know what a conversation was shown, where its transcript doesn't."""
    ids = as_list(id for each in verdicts.reminders(session, transcript.conversation) for id in each.get("ids", ()))
    return [Passage(label=REMINDED, text=" ".join(ids), at=last.at, source=transcript.conversation)] if ids else []


def _written(session: Session, exchanges: list[Exchange], habits: Recurring) -> Job | None:
    if not exchanges:
        return None
    reminded: dict[str, str] = {}
    passages = [_with_counts(each, habits) for exchange in exchanges for each in exchange.passages]
    passages = [shown for each in passages for shown in _spelt_out(session, each, reminded)]
    known, versions = on_record.memories(session, passages)
    sections = {
        "Already on record (id, date, text)": known,
        "Waiting for the user, or rejected: don't find these again": on_record.not_wanted(session),
        "The project's instruction files say": on_record.instructions(session, passages),
        "Routine commands, which make poor cues": [", ".join(habits.routine)] if habits.routine else [],
        "Material": [job.rendered(passages)],
        "End of the material": ["Answer now, with the JSON object alone."],
    }
    text = [f"# {title}\n" + "\n".join(lines) for title, lines in sections.items() if lines]
    keys = tuple(books.key(session, each.key) for each in exchanges)
    return Job.of(session, KIND, text, keys=keys, passages=tuple(passages), versions=versions, reminded=reminded)


def _with_counts(passage: Passage, habits: Recurring) -> Passage:
    count = habits.topics[passage.topic] if passage.topic else 0
    return replace(passage, label=f"{passage.label[:-1]} (seen in {count} conversations):") if count > 1 else passage


def _spelt_out(session: Session, passage: Passage, reminded: dict[str, str]) -> Iterator[Passage]:
    """A reminder's ids become the memories' words, once in a job."""
    if passage.label != REMINDED:
        yield passage
        return
    for entry in session.catalog.with_ids(session.view().of("memory", "line").only_here(), passage.text.split()):
        if entry.record.id not in reminded:
            reminded[entry.record.id] = passage.source
            yield replace(passage, text=on_record.line_of(session, entry, 300))


def act_on(session: Session, job: Job, answer: Answer) -> Iterator[Outcome]:
    for each in answer.verdicts:
        entry = lookup.find(session, each.id, session.view().of("memory", "line")) if each.id in job.reminded else None
        if not entry or each.verdict not in (verdicts.HELPED, verdicts.NOISE):
            yield Dropped(id=each.id[:40], reason=UNASKED)
            continue
        verdicts.judge(session, each.id, each.verdict, conversation=job.reminded[each.id], by="reader")
        when = fit_cues(each.when, job.text) if entry.record.kind == "memory" else ()
        yield Applied(each.id, each.verdict, when=cueing.keep_cues(session, each.id, when) if when else ())
    yield from findings.save_all(session, job, answer.findings)
