"""Learning from past conversations. It makes proposals, and never saves a memory."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import field
from pathlib import Path

from holdtrue.index import conversations, past_work
from holdtrue.learning import keeping, ledger, offering, past
from holdtrue.learning.ledger import Ledger
from holdtrue.learning.mining.conversation import mine
from holdtrue.learning.mining.findings import Finding
from holdtrue.learning.mining.repeats import Sighting, merged
from holdtrue.learning.offering import Learning, Offering
from holdtrue.learning.past import Paths, Transcript
from holdtrue.model import dates
from holdtrue.model.frozen import frozen
from holdtrue.model.result import ALWAYS, Result, compact
from holdtrue.model.text import digest
from holdtrue.session import Folder, Progress, Session, operation
from holdtrue.store import caches
from holdtrue.store.secrets import Redactor

ONE_SITTING = 20  # proposals
_TO_REVIEW = "Nothing is saved yet. Go through the proposals with `holdtrue review`."
_NOTHING_TO_READ = "No past conversations were found. Try `--all-projects`, or give the transcripts' paths."


@frozen(kw_only=True)
class Learned(Result):
    proposals: tuple[Learning, ...] = field(metadata=ALWAYS)  # new, or seen again; best first
    conversations: int
    read: int  # of those, how many were new or had grown
    to_review: tuple[str, ...] = ()  # the ids of the best that wait, from this run or an earlier one
    has_more: bool | None = None  # a run after these are decided will propose more
    kept: bool | None = None
    redacted: tuple[str, ...] = ()
    dry_run: bool | None = None
    next_step: str = ""


@frozen
class Forgotten(Result):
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
    project: Folder | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Learned:
    """Propose the standing statements, repeated corrections and fixes of this project's past conversations.

    `paths` are transcripts, or folders of them, to read instead of the clients' own folders. `keep` also makes
    the typed turns and final answers searchable, by `recall` with `mode="conversations"`.
    """
    session.require_user("learn from past conversations")
    session, day = session.at(project), dates.argument("since", since)[:10]
    found = past.find(session, paths, since=day, all_projects=all_projects)
    by_project: dict[str, list[Transcript]] = {}
    for transcript in found:
        by_project.setdefault(transcript.project.id if transcript.project else "", []).append(transcript)
    with ledger.opened(session.home, scratch=dry_run) as read_before:
        reading = _Reading(session, read_before)
        read = reading.catch_up(found, keep and not dry_run, progress)
        results = [_propose(reading, id, transcripts, day, dry_run) for id, transcripts in by_project.items()]
    ranked = sorted((pair for made, _ in results for pair in made), key=lambda pair: pair[0], reverse=True)
    to_review = () if dry_run else tuple(offering.best_waiting(session, by_project)[:ONE_SITTING])
    return Learned(
        proposals=tuple(learning for _, learning in ranked),
        conversations=past.count(found),
        read=past.count(read),
        to_review=to_review,
        has_more=any(left_out for _, left_out in results) or None,
        kept=(keep and not dry_run) or None,
        redacted=reading.redactor.kinds,
        dry_run=dry_run or None,
        next_step=_TO_REVIEW if to_review else "" if found else _NOTHING_TO_READ,
    )


@operation
def forget_conversations(session: Session, *, dry_run: bool = False) -> Forgotten:
    """Drop every conversation that `learn` kept, of all projects. Transcripts and proposals stay."""
    session.require_user("forget the kept conversations")
    count = len({turn.conversation for turn in keeping.kept_turns(session)})
    if not dry_run:
        for path in (conversations.path_in(session.home), ledger.path_in(session.home)):
            caches.drop(path)
        past_work.erase(session.home)
    return Forgotten(count, dry_run or None)


@operation
def past_conversations(session: Session) -> int:
    """How many conversations `learn` would read here. Only the start of each is looked at."""
    return past.count(past.find(session)) if session.project else 0


class _Reading:
    """One run's reading. Each transcript is noted as it ends, so an interruption costs only the one in hand."""

    def __init__(self, session: Session, read_before: Ledger) -> None:
        self.session = session
        self.ledger = read_before
        self.redactor = Redactor()
        self._findings: dict[Path, list[Finding]] = {}

    def catch_up(self, found: Sequence[Transcript], keep: bool, progress: Progress | None) -> list[Transcript]:
        """Read the transcripts that are new or have changed, and say which those were."""
        with ExitStack() as stack:
            stamps, kept = [self.ledger.stamps()], None
            if keep or conversations.path_in(self.session.home).exists():  # opening drops those whose transcript went
                kept = stack.enter_context(conversations.opened(self.session.home))
                stamps += [kept.stamps()] if keep else []
            unread = [each for each in found if any(known.get(str(each.path)) != each.stamp for known in stamps)]
            for transcript, events in past.read_each(unread, progress):
                keeper = keeping.Keeper(transcript, self.redactor)
                mined = mine(keeper.watching(events) if keep else events, self.redactor)
                self._findings[transcript.path] = mined.findings
                self.ledger.note(transcript, mined)
                if keep and kept:
                    keeper.save(kept, keeping.purged(self.session))
        return unread

    def finding(self, sighting: Sighting) -> Finding | None:
        """The ledger has no words, so those that an earlier run saw are read again."""
        transcript = sighting.transcript
        if transcript.path not in self._findings:
            self._findings[transcript.path] = mine(transcript.events(), self.redactor).findings
        return next((each for each in self._findings[transcript.path] if each.trace == sighting.trace), None)


def _propose(
    reading: _Reading, project: str, found: Sequence[Transcript], since: str, dry_run: bool
) -> tuple[list[tuple[float, Learning]], bool]:
    """One project's proposals, each with its worth, and whether any were left for later."""
    session = reading.session.at(found[0].project.root if found[0].project else None)

    def state() -> str:
        read = [(str(each.path), each.stamp) for each in found]
        return digest(compact([project, since, read, offering.best_waiting(session, [project])]))

    if reading.ledger.is_finished(state()):
        return [], len(offering.best_waiting(session, [project])) >= offering.MOST_WAITING
    purged = keeping.purged(session)
    sightings = (
        Sighting(trace, transcript)
        for transcript in found
        for trace in reading.ledger.traces(transcript)
        if transcript.conversation not in purged and trace.turn not in purged
        if not since or transcript.date_of(trace.at) >= since
    )
    session.refresh()
    offer = Offering(session, project, reading.finding)
    chosen = offer.choose(merged(sightings, map(reading.ledger.asked_for, found)))
    with session.writing(dry_run=dry_run) as plan:
        made = [(each.repeated.worth, learning) for each in chosen if (learning := offer.make(plan, each))]
    reading.ledger.finish(state())
    return made, offer.left_out
