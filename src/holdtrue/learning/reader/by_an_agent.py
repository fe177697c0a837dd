"""The agent in a conversation as the reader: it takes the next job, and hands in its answer."""

from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store.lock import BusyError
from holdtrue.learning import past, past_work
from holdtrue.learning.reader import answer, backlog, books, desk, material, work
from holdtrue.learning.reader.job import Job
from holdtrue.learning.reader.outcome import Applied, Dropped, Found, Outcome
from holdtrue.learning.reader.readers import AGENT, OFF, Reader
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result

_FOR_MATERIAL = 18_000  # bytes, so that the whole job stays within what every client passes on of a tool's reply
_TO_ANSWER = "Do what `text` asks. Hand in the JSON as `text`, with this `id` and action job."


@frozen(kw_only=True)
class Handed(Result):
    """A job to answer, or what came of an answer."""

    id: str = ""
    kind: str = ""
    text: str = ""
    backlog: int | None = None  # jobs that are due, with this one
    findings: tuple[Found, ...] = ()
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
        with work.lock(session.home).hold(0):
            found, due = past.find(session), books.Due(session, AGENT)
            past_work.note_new(session, found)
            planned = backlog.to_read(session, found, due, "", "", room=_FOR_MATERIAL) + backlog.of_memories(
                session, due
            )
            if not (job := next(filter(None, (each.write() for each in planned)), None)):
                return Handed(backlog=0, next_step="No job is left.")
            with session.writing() as plan:
                books.spend(session, plan, material.tokens(job.text))
            desk.put(session.home, job, work.new_run(), with_an_agent=True)
    except BusyError:
        raise HoldtrueError("busy", "Another reader is at work.", "Try again in a few minutes.") from None
    return Handed(id=job.id, kind=job.kind, text=job.text, backlog=len(planned), next_step=_TO_ANSWER)


def _hand_in(session: Session, id: str, text: str) -> Handed:
    given, outcome = answer.parse(text), Outcome()
    for job, run, _ in desk.out(session.home):
        if job.id == id and _is_open_here(session, job):
            work.act_on(session, job, given, material.tokens(text), run, outcome)
            return Handed(
                findings=tuple(outcome.findings.values()),
                verdicts=tuple(outcome.verdicts),
                dropped=tuple(outcome.dropped),
                redacted=given.redacted,
                next_step="Take the next job, with no `id`.",
            )
    raise HoldtrueError("not_found", f"No job {shown(id)} waits for an answer here.", "Take the next, with no `id`.")


def _is_open_here(session: Session, job: Job) -> bool:
    is_done = all(books.DONE.get(session.journal, key) for key in job.keys)
    return bool(session.project and job.root == str(session.project.root)) and not is_done
