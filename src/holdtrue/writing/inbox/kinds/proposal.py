"""A proposal: what an agent or a captured conversation would have remembered, perhaps with rules."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines, proposals, provenance
from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.proposals import Proposal
from holdtrue.model.errors import HoldtrueError, OutdatedError
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, counted, diff, digest, one_line
from holdtrue.writing.inbox.cards import APPROVE, REJECT, Choice, Decision, Detail, InboxItem, Terms, as_it_is_now
from holdtrue.writing.inbox.kinds.base import InboxView, Waiting, stored
from holdtrue.writing.inbox.kinds.second_look import quoted
from holdtrue.writing.request import Request, revise

_REASONS = {
    "learned": "An agent found this out by itself.",
    "capture": "Captured from a conversation.",
    "conversations": "Learned from past conversations.",
    "reader": "The reader found this.",
    "rule": "An agent asks for these rules.",
}
_AS_A_LINE = Choice("l", "Approve as a line", to="lines")
_NOT_IN_A_LINE = ("title", "tags", "aliases", "links", "when", "evidence", "review_after", "expires_at")


class WaitingProposal(Waiting):
    proposed = True
    written_alone = True

    def __init__(self, look: InboxView, proposal: Proposal) -> None:
        self.proposal = proposal
        self.origin = provenance.BUCKET.get(look.session.journal, proposal.id)
        ids = filter(None, (proposal.request.get("id"), *proposal.request.get("supersedes", ())))
        self.replaced = [entry for id in ids if (entry := look.session.catalog.get(look.view, id))]
        self.in_force = tuple(
            rule for entry in self.replaced for rule in look.rules_in_force(entry.record.id) or entry.record.enforce
        )
        project = look.view.project
        here = not proposal.label or bool(project and project.owns(proposal.label))
        super().__init__(look, proposal.id, "rule" if proposal.rules or self.in_force else "proposal", here=here)

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        return (cls(look, proposal) for proposal in proposals.waiting(look.session.journal))

    @property
    def in_brief(self) -> bool:
        """A stranger's words must not reach every conversation by waiting."""
        return super().in_brief and not (self.origin and self.origin.is_from_outside)

    @property
    def included_in_all(self) -> bool:
        return super().included_in_all and not self.item.needs_care

    def gist(self) -> InboxItem:
        proposal = self.proposal
        return InboxItem(
            id=self.id,
            kind=self.kind,
            title=proposal.request.get("title", ""),
            text=proposal.text,
            rules=proposal.rules,
            rules_in_force=self.in_force,
            warning=proposal.warning,
        )

    def card(self) -> InboxItem:
        proposal, replaced, record = self.proposal, self.replaced, self._as_saved()
        changes = [f"{entry.record.id} has changed since this was proposed." for entry in self._changed()]
        origin = self.origin
        why = [f"It waits since {origin.waits_because}."] if origin else []
        member = [f"Proposed by {name}."] if (name := proposal.request.get("author")) else []
        return replace(
            self.gist(),
            origin=origin.origin if origin else "",
            needs_care=(origin and origin.is_from_outside) or None,
            reason=" ".join((_REASONS.get(proposal.origin, ""), *why, *member, *changes)).strip(),
            type=record.type or proposal.request.get("type", ""),
            project=proposal.label.partition("@")[0],
            scope=record.scope,
            visibility=record.visibility,
            expires_at=record.expires_at,
            at=proposal.at,
            replaces=tuple(entry.record.id for entry in replaced),
            diff=diff(replaced[0].record.text, proposal.text) if replaced and proposal.text else "",
            seen=proposal.seen,
            details=(quoted(origin),) if origin else _evidence(proposal),
            when=tuple(proposal.request.get("when", ())),
            choices=(APPROVE, REJECT) if self.kind == "rule" or replaced else (APPROVE, _AS_A_LINE, REJECT),
            correctable=True,
            version=digest(" ".join((self.id, record.scope, record.visibility, *(entry.digest for entry in replaced)))),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        for entry in () if terms.shown or terms.force else self._changed():
            cause = f"{entry.record.id} has changed since {self.id} was proposed. {as_it_is_now(entry.record)}"
            next_step = "Decide it with `holdtrue review`, which shows the difference, or approve with `--force`."
            raise OutdatedError("outdated", cause, next_step)
        proposal = self._corrected(terms) if terms.corrections else self.proposal
        save = self._save_as_line if terms.to_lines else self._save_as_memory
        return save(self._where_proposed(session), plan, proposal, terms)

    def reject(self, session: Session, plan: Plan) -> Decision:
        proposals.reject(plan, self.proposal)
        return self.rejected()

    def _corrected(self, terms: Terms) -> Proposal:
        """It still goes where its card says, whatever would be guessed from the new words."""

        request = self.proposal.request
        checked = Request.checked(**{**request, **terms.corrections})
        corrected = {name: getattr(checked, name) for name in terms.corrections}
        if self.item.scope and not request.get("id"):
            corrected |= {"type": self.item.type, "scope": self.item.scope, "visibility": self.item.visibility}
        return replace(self.proposal, request=request | corrected)

    def _save_as_memory(self, session: Session, plan: Plan, proposal: Proposal, terms: Terms) -> Decision:
        from holdtrue.writing.remember import plan_request

        record = replace(self._as_saved(), text=proposal.text, enforce=(), when=())  # only its words are compared
        revised = self.replaced[0].record if self.replaced and proposal.request.get("id") else None
        if proposal.rules and not self.replaced and (twins := stored(session, record, "duplicate")):
            proposal = self._as_rules_of(lookup.require(session, twins[0].id).record, proposal)
        elif not proposal.request.get("force"):
            replaced = {entry.record.id for entry in self.replaced}
            rivals = tuple(r for r in stored(session, record, "conflict", revised) if r.id not in replaced)
            if refusal := self.conflict(rivals, terms):
                return refusal
        # Unless its rules were shown, a proposal may do no more than the agent that made it could.
        author = session if self.item.has_rules else session.acting_as("agent")
        request = _request_of(proposal)
        supersedes, force = as_list((*request.supersedes, *terms.supersedes)), request.force or terms.force
        saved = plan_request(author, plan, replace(request, supersedes=supersedes, force=force), new_id=self.id)
        if proposal.baseline and saved.action in ("created", "updated"):  # it speaks of the code as that was then
            baselines.note(plan, saved.id, request.text, Baseline(**proposal.baseline))
        if refusal := self.conflict(saved.conflict_candidates, terms):
            return refusal
        proposals.remove(plan, self.id)
        plan.log("approved", self.id, proposal.origin)
        if saved.action == "duplicate":
            return Decision(self.id, "duplicate", saved.id, candidates=saved.duplicate_candidates)
        rules = tuple(plan.rules_in_force().get(saved.id, {}).get("rules", ()))
        return replace(self.approved(saved.id, rules), possible_contradictions=saved.possible_contradictions)

    def _as_rules_of(self, twin: Record, proposal: Proposal) -> Proposal:
        """The proposal as a revision that only adds its rules and cues to a memory that already says the same."""
        rules = as_list((*self.look.rules_in_force(twin.id), *proposal.rules))
        when = as_list((*twin.when, *proposal.request.get("when", ())))
        return replace(proposal, request={"id": twin.id, "enforce": rules, "when": when})

    def _save_as_line(self, session: Session, plan: Plan, proposal: Proposal, terms: Terms) -> Decision:
        from holdtrue.content.lines import plan_add

        source = proposal.request.get("source") or f"proposal:{self.id}"
        kept_private = self.item.visibility != session.usual_tree().visibility
        visibility = "private" if kept_private or proposal.request.get("visibility") == "private" else ""
        provenance = {"source_ref": source, "reviewer": plan.actor, "capture": proposal.capture}
        handle = plan_add(session, plan, proposal.text, visibility, **provenance).handle
        proposals.remove(plan, self.id)
        plan.log("approved", self.id, f"as the line {handle}")
        dropped = ", ".join(f"`{field}`" for field in _NOT_IN_A_LINE if proposal.request.get(field))
        return replace(self.approved(handle), next_step=dropped and f"A line is only its text, so it has no {dropped}.")

    def _as_saved(self) -> Record:
        """The memory that approval would make. It is blank if that can't be told, as when the project is gone."""
        from holdtrue.writing.placement import place

        with suppress(HoldtrueError):
            session, request = self._where_proposed(self.look.session), _request_of(self.proposal)
            if request.id and self.replaced:
                return revise(session, self.replaced[0].record, request, self.proposal.at)
            return place(session, request, self.proposal.at)[1]
        return Record(id=self.id)

    def _changed(self) -> Iterator[Entry]:
        """What it replaces that was changed after it was proposed. Within one second, the log's order tells."""
        journal = self.look.session.journal
        for entry in self.replaced:
            id = entry.record.id
            revised_later = any(revision.at > self.proposal.at for revision in journal.revisions(id)[-1:])
            if revised_later or any(last.id == id for last in journal.log(1, (id, self.id))):
                yield entry

    def _where_proposed(self, session: Session) -> Session:
        proposal = self.proposal
        if not proposal.project or (session.project and session.project.owns(proposal.label)):
            return session
        project = session.projects.named(proposal.label)
        return session.at(project.root if project and project.root.is_dir() else proposal.project)


def _request_of(proposal: Proposal) -> Request:
    """One that was made outside any project holds everywhere, wherever we are now."""
    request = Request.checked(**proposal.request)
    return request if proposal.project or request.scope or request.id else replace(request, scope="user")


def _evidence(proposal: Proposal) -> tuple[Detail, ...]:
    lines = tuple(f"{each.date}, {each.client}: {one_line(each.text)}" for each in proposal.evidence)
    return (Detail(f"Seen in {counted(proposal.seen or 1, 'conversation')}", lines),) if lines else ()
