"""A stored memory that wants a second look: its review is due, or an agent or the reader saved or changed it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

from holdtrue.core.index.disputes import rivals_in
from holdtrue.core.session import Session
from holdtrue.core.store import baselines, provenance, repairs
from holdtrue.core.store.baselines import Confirmation
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.provenance import Provenance
from holdtrue.model.text import diff
from holdtrue.writing import replacements
from holdtrue.writing.inbox.cards import APPROVE, REJECT, Choice, Decision, Detail, InboxItem, Terms
from holdtrue.writing.inbox.kinds.base import AboutAMemory, InboxView
from holdtrue.writing.request import Request, reviewed


class SecondLook(AboutAMemory[str]):
    """An agent saved it, it has a review note, or its review is due."""

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        for entry in (each for each in look.flagged.values() if each.record.kind != "edge"):
            record, state = entry.record, look.view.state(entry)
            if state == "unreviewed":
                yield cls(look, entry, "unreviewed", "An agent saved this by itself.")
            elif state == "review_due":
                yield cls(look, entry, "due", f"Its review was due on {record.review_after[:10]}.")
            elif state == "ready" and record.review_note and not rivals_in(record.review_note):
                yield cls(look, entry, "note", "")

    def card(self) -> InboxItem:
        reason, rules = f"{self.noted} {self.record.review_note}".strip(), self.look.rules_in_force(self.id)
        agree = APPROVE if self.kind == "unreviewed" else Choice("a", "Still true")
        return self.card_with(reason, agree, Choice("r", "Archive", "reject"), rules=rules, rules_in_force=rules)

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        self.save(session, plan, reviewed(self.record, plan.now), "reviewed")
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        return self.archive(session, plan)


class WaitingFinding(AboutAMemory[Provenance]):
    """A finding of the reader's that is at work already. The user may make it their own, correct it or throw it out."""

    is_at_work = True
    written_alone = True

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        for entry in look.flagged.values():
            origin = provenance.of(look.session.journal, entry.record)
            if origin and look.view.state(entry) == "unreviewed":
                yield cls(look, entry, "unreviewed", origin)

    def card(self) -> InboxItem:
        share = [Choice("p", "Approve and share", to="project")] if self.here and self.look.session.project_tree else []
        card = self.card_with("The reader found this, and it is at work.", APPROVE, *share, REJECT)
        return replace(card, origin=self.noted.origin, details=(quoted(self.noted),), correctable=True)

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        from holdtrue.writing.remember import plan_request

        source = self.noted.for_others
        if not terms.corrections:
            self.save(session, plan, replace(reviewed(self.record, plan.now), source=source), "reviewed")
            return self.approved()
        given: dict[str, Any] = {**terms.corrections, "supersedes": terms.supersedes, "force": terms.force}
        saved = plan_request(session, plan, Request.checked(id=self.id, source=source, **given))
        return self.conflict(saved.conflict_candidates + saved.duplicate_candidates, terms) or self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        self.save(session, plan, self.record.archive(plan.now), "rejected")
        return self.rejected()


def quoted(origin: Provenance) -> Detail:
    return Detail(f"From {origin.origin}" + (f", in {origin.client}" if origin.client else ""), (origin.quote,))


class Replaced(AboutAMemory[str]):
    """An agent replaced a text of the user's by giving the same title."""

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        for entry in look.session.catalog.with_ids(look.today, replacements.BUCKET.items(look.session.journal)):
            if text := replacements.users_text(look.session, entry.record):
                yield cls(look, entry, "replaced", text)

    def card(self) -> InboxItem:
        reason = "An agent replaced your text, by saving under the same title."
        choices = Choice("a", "Keep the new text"), Choice("r", "Put mine back", "reject")
        return self.card_with(reason, *choices, diff=diff(self.noted, self.record.text))

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        replacements.BUCKET.drop(plan, self.id)
        plan.log("reviewed", self.id)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        from holdtrue.checks import anchoring

        record = replace(self.record, text=self.noted, updated_at=plan.now)
        self.save(session, plan, anchoring.on_save(session, plan, record, self.record), "updated")
        replacements.BUCKET.drop(plan, self.id)
        return self.rejected()


class ConfirmedByAnAgent(AboutAMemory[Confirmation]):
    """A stale memory that an agent has called still true. The user agrees, or puts the warnings back."""

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        noted = baselines.CONFIRMATIONS.items(look.session.journal)
        for entry in look.session.catalog.with_ids(look.today, noted):
            if noted[entry.record.id].version == repairs.version_of(entry.record):
                yield cls(look, entry, "confirmed", noted[entry.record.id])

    def card(self) -> InboxItem:
        reason = "An agent confirmed that it is still true, although the code has changed."
        choices = Choice("a", "It is still true"), Choice("r", "Mark it stale again", "reject")
        return self.card_with(reason, *choices, details=(Detail("What changed", self.noted.cleared),))

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        baseline = replace(baselines.of(session.journal, self.record), confirmed_by="")
        baselines.note(plan, self.id, self.record.text, baseline)
        baselines.CONFIRMATIONS.drop(plan, self.id)
        plan.log("reviewed", self.id)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        before = self.noted
        self.save(session, plan, replace(self.record, anchors=before.anchors, evidence=before.evidence), "updated")
        baselines.note(plan, self.id, self.record.text, before.baseline)
        baselines.CONFIRMATIONS.drop(plan, self.id)
        return self.rejected()
