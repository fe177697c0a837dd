"""A text of the user's that an agent replaced by giving the same title."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.model.text import diff
from holdtrue.writing import replacements
from holdtrue.writing.inbox.choices import Decision, Terms
from holdtrue.writing.inbox.item import Choice, InboxItem, about
from holdtrue.writing.inbox.kinds.base import Look, Waiting


class Replaced(Waiting):
    def __init__(self, look: Look, entry: Entry, users_text: str) -> None:
        super().__init__(look, entry.record.id, "replaced", here=look.view.applies_here(entry))
        self.entry = entry
        self.users_text = users_text

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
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
