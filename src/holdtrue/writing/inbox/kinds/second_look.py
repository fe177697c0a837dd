"""A memory that wants a second look: its review is due, or an agent or the reader saved, replaced or confirmed it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index.disputes import rivals_in
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines, provenance, repairs
from holdtrue.core.store.baselines import Confirmation
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.provenance import Provenance
from holdtrue.model.text import diff
from holdtrue.writing import replacements
from holdtrue.writing.inbox.cards import APPROVE, REJECT, Choice, Decision, Detail, InboxItem, Terms, about
from holdtrue.writing.inbox.kinds.base import InboxView, Waiting
from holdtrue.writing.request import Request, reviewed

_STILL_TRUE = Choice("a", "Still true")
_ARCHIVE = Choice("r", "Archive", "reject")

SHARE = Choice("p", "Approve and share", to="project")


class SecondLook(Waiting):
    def __init__(self, look: InboxView, entry: Entry, kind: str, reason: str = "") -> None:
        super().__init__(look, entry.record.id, kind, here=look.view.applies_here(entry))
        self.entry = entry
        self.reason = f"{reason} {entry.record.review_note}".strip()

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        for entry in look.flagged.values():
            record, state = entry.record, look.view.state(entry)
            if record.kind == "edge":
                continue
            if state == "unreviewed":
                yield cls(look, entry, "unreviewed", "An agent saved this by itself.")
            elif state == "review_due":
                yield cls(look, entry, "due", f"Its review was due on {record.review_after[:10]}.")
            elif state == "ready" and record.review_note and not rivals_in(record.review_note):
                yield cls(look, entry, "note")

    def card(self) -> InboxItem:
        rules = self.look.rules_in_force(self.id)
        return replace(
            about(self.entry.record, self.kind, self.reason, self.entry.digest),
            rules=rules,
            rules_in_force=rules,
            choices=(APPROVE if self.kind == "unreviewed" else _STILL_TRUE, _ARCHIVE),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        entry = self.entry
        lookup.require_changeable(session, plan, entry)
        plan.save(entry.tree, reviewed(entry.record, plan.now), "reviewed", entry.path)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        entry = self.entry
        lookup.require_changeable(session, plan, entry)
        archived = entry.record.archive(plan.now)
        plan.save(entry.tree, archived, "archived", entry.path)
        plan.enforce(archived)
        return Decision(self.id, "archived", released=self.item.rules_in_force)


class WaitingFinding(Waiting):
    is_at_work = True
    written_alone = True

    def __init__(self, look: InboxView, entry: Entry, origin: Provenance) -> None:
        super().__init__(look, entry.record.id, "unreviewed", here=look.view.applies_here(entry))
        self.entry = entry
        self.origin = origin

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        for entry in look.flagged.values():
            origin = provenance.of(look.session.journal, entry.record)
            if origin and look.view.state(entry) == "unreviewed":
                yield cls(look, entry, origin)

    def card(self) -> InboxItem:
        may_share = self.here and self.look.session.project_tree
        return replace(
            about(self.entry.record, self.kind, "The reader found this, and it is at work.", self.entry.digest),
            origin=self.origin.origin,
            details=(quoted(self.origin),),
            choices=(APPROVE, SHARE, REJECT) if may_share else (APPROVE, REJECT),
            correctable=True,
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        entry = self.entry
        lookup.require_changeable(session, plan, entry)
        if not terms.corrections:
            record = replace(reviewed(entry.record, plan.now), source=self.origin.for_others)
            plan.save(entry.tree, record, "reviewed", entry.path)
            return self.approved()
        from holdtrue.writing.inbox import conflicts  # a brief must not wait for the gates to load
        from holdtrue.writing.remember import plan_request

        given = {"text": "", **terms.corrections, "supersedes": terms.supersedes, "force": terms.force}
        saved = plan_request(session, plan, Request.checked(id=self.id, source=self.origin.for_others, **given))  # type: ignore[arg-type]
        return (
            conflicts.unsettled(self.id, (*saved.conflict_candidates, *saved.duplicate_candidates), terms)
            or self.approved()
        )

    def reject(self, session: Session, plan: Plan) -> Decision:
        entry = self.entry
        lookup.require_changeable(session, plan, entry)
        plan.save(entry.tree, entry.record.archive(plan.now), "rejected", entry.path)
        return self.rejected()


def quoted(origin: Provenance) -> Detail:
    return Detail(f"From {origin.origin}" + (f", in {origin.client}" if origin.client else ""), (origin.quote,))


class Replaced(Waiting):
    def __init__(self, look: InboxView, entry: Entry, users_text: str) -> None:
        super().__init__(look, entry.record.id, "replaced", here=look.view.applies_here(entry))
        self.entry = entry
        self.users_text = users_text

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        for id in replacements.BUCKET.items(look.session.journal):
            entry = look.session.catalog.get(replace(look.view, retired=False), id)
            if entry and (text := replacements.users_text(look.session, entry.record)):
                yield cls(look, entry, text)

    def card(self) -> InboxItem:
        reason = "An agent replaced your text, by saving under the same title."
        return replace(
            about(self.entry.record, self.kind, reason, self.entry.digest),
            diff=diff(self.users_text, self.entry.record.text),
            choices=(Choice("a", "Keep the new text"), Choice("r", "Put mine back", "reject")),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        replacements.BUCKET.drop(plan, self.id)
        plan.log("reviewed", self.id)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        from holdtrue.checks import anchoring

        lookup.require_changeable(session, plan, self.entry)
        record = replace(self.entry.record, text=self.users_text, updated_at=plan.now)
        record = anchoring.on_save(session, plan, record, self.entry.record)
        plan.save(self.entry.tree, record, "updated", self.entry.path)
        replacements.BUCKET.drop(plan, self.id)
        return self.rejected()


class ConfirmedByAnAgent(Waiting):
    def __init__(self, look: InboxView, entry: Entry, confirmation: Confirmation) -> None:
        super().__init__(look, entry.record.id, "confirmed", here=look.view.applies_here(entry))
        self.entry = entry
        self.confirmation = confirmation

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        noted = baselines.CONFIRMATIONS.items(look.session.journal)
        for entry in look.session.catalog.with_ids(replace(look.view, retired=False), noted):
            if noted[entry.record.id].version == repairs.version_of(entry.record):
                yield cls(look, entry, noted[entry.record.id])

    def card(self) -> InboxItem:
        reason = "An agent confirmed that it is still true, although the code has changed."
        return replace(
            about(self.entry.record, self.kind, reason, self.entry.digest),
            details=(Detail("What changed", self.confirmation.cleared),),
            choices=(Choice("a", "It is still true"), Choice("r", "Mark it stale again", "reject")),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        record = self.entry.record
        baselines.note(plan, self.id, record.text, replace(baselines.of(session.journal, record), confirmed_by=""))
        baselines.CONFIRMATIONS.drop(plan, self.id)
        plan.log("reviewed", self.id)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        lookup.require_changeable(session, plan, self.entry)
        before, record = self.confirmation, self.entry.record
        record = replace(record, anchors=before.anchors, evidence=before.evidence)
        plan.save(self.entry.tree, record, "updated", self.entry.path)
        baselines.note(plan, self.id, record.text, before.baseline)
        baselines.CONFIRMATIONS.drop(plan, self.id)
        return self.rejected()
