"""A stored memory that wants a second look: an agent saved it, it has a review note, or its review is due."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.model.disputes import rivals_in
from holdtrue.writing.inbox.choices import Decision, Terms
from holdtrue.writing.inbox.item import APPROVE, Choice, InboxItem, about
from holdtrue.writing.inbox.kinds.base import Look, Waiting
from holdtrue.writing.request import reviewed

_STILL_TRUE = Choice("a", "Still true")
_ARCHIVE = Choice("r", "Archive", "reject")


class SecondLook(Waiting):
    def __init__(self, look: Look, entry: Entry, kind: str, reason: str = "") -> None:
        super().__init__(look, entry.record.id, kind, here=look.view.applies_here(entry))
        self.entry = entry
        self.reason = f"{reason} {entry.record.review_note}".strip()

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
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
