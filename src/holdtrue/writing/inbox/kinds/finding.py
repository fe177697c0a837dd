"""A finding of the reader's that is at work already. The user may make it their own, correct it or throw it out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import provenance
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.provenance import Provenance
from holdtrue.writing.inbox.choices import Decision, Terms
from holdtrue.writing.inbox.item import APPROVE, REJECT, Choice, Detail, InboxItem, about
from holdtrue.writing.inbox.kinds.base import Look, Waiting
from holdtrue.writing.request import Request, reviewed

SHARE = Choice("p", "Approve and share", to="project")


class WaitingFinding(Waiting):
    is_at_work = True
    written_alone = True

    def __init__(self, look: Look, entry: Entry, origin: Provenance) -> None:
        super().__init__(look, entry.record.id, "unreviewed", here=look.view.applies_here(entry))
        self.entry = entry
        self.origin = origin

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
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
