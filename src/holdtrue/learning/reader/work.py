"""Taking planned jobs through the reader, one at a time for the whole home."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from holdtrue.core.session import Progress, Session
from holdtrue.core.store.lock import Lock
from holdtrue.learning.reader import answer, asking, books, jobs, undo
from holdtrue.learning.reader.answer import Answer
from holdtrue.learning.reader.job import ANSWER_TOKENS, Job, Planned, tokens
from holdtrue.learning.reader.outcome import SAVED, Applied, Dropped, KeptFinding, Outcome, ReaderReport
from holdtrue.learning.reader.readers import Reader
from holdtrue.model.home import state_path
from holdtrue.model.text import as_list

_BAD_ANSWERS_IN_A_ROW = 2  # after which the rest would be wasted too
_PATIENCE_SECONDS = 600  # for another run to end
_TO_RETRY = "Some jobs have failed too often, and are left out. `holdtrue learn --retry` takes them up."
_TO_NAME_A_READER = "Some material came from no client that can read it. Name a reader in `reader.use` to have it read."


@dataclass(kw_only=True)
class Work:
    """One run. `learn --undo` takes back what it changed. Each project has its own settings, and so its own reader."""

    in_background: bool = False
    dry_run: bool = False  # it only plans
    use: str = ""  # in a dry run, this stands in for the setting `reader.use`
    retry: bool = False
    progress: Progress | None = None

    def __post_init__(self) -> None:
        self.run = f"{time.time():.6f}"
        self.answered: set[str] = set()  # the keys of the jobs that were
        self.has_stopped = False  # at a failure, or at the end of the day's budget
        self._tried: set[str] = set()
        self._planned: list[Planned] = []
        self._outcomes: list[Outcome] = []
        self._recipients, self._next_steps, self._failures, self._redacted = (list[str]() for _ in range(4))
        self._jobs = self._tokens = 0

    @contextmanager
    def alone(self, session: Session) -> Iterator[None]:
        """Keep other runs out, and finish what a killed one left. In the background it raises BusyError at once."""
        if self.dry_run:  # which leaves out what a real run would only finish
            jobs_out = (job for job, _, _ in asking.out(session.home))
            self._tried.update(
                key for job in jobs_out if "answer" in asking.result(session.home, job) for key in job.keys
            )
            yield
            return
        with lock(session.home).hold(0 if self.in_background else _PATIENCE_SECONDS):
            asking.wait_for_any_other(session.home)
            for job, run, is_with_an_agent in asking.out(session.home):
                if not is_with_an_agent:
                    self._finish(session, job, run)
            yield

    def due(self, session: Session) -> books.Due:
        due = books.Due(session, Reader.of(session).identity, patient=self.in_background, retry=self.retry)
        due.leave_for_later(self._tried)
        if self.in_background:
            due.leave_for_later(key for job, _, is_taken in asking.out(session.home) if is_taken for key in job.keys)
        return due

    def do(self, session: Session, planned: Sequence[Planned], due: books.Due) -> None:
        reader, bad_answers = Reader.of(session), 0
        reader = replace(reader, use=self.use or reader.use)
        sent = [each for each in planned if reader.recipient(each.client)]
        self._planned += sent
        self._recipients += (reader.title(reader.recipient(each.client)) for each in sent)
        self._next_steps += [_TO_RETRY] * due.gave_up + [_TO_NAME_A_READER] * (len(sent) < len(planned))
        for done, each in enumerate([] if self.dry_run else sent):
            if self.progress:
                self.progress(done, len(sent))
            if self.has_stopped or Reader.of(session) != reader or not session.settings["active"]:
                return  # the user may have turned it off meanwhile
            if job := each.write():
                bad_answers = 0 if self._ask(session, job, reader, reader.recipient(each.client)) else bad_answers + 1
                self.has_stopped |= bad_answers == _BAD_ANSWERS_IN_A_ROW

    def act_on(self, session: Session, job: Job, given: Answer, more_tokens: int, run: str) -> None:
        """Check an answer and save what passes. After a kill it is done again, and saves nothing twice."""
        if Path(job.root).is_dir():
            session = undo.recording(session.at(job.root).acting_as("reader"), run)
            outcomes = list(jobs.ACT_ON[job.kind](session, job, given))
            with session.writing() as plan:
                books.note_done(plan, job.keys)
                books.spend(session, plan, more_tokens)
                books.note_dropped(plan, [each.reason for each in outcomes if isinstance(each, Dropped)])
                if not self._failures:
                    books.note_failure(plan, None)
            self.answered.update(job.keys)
            self._outcomes += outcomes
            self._redacted += given.redacted
            self._jobs += 1
            self._tokens += more_tokens
        asking.remove(session.home, job)

    def report(self) -> ReaderReport:
        """What came of it, or after a dry run what was planned."""
        done = [each for each in self._planned if self.dry_run or not self.answered.isdisjoint(each.keys)]
        findings = {each.id: each for each in self._outcomes if isinstance(each, KeptFinding)}
        replaced = {id for each in findings.values() if each.state == SAVED for id in each.replaces}
        return ReaderReport(
            findings=tuple(each for id, each in findings.items() if id not in replaced),
            verdicts=tuple(each for each in self._outcomes if isinstance(each, Applied)),
            dropped=tuple(each for each in self._outcomes if isinstance(each, Dropped)),
            read=len({conversation for each in done for conversation in each.conversations}),
            jobs=len(done) if self.dry_run else self._jobs,
            tokens=sum(each.tokens for each in done) if self.dry_run else self._tokens,
            recipient=" and ".join(as_list(self._recipients)),
            backlog=len(self._planned) - len(done) or None,
            failures=as_list(self._failures),
            redacted=as_list(self._redacted),
            is_an_estimate=self.dry_run or None,
            next_step=" ".join(as_list(self._next_steps)),
        )

    def _ask(self, session: Session, job: Job, reader: Reader, recipient: str) -> bool:
        cost, left = tokens(job.text), session.settings["reader.daily_tokens"] - books.spent(session)
        if obstacle := reader.obstacle(recipient):
            self._fail(session, obstacle, 0)
        if obstacle or (self.in_background and cost + ANSWER_TOKENS > left):
            self.has_stopped = True
            return False
        self._tried.update(job.keys)
        with session.writing() as plan:
            books.note_try(session, plan, job.keys, reader.identity)
            books.spend(session, plan, cost)
        self._tokens += cost
        asking.ask(session.home, asking.put(session.home, job, self.run), reader, recipient)
        return self._finish(session, job, self.run)

    def _finish(self, session: Session, job: Job, run: str) -> bool:
        """Act on the answer that the reader left, and say whether there was one."""
        result = asking.result(session.home, job)
        if "answer" in result:
            self.act_on(session, job, answer.from_json(result["answer"]), result["tokens"], run)
            return True
        cause = result.get("failure", "It was stopped before it answered").removesuffix(".")
        refund = tokens(job.text) if result.get("refused") else 0  # a login or a usage limit stopped it
        more_tokens = result.get("tokens", 0) - refund
        self._fail(session, f"A `{job.kind}` job failed, and nothing of it was saved. {cause}.", more_tokens)
        self.has_stopped |= run == self.run and "tokens" not in result
        asking.remove(session.home, job)
        return False

    def _fail(self, session: Session, cause: str, more_tokens: int) -> None:
        self._failures.append(cause)
        self._tokens = max(0, self._tokens + more_tokens)
        with session.writing() as plan:
            books.note_failure(plan, cause)
            books.spend(session, plan, more_tokens)


def lock(home: Path) -> Lock:
    path = Path(state_path(str(home), "reader.lock"))
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    return Lock(path)
