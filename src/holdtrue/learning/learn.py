"""Learning from past conversations: with a reader it makes findings, and without one proposals."""

from collections.abc import Sequence
from dataclasses import field, replace
from pathlib import Path

from holdtrue.core.index import conversations
from holdtrue.core.index import past_work as tried_cues
from holdtrue.core.session import Folder, Progress, Session, operation
from holdtrue.core.store import database
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import keeping, proposing, transcripts
from holdtrue.learning.mining import sightings
from holdtrue.learning.mining.fixes import Lesson
from holdtrue.learning.mining.sightings import ReadSoFar, Sighting, merged, mine
from holdtrue.learning.proposing import LearnedProposal, Offering
from holdtrue.learning.reader.backlog import Reading
from holdtrue.learning.reader.job import WAITING, Applied, Dropped, KeptFinding, ReaderReport
from holdtrue.learning.reader.readers import AGENT, Reader
from holdtrue.learning.transcripts import Paths, Transcript
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import ALWAYS, Result, compact, frozen
from holdtrue.model.text import as_list, digest

ONE_SITTING = 20  # proposals
_TO_REVIEW = "Nothing is saved yet. Go through the proposals with `holdtrue review`."
_NOTHING_TO_READ = "No past conversations were found. Try `--all-projects`, or give the transcripts' paths."
_WITH_A_READER = (
    "Word rules find only fixes, and what was plainly worded to last. A reader, which is your own model, also finds "
    "decisions with their reasons and reads the commits: `holdtrue config set reader.use auto`, then `holdtrue learn`."
)
_TO_AGREE = "Nothing was sent. Add `--yes` to go ahead."
_WITH_AN_AGENT = "To have them read, ask your agent to work through Holdtrue's reading jobs."


@frozen(kw_only=True)
class Learned(Result):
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


@frozen
class ForgottenConversations(Result):
    forgotten: int  # conversations that were kept
    dry_run: bool | None = None


@frozen
class _Source:
    """One project's transcripts, and the session in that project."""

    session: Session
    found: list[Transcript]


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
    sources = _sources(session, transcripts.find(session, paths, since=day, all_projects=all_projects))
    found = [transcript for source in sources for transcript in source.found]
    if not dry_run:
        keeping.note_new(session, found)
        if keep:
            keeping.keep(session, found, progress)
    for_a_reader = [source for source in sources if source.session.project and Reader.of(source.session).runs]
    reading = Reading([(each.session, each.found) for each in for_a_reader], day, with_commits=not paths, retry=retry)
    read = reading.estimate(progress) if dry_run or not yes or not for_a_reader else reading.do(session, progress)
    result = _propose(
        session, [_not_sent(each) if each in for_a_reader else each for each in sources], day, dry_run, progress
    )
    is_unsent = bool(read.jobs) and not (yes or dry_run)
    hint = "" if for_a_reader else _WITH_AN_AGENT if Reader.of(session).use == AGENT else _WITH_A_READER
    steps = (
        result.next_step if found or read.jobs else _NOTHING_TO_READ,
        read.next_step,
        hint,
        _TO_AGREE if is_unsent else "",
    )
    waiting = (each.id for each in read.findings if each.state == WAITING)
    return replace(
        result,
        findings=read.findings,
        verdicts=read.verdicts,
        dropped=read.dropped,
        conversations=transcripts.count(found),
        read=result.read + read.read,
        jobs=read.jobs if for_a_reader else None,
        tokens=read.tokens if for_a_reader else None,
        recipient=read.recipient,
        backlog=read.backlog,
        failures=read.failures,
        to_review=(*waiting, *result.to_review)[:ONE_SITTING],
        kept=(keep and not dry_run) or None,
        redacted=as_list((*read.redacted, *result.redacted)),
        dry_run=dry_run or None,
        not_agreed=is_unsent or None,
        next_step=" ".join(filter(None, steps)),
    )


@operation
def estimate(session: Session, use: str, progress: Progress | None = None) -> ReaderReport:
    """What `learn` would send in this project, if `reader.use` were set so."""
    return Reading([(session, transcripts.find(session))], "", with_commits=True, retry=False).estimate(progress, use)


@operation
def forget_conversations(session: Session, *, dry_run: bool = False) -> ForgottenConversations:
    """Drop every conversation that `learn` kept, of all projects. Transcripts, findings and proposals stay."""
    session.require_user("forget the kept conversations")
    count = keeping.count(session)
    if not dry_run:
        for path in (conversations.path_in(session.home), sightings.path_in(session.home)):
            database.delete(path)
        tried_cues.erase(session.home)
    return ForgottenConversations(count, dry_run or None)


@operation
def past_conversations(session: Session) -> int:
    """How many conversations `learn` would read here. Only the start of each is looked at."""
    return transcripts.count(transcripts.find(session)) if session.project else 0


def _sources(session: Session, found: Sequence[Transcript]) -> list[_Source]:
    by_project = {session.project.id: _Source(session, [])} if session.project else {}
    for transcript in found:
        id, root = (transcript.project.id, transcript.project.root) if transcript.project else ("", None)
        if id not in by_project:
            by_project[id] = _Source(session.at(root) if root else session.around(transcript.folder), [])
        by_project[id].found.append(transcript)
    active = [source for source in by_project.values() if source.session.settings["active"]]
    if by_project and not active:
        next_step = "Run `holdtrue config set --here active true` first."
        raise HoldtrueError("not_active", "Holdtrue is switched off in this project.", next_step)
    return active


def _not_sent(source: _Source) -> _Source:
    """With `auto`, the conversations of a client that can't be a reader."""
    reader = Reader.of(source.session)
    return _Source(source.session, [each for each in source.found if not reader.recipient(each.client)])


def _propose(
    session: Session, sources: Sequence[_Source], since: str, dry_run: bool, progress: Progress | None
) -> Learned:
    found = [transcript for source in sources for transcript in source.found]
    with sightings.opened(session.home, scratch=dry_run) as read_before:
        run = Proposing(read_before, dry_run=dry_run)
        read = run.catch_up(found, progress)
        made = [pair for each in sources if each.found for pair in run.propose(each.session, each.found, since)]
    projects = {each.project.id if each.project else "" for each in found}
    to_review = () if dry_run else tuple(proposing.best_waiting(session, projects)[:ONE_SITTING])
    return Learned(
        proposals=tuple(learning for _, learning in sorted(made, key=lambda pair: pair[0], reverse=True)),
        conversations=transcripts.count(found),
        read=transcripts.count(read),
        to_review=to_review,
        has_more=run.left_out or None,
        redacted=run.redactor.kinds,
        next_step=_TO_REVIEW if to_review else "",
    )


class Proposing:
    """One run. Each transcript is noted as it ends, so an interruption costs only the one in hand."""

    def __init__(self, read_before: ReadSoFar, *, dry_run: bool) -> None:
        self.redactor = Redactor()
        self.left_out = False  # whether a run after these are decided would propose more
        self._ledger = read_before
        self._dry_run = dry_run
        self._findings: dict[Path, list[Lesson]] = {}

    def catch_up(self, found: Sequence[Transcript], progress: Progress | None) -> list[Transcript]:
        """Read the transcripts that are new or have changed, and say which those were."""
        stamps = self._ledger.stamps()
        unread = [each for each in found if stamps.get(str(each.path)) != each.stamp]
        for transcript, events in transcripts.read_each(unread, progress):
            self._findings[transcript.path] = mine(events, self.redactor)
            self._ledger.note(transcript, self._findings[transcript.path])
        return unread

    def propose(self, session: Session, found: Sequence[Transcript], since: str) -> list[tuple[float, LearnedProposal]]:
        """The proposals from one project's transcripts, each with its worth."""
        project = found[0].project.id if found[0].project else ""

        def state() -> str:
            read = [(str(each.path), each.stamp) for each in found]
            return digest(compact([project, since, read, proposing.best_waiting(session, [project])]))

        if self._ledger.is_finished(state()):
            self.left_out |= len(proposing.best_waiting(session, [project])) >= proposing.MOST_WAITING
            return []
        purged = keeping.purged(session)
        sightings = (
            Sighting(trace, transcript)
            for transcript in found
            for trace in self._ledger.traces(transcript)
            if transcript.conversation not in purged and trace.turn not in purged
            if not since or transcript.date_of(trace.at) >= since
        )
        session.refresh()
        offer = Offering(session, project, self._finding)
        chosen = offer.choose(merged(sightings))
        with session.writing(dry_run=self._dry_run) as plan:
            made = [(each.repeated.worth, learning) for each in chosen if (learning := offer.make(plan, each))]
        self._ledger.finish(state())
        self.left_out |= offer.left_out
        return made

    def _finding(self, sighting: Sighting) -> Lesson | None:
        """The ledger has no words, so those that an earlier run saw are read again."""
        transcript = sighting.transcript
        if transcript.path not in self._findings:
            self._findings[transcript.path] = mine(transcript.events(), self.redactor)
        return next((each for each in self._findings[transcript.path] if each.trace == sighting.trace), None)
