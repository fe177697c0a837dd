"""Working off the whole backlog, on the user's word."""

from collections.abc import Sequence
from dataclasses import replace

from holdtrue.learning.past import Transcript
from holdtrue.learning.reader import backlog, books
from holdtrue.learning.reader.job import Planned
from holdtrue.learning.reader.outcome import Report
from holdtrue.learning.reader.readers import Reader
from holdtrue.learning.reader.work import Work
from holdtrue.model.frozen import frozen
from holdtrue.session import Progress, Session


@frozen
class Reading:
    projects: Sequence[tuple[Session, Sequence[Transcript]]]
    since: str
    with_commits: bool
    retry: bool

    def estimate(self, progress: Progress | None, use: str = "") -> Report:
        """`use` stands in for the setting."""
        work = Work()
        for session, found in self.projects:
            due, reader = work.due(session, retry=self.retry), Reader.of(session)
            planned = self._to_read(session, found, due, progress) + backlog.of_memories(session, due)
            work.note_plan(replace(reader, use=use or reader.use), planned, due)
        return work.estimate()

    def do(self, any_session: Session, progress: Progress | None) -> Report:
        work = Work()
        with work.alone(any_session):
            for session, found in self.projects:
                due = work.due(session, retry=self.retry)
                books.note_begun(session)
                work.do(session, self._to_read(session, found, due, progress), due, progress)
                work.do(session, backlog.of_memories(session, due), due, progress)  # with the new findings among them
        return work.report()

    def _to_read(
        self, session: Session, found: Sequence[Transcript], due: books.Due, progress: Progress | None
    ) -> list[Planned]:
        return backlog.to_read(
            session, found, due, self.since, self.since if self.with_commits else None, progress=progress
        )
