"""Working off the whole backlog, on the user's word."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.learning.past import Transcript
from holdtrue.learning.reader import backlog, books
from holdtrue.learning.reader.job import Planned
from holdtrue.learning.reader.jobs import cue, repair, settle
from holdtrue.learning.reader.outcome import Report
from holdtrue.learning.reader.readers import Reader
from holdtrue.learning.reader.work import Work
from holdtrue.model.frozen import frozen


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
            planned = self._to_read(session, found, due, progress) + backlog.of_memories(session, due, [cue.plan])
            work.note_plan(replace(reader, use=use or reader.use), planned, due)
        return work.estimate()

    def do(self, any_session: Session, progress: Progress | None) -> Report:
        work = Work()
        with work.alone(any_session):
            for session, found in self.projects:
                due = work.due(session, retry=self.retry)
                books.note_begun(session)
                work.do(session, self._to_read(session, found, due, progress), due, progress)
                uncued = backlog.of_memories(session, due, [cue.plan])  # with the new findings among them
                work.do(session, uncued, due, progress)
        return work.report()

    def _to_read(
        self, session: Session, found: Sequence[Transcript], due: books.Due, progress: Progress | None
    ) -> list[Planned]:
        return backlog.to_read(
            session, found, due, self.since, self.since if self.with_commits else None, progress=progress
        )


@operation
def settle_memories(
    session: Session, *, project: Folder | None = None, dry_run: bool = False, progress: Progress | None = None
) -> Report | None:
    """Have the reader say of close and disputed memories which stands. None if there is no reader.

    Its own findings are retired at once, and a person's memory waits in the inbox. `dry_run` gives the cost.
    """
    return look_after(session.at(project), settle.plan, dry_run=dry_run, progress=progress)


@operation
def repair_memories(
    session: Session,
    *,
    project: Folder | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Report | None:
    """Have the reader judge the memories whose code has changed. None if there is no reader.

    Its own findings are mended or retired at once, and a person's memory waits in the inbox. `dry_run` gives the cost.
    """
    return look_after(session.at(project), repair.plan_all, dry_run=dry_run, progress=progress)


@operation
def repair_lines(
    session: Session, paths: Sequence[str], *, dry_run: bool = False, progress: Progress | None = None
) -> Report | None:
    """Likewise for the stale lines of documents. `line_repairs.offered` then has the answers."""
    return look_after(session, partial(repair.plan_lines, paths), dry_run=dry_run, progress=progress)


def look_after(
    session: Session, planner: backlog.Planner, *, dry_run: bool, progress: Progress | None
) -> Report | None:
    """Work off one kind of job about what is on record. None if there is no reader here."""
    session.require_user("set the reader to work")
    work, reader = Work(), Reader.of(session)
    if not (reader.runs and session.project and session.settings["active"]):
        return None
    if dry_run:
        due = work.due(session)
        work.note_plan(reader, backlog.of_memories(session, due, [planner]), due)
        return work.estimate()
    with work.alone(session):
        due = work.due(session)
        work.do(session, backlog.of_memories(session, due, [planner]), due, progress)
    return work.report()
