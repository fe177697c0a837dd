"""A stale memory that an agent has called still true. The user agrees, or puts the warnings back."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines, confirmations, outdated
from holdtrue.core.store.confirmations import Confirmation
from holdtrue.core.store.plan import Plan
from holdtrue.writing.inbox.choices import Decision, Terms
from holdtrue.writing.inbox.item import Choice, Detail, InboxItem, about
from holdtrue.writing.inbox.kinds.base import Look, Waiting


class ConfirmedByAnAgent(Waiting):
    def __init__(self, look: Look, entry: Entry, confirmation: Confirmation) -> None:
        super().__init__(look, entry.record.id, "confirmed", here=look.view.applies_here(entry))
        self.entry = entry
        self.confirmation = confirmation

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
        noted = confirmations.BUCKET.items(look.session.journal)
        for entry in look.session.catalog.with_ids(replace(look.view, retired=False), noted):
            if noted[entry.record.id].version == outdated.version_of(entry.record):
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
        confirmations.BUCKET.drop(plan, self.id)
        plan.log("reviewed", self.id)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        lookup.require_changeable(session, plan, self.entry)
        before, record = self.confirmation, self.entry.record
        record = replace(record, anchors=before.anchors, evidence=before.evidence)
        plan.save(self.entry.tree, record, "updated", self.entry.path)
        baselines.note(plan, self.id, record.text, before.baseline)
        confirmations.BUCKET.drop(plan, self.id)
        return self.rejected()
