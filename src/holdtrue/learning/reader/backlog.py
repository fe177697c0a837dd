"""The jobs that are due, and working them off: on the user's word, or by the agent in a conversation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store.lock import BusyError
from holdtrue.learning import keeping, transcripts
from holdtrue.learning.purged import PURGED
from holdtrue.learning.reader import answer, asking, books
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.job import Planned, tokens
from holdtrue.learning.reader.jobs import cue, read, repair, settle
from holdtrue.learning.reader.outcome import Applied, Dropped, KeptFinding, ReaderReport
from holdtrue.learning.reader.outlines import Outlines, catch_up, habits, opened
from holdtrue.learning.reader.readers import AGENT, OFF, Reader
from holdtrue.learning.reader.work import Work, lock
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.result import Result

Planner = Callable[[Session, Outlines, Due], Iterable[Planned]]
UPKEEP: tuple[Planner, ...] = (repair.plan, settle.plan, cue.plan)

_FOR_MATERIAL = 18_000  # bytes, so that the whole job stays within what every client passes on of a tool's reply
_TO_ANSWER = "Do what `text` asks. Hand in the JSON as `text`, with this `id` and action job."


def to_read(
    session: Session,
    found: Sequence[Transcript],
    due: Due,
    since: str,
    commits_since: str | None,
    *,
    room: int = read.FOR_MATERIAL,
    progress: Progress | None = None,
) -> list[Planned]:
    """Newest first. `commits_since` is None for no commits, and "" for the latest thousand."""
    purged = PURGED.items(session.journal)
    found = [each for each in found if not each.delegated and each.conversation not in purged]
    with opened(session) as outlines:
        catch_up(outlines, found, progress)
        planner = read.Planner(session, habits(session, outlines), due, room)
        planned = planner.of_conversations([(each, outlines.of(each)) for each in found], since)
    planned += planner.of_commits(commits_since) if commits_since is not None else ()
    return sorted(planned, key=lambda each: each.at, reverse=True)


def of_memories(session: Session, due: Due, planners: Sequence[Planner] = UPKEEP) -> list[Planned]:
    """The jobs that look after what is on record."""
    with opened(session) as outlines:
        client = habits(session, outlines).client
        return [replace(job, client=client) for plan in planners for job in plan(session, outlines, due)]


def read_the_past(work: Work, session: Session, found: Sequence[Transcript], since: str, *, with_commits: bool) -> None:
    """One project's conversations and commits, then cues for its memories, the new findings among them."""
    with work.alone(session):
        due, commits_since = work.due(session), since if with_commits else None
        if not work.dry_run:
            books.note_begun(session)
        work.do(session, to_read(session, found, due, since, commits_since, progress=work.progress), due)
        work.do(session, of_memories(session, due, [cue.plan]), due)


@operation
def settle_memories(
    session: Session, *, project: Folder | None = None, dry_run: bool = False, progress: Progress | None = None
) -> ReaderReport | None:
    """Have the reader say of close and disputed memories which stands. None if there is no reader.

    Its own findings are retired at once, and a person's memory waits in the inbox. `dry_run` gives the cost.
    """
    return _look_after(session.at(project), settle.plan, Work(dry_run=dry_run, progress=progress))


@operation
def repair_memories(
    session: Session, *, project: Folder | None = None, dry_run: bool = False, progress: Progress | None = None
) -> ReaderReport | None:
    """Have the reader judge the memories whose code has changed. None if there is no reader.

    Its own findings are mended or retired at once, and a person's memory waits in the inbox. `dry_run` gives the cost.
    """
    return _look_after(
        session.at(project), partial(repair.plan, uncommitted=True), Work(dry_run=dry_run, progress=progress)
    )


@operation
def repair_lines(
    session: Session, paths: Sequence[str], *, dry_run: bool = False, progress: Progress | None = None
) -> ReaderReport | None:
    """Likewise for the stale lines of documents. `repair.offered` then has the answers."""
    return _look_after(session, partial(repair.plan_lines, paths), Work(dry_run=dry_run, progress=progress))


def _look_after(session: Session, planner: Planner, work: Work) -> ReaderReport | None:
    """Work off one kind of job about what is on record. None if there is no reader here."""
    session.require_user("set the reader to work")
    if not (Reader.of(session).runs and session.project and session.settings["active"]):
        return None
    with work.alone(session):
        due = work.due(session)
        work.do(session, of_memories(session, due, [planner]), due)
    return work.report()


class Handed(Result, kw_only=True):
    """A job to answer, or what came of an answer."""

    id: str = ""
    kind: str = ""
    text: str = ""
    backlog: int | None = None  # jobs that are due, with this one
    findings: tuple[KeptFinding, ...] = ()
    verdicts: tuple[Applied, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    redacted: tuple[str, ...] = ()
    next_step: str = ""


@operation
def job(session: Session, id: str = "", text: str = "", *, project: Folder | None = None) -> Handed:
    """The next reading job of this project. With its `id` and the answer as `text`, check and save that."""
    session = session.at(project)
    if session.member or not session.project:
        raise HoldtrueError("no_project", "Jobs belong to a checkout.", "Run it inside one, or give `project`.")
    if Reader.of(session).use == OFF or not session.settings["active"]:
        next_step = "Ask them. They agree by running `holdtrue config set reader.use agent` themselves."
        raise HoldtrueError("not_agreed", "The user has not agreed to have this project's past read.", next_step)
    if bool(id) != bool(text.strip()):
        raise HoldtrueError("bad_argument", "An answer needs both `id` and `text`.", "Give neither for the next job.")
    return _hand_in(session, id.strip(), text) if id else _take(session)


def _take(session: Session) -> Handed:
    """It is the same job until that is answered."""
    try:
        with lock(session.home).hold(0):
            found, due = transcripts.find(session), books.Due(session, AGENT)
            keeping.note_new(session, found)
            planned = to_read(session, found, due, "", "", room=_FOR_MATERIAL) + of_memories(session, due)
            if not (job := next(filter(None, (each.write() for each in planned)), None)):
                return Handed(backlog=0, next_step="No job is left.")
            with session.writing() as plan:
                books.spend(session, plan, tokens(job.text))
            asking.put(session.home, job, Work().run, with_an_agent=True)
    except BusyError:
        raise HoldtrueError("busy", "Another reader is at work.", "Try again in a few minutes.") from None
    return Handed(id=job.id, kind=job.kind, text=job.text, backlog=len(planned), next_step=_TO_ANSWER)


def _hand_in(session: Session, id: str, text: str) -> Handed:
    given, work = answer.parse(text), Work()
    for job, run, _ in asking.out(session.home):
        is_done = all(books.DONE.get(session.journal, key) for key in job.keys)
        if job.id == id and session.project and job.root == str(session.project.root) and not is_done:
            work.act_on(session, job, given, tokens(text), run)
            came, next_step = work.report(), "Take the next job, with no `id`."
            handed = Handed(findings=came.findings, verdicts=came.verdicts, dropped=came.dropped)
            return replace(handed, redacted=came.redacted, next_step=next_step)
    raise HoldtrueError("not_found", f"No job {shown(id)} waits for an answer here.", "Take the next, with no `id`.")
