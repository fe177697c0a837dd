"""What `learn` does without a reader: it proposes fixes and what is plainly worded to last, once, with the quotes."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from holdtrue.core.index.catalog import claim_key
from holdtrue.core.session import Progress, Session
from holdtrue.core.store import proposals
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.proposals import Proposal, Quote
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import transcripts
from holdtrue.learning.mining.commands import in_common
from holdtrue.learning.mining.sightings import Lesson, Repeated, Trace, merged, mine
from holdtrue.learning.purged import PURGED
from holdtrue.learning.transcript_cache import TranscriptCache
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.result import Result, compact
from holdtrue.model.text import as_list, digest
from holdtrue.writing.gates.neighbours import already_stored
from holdtrue.writing.remember import propose
from holdtrue.writing.request import Request

CACHE = "proposed"
MOST_WAITING = 100  # for one project. The rest are proposed as these are decided
_MOST_QUOTES = 3
_PLACEHOLDER = re.compile(r"\[REDACTED:(\w+)]")


class Offer(Result, kw_only=True):
    """What a proposal was made from. It outlives the decision, so that no repeat is proposed again."""

    project: str = ""
    keys: tuple[str, ...] = ()
    turns: tuple[str, ...] = ()
    worth: float = 0


BUCKET = Bucket.of(Offer, "offered", erase_if=never)


class LearnedProposal(Result, kw_only=True):
    id: str
    kind: str  # statement or fix
    text: str
    type: str
    seen: int
    evidence: tuple[Quote, ...]
    when: tuple[str, ...] = ()
    project: str = ""
    redacted: tuple[str, ...] = ()
    warning: str = ""


def best_waiting(session: Session, projects: Collection[str]) -> list[str]:
    """The ids of the proposals from these projects' conversations that still wait, best first."""
    offers = BUCKET.items(session.journal)
    waiting = [each for each in proposals.waiting(session.journal) if each.id in offers]
    ranked = sorted(waiting, key=lambda each: (offers[each.id].worth, each.seen or 0), reverse=True)
    return [each.id for each in ranked if offers[each.id].project in projects]


class Proposing:
    """One run. Each transcript is noted as it ends, so an interruption costs only the one in hand."""

    def __init__(self, cache: TranscriptCache[Trace]) -> None:
        self.redactor = Redactor()
        self.made: list[tuple[float, LearnedProposal]] = []  # each with its worth
        self.left_out = False  # whether a run after these are decided would propose more
        self._cache = cache
        self._lessons: dict[Path, list[Lesson]] = {}

    def catch_up(self, found: Sequence[Transcript], progress: Progress | None) -> list[Transcript]:
        """Read the transcripts that are new or have changed, and say which those were."""
        unread = self._cache.changed(found)
        for transcript, events in transcripts.read_each(unread, progress):
            self._lessons[transcript.path] = mine(events, self.redactor)
            self._cache.note(transcript, (lesson.trace for lesson in self._lessons[transcript.path]))
        return unread

    def propose(self, session: Session, found: Sequence[Transcript], since: str, *, dry_run: bool) -> None:
        """From one project's transcripts, in one write."""
        project, purged = found[0].project_id, PURGED.items(session.journal)

        def state() -> str:
            read = [(str(each.path), each.stamp) for each in found]
            return digest(compact([project, since, read, best_waiting(session, [project])]))

        if self._cache.is_marked(state()):
            self.left_out |= len(best_waiting(session, [project])) >= MOST_WAITING
            return
        sightings = (
            (trace, transcript)
            for transcript in found
            for trace in self._cache.of(transcript)
            if transcript.conversation not in purged and trace.turn not in purged
            if not since or transcript.date_of(trace.at) >= since
        )
        session.refresh()
        chosen = list(self._choose(session, project, merged(sightings)))  # the slow part, which takes no lock
        with session.writing(dry_run=dry_run) as plan:
            for repeated, what, quotes in chosen:
                if made := _offer(session, plan, project, repeated, what, quotes):
                    self.made.append((repeated.worth, made))
        self._cache.mark(state())

    def _choose(
        self, session: Session, project: str, ranked: Iterable[Repeated]
    ) -> Iterator[tuple[Repeated, Request | Proposal, tuple[Quote, ...]]]:
        """A request for what is new, and its proposal for what was seen again while it waits."""
        offers = {id: offer for id, offer in BUCKET.items(session.journal).items() if offer.project == project}
        offered_as = {key: id for id, offer in offers.items() for key in offer.keys}
        here = session.project
        waiting = {p.id: p for p in proposals.waiting(session.journal) if not (p.label and here) or here.owns(p.label)}
        captured = {claim_key(each.text): each for each in waiting.values()}
        room = MOST_WAITING - len(waiting.keys() & offers.keys())
        for repeated in ranked:
            if earlier := offered_as.get(repeated.key):
                proposal = waiting.pop(earlier, None)
                if proposal and repeated.seen > (proposal.seen or 0):
                    yield repeated, proposal, tuple(self._quoted(repeated))
            elif room <= 0:
                self.left_out = True
            elif quoted := self._quoted(repeated):
                lessons = list(quoted.values())
                texts = as_list(lesson.text for lesson in lessons)
                if (project or lessons[0].personal) and not any(why_not_new(session, text) for text in texts):
                    twin = next(filter(None, map(captured.get, map(claim_key, texts))), None)
                    yield repeated, twin or _request(lessons), tuple(quoted)
                    room -= 1

    def _quoted(self, repeated: Repeated) -> dict[Quote, Lesson]:
        """The best sighting in each of a few conversations. The cache has no words, so they may be read again."""
        quoted: dict[Quote, Lesson] = {}
        for trace, of in repeated.sightings:
            if len(quoted) < _MOST_QUOTES and all(quote.conversation != of.conversation for quote in quoted):
                if of.path not in self._lessons:
                    self._lessons[of.path] = mine(of.events(), self.redactor)
                if lesson := next((each for each in self._lessons[of.path] if each.trace == trace), None):
                    day = of.date_of(trace.at)
                    quoted[Quote(client=of.client, date=day, conversation=of.conversation, text=lesson.quote)] = lesson
        return quoted


def why_not_new(session: Session, text: str) -> str:
    if proposals.was_rejected(session.journal, text):
        return "rejected before"
    return "already stored" if already_stored(session, text) else ""


def _request(lessons: Sequence[Lesson]) -> Request:
    best, errors = lessons[0], in_common([lesson.error for lesson in lessons if lesson.error])
    scope, when = "user" if best.personal else "project", [f"error: {error}" for error in errors]
    return Request.checked(best.text, type=best.type, scope=scope, when=when, source="learned from past conversations")


def _offer(
    session: Session, plan: Plan, project: str, repeated: Repeated, what: Request | Proposal, quotes: tuple[Quote, ...]
) -> LearnedProposal | None:
    id = what.id
    if isinstance(what, Request):
        id = propose(session, plan, what, "conversations", as_list(_PLACEHOLDER.findall(what.text))).id
    if not (proposal := proposals.BUCKET.get(session.journal, id, plan)):  # it was decided meanwhile
        return None
    proposals.BUCKET.put(plan, id, replace(proposal, seen=repeated.seen, evidence=quotes))
    before = BUCKET.get(session.journal, id) or Offer()
    keys = as_list((*before.keys, repeated.key))
    turns = as_list((*before.turns, *(trace.turn for trace, _ in repeated.sightings)))
    BUCKET.put(plan, id, Offer(project=project, keys=keys, turns=turns, worth=repeated.worth))
    return LearnedProposal(
        id=id,
        kind=repeated.sightings[0][0].kind,
        text=proposal.text,
        type=proposal.request.get("type", ""),
        seen=repeated.seen,
        evidence=quotes,
        when=tuple(proposal.request.get("when", ())),
        project=session.project.name if session.project and proposal.request.get("scope") != "user" else "",
        redacted=proposal.redacted,
        warning=proposal.warning,
    )
