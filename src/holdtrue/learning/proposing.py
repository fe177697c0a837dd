"""Putting what `learn` found in the inbox, once, with its evidence."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from holdtrue.core.index.catalog import claim_key
from holdtrue.core.session import Session
from holdtrue.core.store import proposals
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.proposals import Proposal, Quote
from holdtrue.learning.mining.commands import in_common
from holdtrue.learning.mining.fixes import Lesson
from holdtrue.learning.mining.sightings import Repeated, Sighting
from holdtrue.model.result import Result, frozen
from holdtrue.model.text import as_list
from holdtrue.writing.gates.neighbours import already_stored
from holdtrue.writing.remember import propose
from holdtrue.writing.request import Request

MOST_WAITING = 100  # for one project. The rest are proposed as these are decided
_MOST_EVIDENCE = 3
_PLACEHOLDER = re.compile(r"\[REDACTED:(\w+)]")

Quoter = Callable[[Sighting], Lesson | None]
"""Gives the words of a sighting, or None if its transcript no longer has them."""


@frozen(kw_only=True)
class Offer(Result):
    """What a proposal was made from. It outlives the decision, so that no repeat is proposed again."""

    project: str = ""
    keys: tuple[str, ...] = ()
    turns: tuple[str, ...] = ()
    worth: float = 0


@frozen(kw_only=True)
class LearnedProposal(Result):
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


@frozen
class ToPropose:
    repeated: Repeated
    what: Request | Proposal  # something new, or what already waits
    evidence: tuple[Quote, ...]


BUCKET: Bucket[Offer] = Bucket("offered", read=lambda data: Offer(**data), write=Offer.to_json, erase_if=never)


def best_waiting(session: Session, projects: Iterable[str]) -> list[str]:
    """The ids of the proposals from these projects' conversations that still wait, best first."""
    offers, wanted = BUCKET.items(session.journal), set(projects)
    waiting = [each for each in proposals.waiting(session.journal) if each.id in offers]
    ranked = sorted(waiting, key=lambda each: (offers[each.id].worth, each.seen or 0), reverse=True)
    return [each.id for each in ranked if offers[each.id].project in wanted]


class Offering:
    """The proposals of one project, in one write."""

    def __init__(self, session: Session, project: str, quoter: Quoter) -> None:
        self._session, self._project, self._quoter = session, project, quoter
        self._offers = {id: offer for id, offer in BUCKET.items(session.journal).items() if offer.project == project}
        self._offered_as = {key: id for id, offer in self._offers.items() for key in offer.keys}
        self._waiting = {each.id: each for each in proposals.waiting(session.journal) if _is_for(session, each)}
        self.left_out = False

    def choose(self, ranked: Iterable[Repeated]) -> list[ToPropose]:
        """What is new, and what was seen again while it waits. This is the slow part, and takes no lock."""
        room = MOST_WAITING - len(self._waiting.keys() & self._offers.keys())
        captured = {claim_key(each.text): each for each in self._waiting.values()}
        chosen: list[ToPropose] = []
        for repeated in ranked:
            if earlier := self._offered_as.get(repeated.key):
                waiting = self._waiting.pop(earlier, None)
                if waiting and repeated.seen > (waiting.seen or 0):
                    chosen.append(ToPropose(repeated, waiting, _evidence(self._quoted(repeated))))
            elif room <= 0:
                self.left_out = True
            elif (quoted := self._quoted(repeated)) and self._is_new([finding for _, finding in quoted]):
                twins = (captured.get(claim_key(finding.text)) for _, finding in quoted)
                chosen.append(
                    ToPropose(repeated, next(filter(None, twins), None) or self._request(quoted), _evidence(quoted))
                )
                room -= 1
        return chosen

    def make(self, plan: Plan, chosen: ToPropose) -> LearnedProposal | None:
        session, repeated, what, evidence = self._session, chosen.repeated, chosen.what, chosen.evidence
        if isinstance(what, Request):
            id = propose(session, plan, what, "conversations", as_list(_PLACEHOLDER.findall(what.text))).id
        else:
            id = what.id
        if not (proposal := proposals.BUCKET.get(session.journal, id, plan)):  # it was decided meanwhile
            return None
        proposals.BUCKET.put(plan, id, replace(proposal, seen=repeated.seen, evidence=evidence))
        before = self._offers.get(id, Offer())
        keys = as_list((*before.keys, repeated.key))
        turns = as_list((*before.turns, *(sighting.trace.turn for sighting in repeated.sightings)))
        BUCKET.put(plan, id, Offer(project=self._project, keys=keys, turns=turns, worth=repeated.worth))
        return LearnedProposal(
            id=id,
            kind=repeated.kind,
            text=proposal.text,
            type=proposal.request.get("type", ""),
            seen=repeated.seen,
            evidence=evidence,
            when=tuple(proposal.request.get("when", ())),
            project=session.project.name if session.project and proposal.request.get("scope") != "user" else "",
            redacted=proposal.redacted,
            warning=proposal.warning,
        )

    def _quoted(self, repeated: Repeated) -> list[tuple[Sighting, Lesson]]:
        """The best sighting of each of a few conversations, with its words."""
        quoted: dict[str, tuple[Sighting, Lesson]] = {}
        for sighting in repeated.sightings:
            wanted = len(quoted) < _MOST_EVIDENCE and sighting.transcript.conversation not in quoted
            if wanted and (finding := self._quoter(sighting)):
                quoted[sighting.transcript.conversation] = (sighting, finding)
        return list(quoted.values())

    def _is_new(self, findings: list[Lesson]) -> bool:
        session = self._session
        has_a_place = bool(self._project) or findings[0].personal
        texts = as_list(finding.text for finding in findings)
        return has_a_place and not any(
            proposals.was_rejected(session.journal, t) or already_stored(session, t) for t in texts
        )

    def _request(self, quoted: list[tuple[Sighting, Lesson]]) -> Request:
        best = quoted[0][1]
        errors = in_common([finding.error for _, finding in quoted if finding.error])
        return Request.checked(
            best.text,
            type=best.type,
            scope="user" if best.personal else "project",
            when=[f"error: {error}" for error in errors],
            source="learned from past conversations",
        )


def _is_for(session: Session, proposal: Proposal) -> bool:
    return not proposal.label or not session.project or session.project.owns(proposal.label)


def _evidence(quoted: list[tuple[Sighting, Lesson]]) -> tuple[Quote, ...]:
    return tuple(
        Quote(
            client=sighting.transcript.client,
            date=sighting.transcript.date_of(sighting.trace.at),
            conversation=sighting.transcript.conversation,
            text=finding.quote,
        )
        for sighting, finding in quoted
    )
