"""A person's memory that the reader holds to be outdated, or to repeat another. The user archives it or keeps it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import outdated
from holdtrue.core.store.plan import Plan
from holdtrue.model.text import diff, digest
from holdtrue.writing.inbox.choices import Decision, Terms
from holdtrue.writing.inbox.item import Choice, Detail, InboxItem, about
from holdtrue.writing.inbox.kinds.base import Look, Waiting


class HeldOutdated(Waiting):
    def __init__(self, look: Look, entry: Entry, successor: Entry | None, quote: str) -> None:
        super().__init__(look, entry.record.id, "outdated", here=look.view.applies_here(entry))
        self.entry = entry
        self.successor = successor
        self.quote = quote

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
        catalog, journal, today = look.session.catalog, look.session.journal, replace(look.view, retired=False)
        for entry in catalog.with_ids(today, outdated.BUCKET.items(journal)):
            if held := outdated.of(journal, entry.record):
                successor = catalog.get(today, held.successor)
                if successor or not held.successor:
                    yield cls(look, entry, successor, held.quote)

    @property
    def included_in_all(self) -> bool:
        return False

    def card(self) -> InboxItem:
        record, successor = self.entry.record, self.successor
        reason = (
            f"The reader holds that {successor.record.id} replaces it."
            if successor
            else "The reader holds it to be outdated."
        )
        return replace(
            about(record, self.kind, reason, digest(self.entry.digest + (successor.digest if successor else ""))),
            diff=diff(record.text, successor.record.text if successor else ""),
            details=(Detail("It points to", (self.quote,)),) if self.quote else (),
            rules_in_force=self.look.rules_in_force(self.id),
            choices=(Choice("a", "Archive it"), Choice("r", "Keep it", "reject")),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        from holdtrue.writing import saving  # a brief must not wait for the gates to load

        lookup.require_changeable(session, plan, self.entry)
        if self.successor:
            saving.keep_only(session, plan, self.successor, [self.entry], "superseded")
        else:
            saving.supersede(plan, self.entry, "", "archived")
        outdated.BUCKET.drop(plan, self.id)
        return Decision(self.id, "archived", released=self.item.rules_in_force)

    def reject(self, session: Session, plan: Plan) -> Decision:
        from holdtrue.writing import disputes

        if self.successor:
            disputes.keep_both(session, plan, self.entry, self.successor)
        outdated.BUCKET.drop(plan, self.id)
        plan.log("kept", self.id)
        return self.rejected()
