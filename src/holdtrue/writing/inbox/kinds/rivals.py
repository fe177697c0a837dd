"""A memory that another may contradict or replace. The user keeps one, or both."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core.index.disputes import rivals, rivals_in
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import repairs
from holdtrue.core.store.plan import Plan
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import Record
from holdtrue.model.text import diff, digest
from holdtrue.writing import disputes
from holdtrue.writing.inbox.cards import Choice, Decision, Detail, InboxItem, Side, Terms, about
from holdtrue.writing.inbox.kinds.base import AboutAMemory, InboxView


class Dispute(AboutAMemory[dict[str, Entry]]):
    """Listed under the newer memory, which has the note. If a still newer one disputes that, its card comes first."""

    needs_a_look = True

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        noted = {id: named for id, entry in look.flagged.items() if (named := rivals_in(entry.record.review_note))}
        for id, others in (rivals(look.session.catalog, look.today, noted) if noted else {}).items():
            if others and all(other.record.id in noted[id] for other in others):
                yield cls(look, look.flagged[id], "dispute", {other.record.id: other for other in others})

    def card(self) -> InboxItem:
        sides, rules = [*self.noted.values(), self.entry], self.look.rules_in_force(self.id)
        return self.card_with(
            "These may contradict each other. Until you settle it, recall gives both.",
            Choice("a", "Both are true"),
            Choice("n", "Keep only the newer", supersedes=tuple(self.noted)),
            Choice("r", "Keep only the older", "reject"),
            sides=tuple(_side(side.record) for side in sides),
            rules=rules,
            rules_in_force=rules,
            needs_care=any(side.record.enforce for side in sides) or None,
            version=digest(" ".join(side.digest for side in sides)),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        """It replaces those that `supersedes` names, and holds beside the rest."""
        for id in set(terms.supersedes) - self.noted.keys():
            known = ", ".join(self.noted)
            raise HoldtrueError("bad_supersedes", f"{shown(id)} is no side of this dispute.", f"Name one of: {known}.")
        settled = disputes.end_all(session, plan, self.record, both_true=True)
        if not terms.supersedes:
            self.save(session, plan, settled, "reviewed")
            return self.approved()
        outdated = [self.noted[id] for id in terms.supersedes]
        released = tuple(rule for id in terms.supersedes for rule in self.look.rules_in_force(id))
        # A client's form passes on the user's word, but that is not enough to end a rule.
        author = session.acting_as("agent") if session.surface == "mcp" else session
        disputes.keep_only(author, plan, replace(self.entry, record=settled), outdated, "superseded")
        return replace(self.approved(), released=released)

    def reject(self, session: Session, plan: Plan) -> Decision:
        return self.archive(session, plan, next(iter(self.noted)))


def _side(record: Record) -> Side:
    return Side(record.id, record.name, record.text, record.updated_at, about(record, "", "", "").reach)


class HeldOutdated(AboutAMemory[tuple[Entry | None, str]]):
    """A person's memory that the reader holds to be outdated, with its successor or else the code that shows it."""

    needs_a_look = True

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        catalog, journal = look.session.catalog, look.session.journal
        for entry in catalog.with_ids(look.today, repairs.OUTDATED.items(journal)):
            if held := repairs.outdated(journal, entry.record):
                successor = catalog.get(look.today, held.successor)
                if successor or not held.successor:
                    yield cls(look, entry, "outdated", (successor, held.quote))

    def card(self) -> InboxItem:
        successor, quote = self.noted
        return self.card_with(
            f"The reader holds {f'that {successor.record.id} replaces it' if successor else 'it to be outdated'}.",
            Choice("a", "Archive it"),
            Choice("r", "Keep it", "reject"),
            diff=diff(self.record.text, successor.record.text if successor else ""),
            details=(Detail("It points to", (quote,)),) if quote else (),
            rules_in_force=self.look.rules_in_force(self.id),
            version=digest(self.entry.digest + (successor.digest if successor else "")),
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        repairs.OUTDATED.drop(plan, self.id)
        if not (successor := self.noted[0]):
            return self.archive(session, plan)
        disputes.keep_only(session, plan, successor, [self.entry], "superseded")
        return Decision(self.id, "archived", released=self.item.rules_in_force)

    def reject(self, session: Session, plan: Plan) -> Decision:
        if successor := self.noted[0]:
            disputes.keep_both(session, plan, self.entry, successor)
        repairs.OUTDATED.drop(plan, self.id)
        plan.log("kept", self.id)
        return self.rejected()
