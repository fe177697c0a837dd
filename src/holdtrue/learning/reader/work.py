"""Taking planned jobs through the reader, one at a time for the whole home."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from holdtrue.core.session import Progress, Session
from holdtrue.core.store.lock import Lock
from holdtrue.learning.reader import answer, asking, books, jobs, undo
from holdtrue.learning.reader.answer import Answer
from holdtrue.learning.reader.job import ANSWER_TOKENS, Job, Outcome, Planned, ReaderReport, tokens
from holdtrue.learning.reader.readers import Reader
from holdtrue.model.home import state_path
from holdtrue.model.text import as_list

_BAD_ANSWERS_IN_A_ROW = 2  # after which the rest would be wasted too
_PATIENCE_SECONDS = 600  # for another run to end
_TO_RETRY = "Some jobs have failed too often, and are left out. `holdtrue learn --retry` takes them up."
_TO_NAME_A_READER = "Some material came from no client that can read it. Name a reader in `reader.use` to have it read."


class Work:
    """One run. `learn --undo` takes back what it changed. Each project has its own settings, and so its own reader."""

    def __init__(self, *, in_background: bool = False) -> None:
        self.outcome = Outcome()
        self.has_stopped = False  # at a failure, or at the end of the day's budget
        self._in_background = in_background
        self._run = new_run()
        self._tried: set[str] = set()
        self._planned: list[Planned] = []
        self._recipients: list[str] = []
        self._next_steps: list[str] = []

    @contextmanager
    def alone(self, session: Session) -> Iterator[None]:
        """Keep other runs out, and finish what a killed one left. In the background it raises BusyError at once."""
        with lock(session.home).hold(0 if self._in_background else _PATIENCE_SECONDS):
            asking.wait_for_any_other(session.home)
            for job, run, is_with_an_agent in asking.out(session.home):
                if not is_with_an_agent:
                    self._finish(session, job, run)
            yield

    def due(self, session: Session, *, retry: bool = False) -> books.Due:
        due = books.Due(session, Reader.of(session).identity, patient=self._in_background, retry=retry)
        due.leave_for_later(self._tried)
        if self._in_background:
            due.leave_for_later(key for job, _, is_taken in asking.out(session.home) if is_taken for key in job.keys)
        return due

    def note_plan(self, reader: Reader, planned: Sequence[Planned], due: books.Due) -> None:
        self._planned += (sent := reader.may_get(planned))
        self._recipients += (reader.title(reader.recipient(each.client)) for each in sent)
        self._next_steps += [_TO_RETRY] * due.gave_up + [_TO_NAME_A_READER] * (len(sent) < len(planned))

    def estimate(self) -> ReaderReport:
        """What was planned."""
        return ReaderReport(
            read=len({conversation for each in self._planned for conversation in each.conversations}),
            jobs=len(self._planned),
            tokens=sum(each.tokens for each in self._planned),
            recipient=" and ".join(as_list(self._recipients)),
            is_an_estimate=True,
            next_step=" ".join(as_list(self._next_steps)),
        )

    def report(self) -> ReaderReport:
        """What came of it."""
        outcome = self.outcome
        left = [each for each in self._planned if outcome.answered.isdisjoint(each.keys)]
        read = {conversation for each in self._planned if each not in left for conversation in each.conversations}
        return replace(
            self.estimate(),
            findings=tuple(outcome.findings.values()),
            verdicts=tuple(outcome.verdicts),
            dropped=tuple(outcome.dropped),
            read=len(read),
            jobs=outcome.jobs,
            tokens=outcome.tokens,
            backlog=len(left) or None,
            failures=as_list(outcome.failures),
            redacted=as_list(outcome.redacted),
            is_an_estimate=None,
        )

    def do(
        self, session: Session, planned: Sequence[Planned], due: books.Due, progress: Progress | None = None
    ) -> None:
        reader, bad_answers = Reader.of(session), 0
        self.note_plan(reader, planned, due)
        for done, each in enumerate(planned := reader.may_get(planned)):
            if progress:
                progress(done, len(planned))
            if self.has_stopped or Reader.of(session) != reader or not session.settings["active"]:
                return  # the user may have turned it off meanwhile
            if job := each.write():
                bad_answers = 0 if self._ask(session, job, reader, reader.recipient(each.client)) else bad_answers + 1
                self.has_stopped = self.has_stopped or bad_answers == _BAD_ANSWERS_IN_A_ROW

    def _ask(self, session: Session, job: Job, reader: Reader, recipient: str) -> bool:
        cost, left = tokens(job.text), session.settings["reader.daily_tokens"] - books.spent(session)
        obstacle = reader.obstacle(recipient)
        if obstacle:
            self._fail(session, obstacle, 0)
        if obstacle or (self._in_background and cost + ANSWER_TOKENS > left):
            self.has_stopped = True
            return False
        self._tried.update(job.keys)
        with session.writing() as plan:
            books.note_try(session, plan, job.keys, reader.identity)
            books.spend(session, plan, cost)
        self.outcome.tokens += cost
        asking.ask(session.home, asking.put(session.home, job, self._run), reader, recipient)
        return self._finish(session, job, self._run)

    def _finish(self, session: Session, job: Job, run: str) -> bool:
        """Act on the answer that lies on the desk, and say whether there was one."""
        result = asking.read(asking.answer_file(asking.job_file(session.home, job.id)))
        if "answer" in result:
            act_on(session, job, answer.from_json(result["answer"]), result["tokens"], run, self.outcome)
            return True
        cause = result.get("failure", "It was stopped before it answered").removesuffix(".")
        refund = tokens(job.text) if result.get("refused") else 0  # a login or a usage limit stopped it
        self._fail(
            session,
            f"A `{job.kind}` job failed, and nothing of it was saved. {cause}.",
            result.get("tokens", 0) - refund,
        )
        self.has_stopped = self.has_stopped or (run == self._run and "tokens" not in result)
        asking.remove(session.home, job.id)
        return False

    def _fail(self, session: Session, cause: str, more_tokens: int) -> None:
        self.outcome.failures.append(cause)
        self.outcome.tokens = max(0, self.outcome.tokens + more_tokens)
        with session.writing() as plan:
            books.note_failure(plan, cause)
            books.spend(session, plan, more_tokens)


def new_run() -> str:
    return f"{time.time():.6f}"


def lock(home: Path) -> Lock:
    path = Path(state_path(str(home), "reader.lock"))
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    return Lock(path)


def act_on(session: Session, job: Job, given: Answer, more_tokens: int, run: str, outcome: Outcome) -> None:
    """Check an answer and save what passes. After a kill it is done again, and saves nothing twice."""
    if Path(job.root).is_dir():
        session = undo.recording(session.at(job.root).acting_as("reader"), run)
        before = len(outcome.dropped)
        jobs.KINDS[job.kind].act_on(session, job, given, outcome)
        with session.writing() as plan:
            books.note_done(plan, job.keys)
            books.spend(session, plan, more_tokens)
            books.note_dropped(plan, [each.reason for each in outcome.dropped[before:]])
            if not outcome.failures:
                books.note_failure(plan, None)
        outcome.answered.update(job.keys)
        outcome.redacted += given.redacted
        outcome.jobs += 1
        outcome.tokens += more_tokens
    asking.remove(session.home, job.id)
