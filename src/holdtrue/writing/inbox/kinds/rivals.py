"""A memory that another may contradict or replace. The user keeps one, or both."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index import disputes
from holdtrue.core.index.disputes import rivals_in
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import repairs
from holdtrue.core.store.plan import Plan
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import Record
from holdtrue.model.text import diff, digest
from holdtrue.writing.inbox.cards import Choice, Decision, Detail, InboxItem, Side, Terms, about
from holdtrue.writing.inbox.kinds.base import InboxView, Waiting


class Dispute(Waiting):
    """Listed under the newer memory, which has the note. If a still newer one disputes that, its card comes first."""

    def __init__(self, look: InboxView, entry: Entry, rivals: list[Entry]) -> None:
        super().__init__(look, entry.record.id, "dispute", here=look.view.applies_here(entry))
        self.entry = entry
        self.rivals = {rival.record.id: rival for rival in rivals}

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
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


class HeldOutdated(Waiting):
    def __init__(self, look: InboxView, entry: Entry, successor: Entry | None, quote: str) -> None:
        super().__init__(look, entry.record.id, "outdated", here=look.view.applies_here(entry))
        self.entry = entry
        self.successor = successor
        self.quote = quote

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        catalog, journal, today = look.session.catalog, look.session.journal, replace(look.view, retired=False)
        for entry in catalog.with_ids(today, repairs.OUTDATED.items(journal)):
            if held := repairs.outdated(journal, entry.record):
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
        repairs.OUTDATED.drop(plan, self.id)
        return Decision(self.id, "archived", released=self.item.rules_in_force)

    def reject(self, session: Session, plan: Plan) -> Decision:
        from holdtrue.writing import disputes

        if self.successor:
            disputes.keep_both(session, plan, self.entry, self.successor)
        repairs.OUTDATED.drop(plan, self.id)
        plan.log("kept", self.id)
        return self.rejected()
