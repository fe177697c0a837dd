"""Learning from past conversations: with a reader it makes findings, and without one proposals."""

from collections.abc import Sequence
from dataclasses import field

from holdtrue.core.index import kept_turns, past_work
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store import database
from holdtrue.learning import keeping, proposing, transcripts
from holdtrue.learning.mining.sightings import Trace
from holdtrue.learning.proposing import LearnedProposal
from holdtrue.learning.reader import backlog
from holdtrue.learning.reader.outcome import WAITING, Applied, Dropped, KeptFinding, ReaderReport
from holdtrue.learning.reader.readers import AGENT, Reader
from holdtrue.learning.reader.work import Work
from holdtrue.learning.transcript_cache import open_cache, path_of
from holdtrue.learning.transcripts import Paths, Transcript
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import as_list

ONE_SITTING = 20  # proposals
_TO_REVIEW = "Nothing is saved yet. Go through the proposals with `holdtrue review`."
_NOTHING_TO_READ = "No past conversations were found. Try `--all-projects`, or give the transcripts' paths."
_WITH_A_READER = (
    "Word rules find only fixes, and what was plainly worded to last. A reader, which is your own model, also finds "
    "decisions with their reasons and reads the commits: `holdtrue config set reader.use auto`, then `holdtrue learn`."
)
_TO_AGREE = "Nothing was sent. Add `--yes` to go ahead."
_WITH_AN_AGENT = "To have them read, ask your agent to work through Holdtrue's reading jobs."


class Learned(Result, kw_only=True):
    findings: tuple[KeptFinding, ...] = field(
        default=(), metadata=ALWAYS
    )  # the reader's, from the newest material first
    proposals: tuple[LearnedProposal, ...] = field(default=(), metadata=ALWAYS)  # without a reader; best first
    verdicts: tuple[Applied, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    conversations: int
    read: int = 0  # of those, how many were new or had grown
    jobs: int | None = None  # that were answered; before any is sent, that are due
    tokens: int | None = None  # about
    recipient: str = ""
    backlog: int | None = None  # jobs that are still due
    failures: tuple[str, ...] = ()
    to_review: tuple[str, ...] = ()  # the ids of the best that wait, from this run or an earlier one
    has_more: bool | None = None  # a run after these are decided will propose more
    kept: bool | None = None
    redacted: tuple[str, ...] = ()
    dry_run: bool | None = None
    not_agreed: bool | None = None
    next_step: str = ""

    @property
    def ok(self) -> bool:
        return not (self.failures or self.not_agreed)


class ForgottenConversations(Result):
    forgotten: int  # conversations that were kept
    dry_run: bool | None = None


@operation
def learn(
    session: Session,
    paths: Paths = None,
    *,
    since: str | None = None,
    all_projects: bool = False,
    keep: bool = False,
    retry: bool = False,
    yes: bool = True,
    project: Folder | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Learned:
    """Have the reader read this project's past conversations and commits. Without one, propose what word rules find.

    `paths` are transcripts, or folders of them, to read instead of the clients' own folders. `keep` also makes
    the typed turns and final answers searchable, by `recall` with `mode="conversations"`. `retry` takes up the jobs
    that failed too often. With `yes=False` or `dry_run`, nothing is sent, and the reply says what would be.
    """
    session.require_user("learn from past conversations")
    session, day = session.at(project), dates.argument("since", since)[:10]
    projects = _by_project(session, transcripts.find(session, paths, since=day, all_projects=all_projects))
    found = [transcript for _, some in projects for transcript in some]
    if not dry_run:
        keeping.note_new(session, found)
        if keep:
            keeping.keep(session, found, progress)

    work = Work(dry_run=dry_run or not yes, retry=retry, progress=progress)
    for there, some in (for_a_reader := [(there, some) for there, some in projects if _has_a_reader(there)]):
        backlog.read_the_past(work, there, some, day, with_commits=not paths)
    read = work.report()

    unsent = [(there, _not_sent(there, some)) for there, some in projects]
    left = [transcript for _, some in unsent for transcript in some]
    with open_cache(session.home, proposing.CACHE, Trace, scratch=dry_run) as cache:
        run = proposing.Proposing(cache)
        mined = run.catch_up(left, progress)
        for there, some in (project for project in unsent if project[1]):
            run.propose(there, some, day, dry_run=dry_run)
    proposed = [] if dry_run else proposing.best_waiting(session, {each.project_id for each in left})

    not_agreed = bool(read.jobs) and not (yes or dry_run)
    steps = (
        _TO_REVIEW if proposed else "" if found or read.jobs else _NOTHING_TO_READ,
        read.next_step,
        "" if for_a_reader else _WITH_AN_AGENT if Reader.of(session).use == AGENT else _WITH_A_READER,
        _TO_AGREE if not_agreed else "",
    )
    return Learned(
        findings=read.findings,
        proposals=tuple(made for _, made in sorted(run.made, key=lambda pair: pair[0], reverse=True)),
        verdicts=read.verdicts,
        dropped=read.dropped,
        conversations=transcripts.count(found),
        read=transcripts.count(mined) + read.read,
        jobs=read.jobs if for_a_reader else None,
        tokens=read.tokens if for_a_reader else None,
        recipient=read.recipient,
        backlog=read.backlog,
        failures=read.failures,
        to_review=(*(each.id for each in read.findings if each.state == WAITING), *proposed)[:ONE_SITTING],
        has_more=run.left_out or None,
        kept=(keep and not dry_run) or None,
        redacted=as_list((*read.redacted, *run.redactor.kinds)),
        dry_run=dry_run or None,
        not_agreed=not_agreed or None,
        next_step=" ".join(filter(None, steps)),
    )


@operation
def estimate(session: Session, use: str, progress: Progress | None = None) -> ReaderReport:
    """What `learn` would send in this project, if `reader.use` were set so."""
    work = Work(dry_run=True, use=use, progress=progress)
    backlog.read_the_past(work, session, transcripts.find(session), "", with_commits=True)
    return work.report()


@operation
def forget_conversations(session: Session, *, dry_run: bool = False) -> ForgottenConversations:
    """Drop every conversation that `learn` kept, of all projects. Transcripts, findings and proposals stay."""
    session.require_user("forget the kept conversations")
    count = keeping.count(session)
    if not dry_run:
        for path in (kept_turns.path_in(session.home), path_of(session.home, proposing.CACHE)):
            database.delete(path)
        past_work.erase(session.home)
    return ForgottenConversations(count, dry_run or None)


@operation
def past_conversations(session: Session) -> int:
    """How many conversations `learn` would read here. Only the start of each is looked at."""
    return transcripts.count(transcripts.find(session)) if session.project else 0


def _has_a_reader(session: Session) -> bool:
    return bool(session.project) and Reader.of(session).runs


def _not_sent(session: Session, found: list[Transcript]) -> list[Transcript]:
    """What is left to the word rules: all with no reader, and with `auto` those of a client that can't be one."""
    reader = Reader.of(session)
    return [each for each in found if not reader.recipient(each.client)] if _has_a_reader(session) else found


def _by_project(session: Session, found: Sequence[Transcript]) -> list[tuple[Session, list[Transcript]]]:
    """The session in each project that is not switched off, with that project's transcripts."""
    by_id = {session.project_id: (session, list[Transcript]())} if session.project else {}
    for each in found:
        if each.project_id not in by_id:
            there = session.at(each.project.root) if each.project else session.around(each.folder)
            by_id[each.project_id] = (there, [])
        by_id[each.project_id][1].append(each)
    active = [(there, some) for there, some in by_id.values() if there.settings["active"]]
    if by_id and not active:
        next_step = "Run `holdtrue config set --here active true` first."
        raise HoldtrueError("not_active", "Holdtrue is switched off in this project.", next_step)
    return active
