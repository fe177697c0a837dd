"""Saved memories that may contradict each other. The user keeps one side, or both."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index import disputes
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.model.disputes import rivals_in
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import Record
from holdtrue.model.text import digest
from holdtrue.writing.inbox.choices import Decision, Terms
from holdtrue.writing.inbox.item import Choice, InboxItem, Side, about
from holdtrue.writing.inbox.kinds.base import Look, Waiting


class Dispute(Waiting):
    """Listed under the newer memory, which has the note. If a still newer one disputes that, its card comes first."""

    def __init__(self, look: Look, entry: Entry, rivals: list[Entry]) -> None:
        super().__init__(look, entry.record.id, "dispute", here=look.view.applies_here(entry))
        self.entry = entry
        self.rivals = {rival.record.id: rival for rival in rivals}

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
        noted = {id: named for id, entry in look.flagged.items() if (named := rivals_in(entry.record.review_note))}
        today = replace(look.view, retired=False)
        for id, rivals in (disputes.rivals(look.session.catalog, today, noted) if noted else {}).items():
            if rivals and all(rival.record.id in noted[id] for rival in rivals):
                yield cls(look, look.flagged[id], rivals)

    @property
    def included_in_all(self) -> bool:
        return False

    def card(self) -> InboxItem:
        sides = [*self.rivals.values(), self.entry]
        reason = "These may contradict each other. Until you settle it, recall gives both."
        rules = self.look.rules_in_force(self.id)
        return replace(
            about(self.entry.record, self.kind, reason, digest(" ".join(side.digest for side in sides))),
            sides=tuple(_side(side.record) for side in sides),
            rules=rules,
            rules_in_force=rules,
            needs_care=any(side.record.enforce for side in sides) or None,
            choices=(
                Choice("a", "Both are true"),
                Choice("n", "Keep only the newer", supersedes=tuple(self.rivals)),
                Choice("r", "Keep only the older", "reject"),
            ),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        """It replaces those that `supersedes` names, and holds beside the rest."""
        from holdtrue.writing import disputes, saving  # a brief must not wait for the gates to load

        for id in set(terms.supersedes) - self.rivals.keys():
            known = ", ".join(self.rivals)
            raise HoldtrueError("bad_supersedes", f"{shown(id)} is no side of this dispute.", f"Name one of: {known}.")
        lookup.require_changeable(session, plan, self.entry)
        settled = replace(self.entry, record=disputes.end_all(session, plan, self.entry.record, both_true=True))
        if not terms.supersedes:
            plan.save(settled.tree, settled.record, "reviewed", settled.path)
            return self.approved()
        outdated = [self.rivals[id] for id in terms.supersedes]
        released = tuple(rule for id in terms.supersedes for rule in self.look.rules_in_force(id))
        # A client's form passes on the user's word, but that is not enough to end a rule.
        author = session.acting_as("agent") if session.surface == "mcp" else session
        saving.keep_only(author, plan, settled, outdated, "superseded")
        return replace(self.approved(), released=released)

    def reject(self, session: Session, plan: Plan) -> Decision:
        from holdtrue.writing import saving

        lookup.require_changeable(session, plan, self.entry)
        saving.supersede(plan, self.entry, next(iter(self.rivals)), "archived")
        return Decision(self.id, "archived", released=self.item.rules_in_force)


def _side(record: Record) -> Side:
    return Side(record.id, record.name, record.text, record.updated_at, about(record, "", "", "").reach)
