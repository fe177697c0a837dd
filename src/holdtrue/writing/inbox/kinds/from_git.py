"""What came through git: a new record, a change to an approved one, or a project's settings."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.session import Session
from holdtrue.core.store import authors
from holdtrue.core.store.plan import Plan
from holdtrue.model.records import Record
from holdtrue.sharing import quarantine
from holdtrue.sharing.quarantine import Held
from holdtrue.writing.disputes import supersede
from holdtrue.writing.inbox.cards import APPROVE, REJECT, Decision, InboxItem, Terms
from holdtrue.writing.inbox.kinds.base import InboxView, Waiting, stored

# Why it is held -> its kind in the inbox, and what the card says.
_KINDS = {
    "quarantined": ("quarantined", "It came through git, and is not used until it is approved."),
    "changed": ("changed", "It was changed through git. The approved text is served meanwhile."),
    "archived": ("changed", "It was archived through git, and has left recall."),
    "settings": ("settings", "These settings came through git, and don't apply until they are approved."),
}
_NOBODY = authors.Authorship()


class FromGit(Waiting):
    from_git = True

    def __init__(self, look: InboxView, held: Held) -> None:
        super().__init__(look, held.id, _KINDS[held.reason][0])
        self._listed = held

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        without_text = quarantine.held(look.session.acting_as("hook"), look.view, rejected=look.declined)
        return (cls(look, held) for held in without_text)

    @cached_property
    def held(self) -> Held:
        return quarantine.in_full(self.look.session, self.look.view, self._listed, self.look.book)

    def card(self) -> InboxItem:
        held = self.held
        record = held.versions[0].record if held.versions else None
        project = (record.project if record else "") or held.tree.project
        committed = self._committed()
        edge = self.look.edge_in_words(record) if record and record.kind == "edge" else ""
        return InboxItem(
            id=self.id,
            kind=self.kind,
            reason=_KINDS[held.reason][1],
            title=edge or held.title,
            text=edge or held.text,
            author=committed.author,
            commit=committed.commit,
            type=held.kind,
            project=project.partition("@")[0],
            scope="project" if project else "user",
            visibility=held.tree.visibility,
            expires_at=record.expires_at if record else "",
            diff=held.diff,
            when=record.when if record else (),
            rules=held.rules,
            rules_in_force=held.rules_in_force,
            warning=held.warning,
            choices=(APPROVE, REJECT),
            needs_care=held.kind == "settings" or None,
            version=held.digest,
        )

    def _committed(self) -> authors.Authorship:
        held = self.held
        if held.kind == "line" and held.text:
            return authors.of_line(held.tree.root, held.path, held.text)
        return self.look.last_commits(held.tree.root).get(held.path, _NOBODY) if held.path else _NOBODY

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        from holdtrue.sharing.merge import is_other_version

        held = self.held
        record = held.versions[0].record if held.kind == "memory" and held.versions else None
        if record is None or record.archived or is_other_version(record):
            quarantine.plan_approve(session, plan, held)
            return self.approved()
        before = held.entries[0].record if held.reason == "changed" else None
        record = replace(record, project=record.project or held.tree.project)
        found = stored(session, record, "conflict", before)
        rivals = tuple(rival for rival in found if not self._is_settled_already(record, rival.id))
        if refusal := self.conflict(rivals, terms):
            return refusal
        quarantine.plan_approve(session, plan, held)
        for entry in (lookup.require(session, rival.id) for rival in rivals if rival.id in terms.supersedes):
            lookup.require_changeable(session, plan, entry)
            supersede(plan, entry, self.id, "superseded")
        return self.approved()

    def _is_settled_already(self, record: Record, rival: str) -> bool:
        """Whether the teammate superseded the rival, or has changed it too."""
        entry = self.look.session.catalog.get(self.look.view, rival)
        return rival in record.supersedes or bool(entry and entry.trust == "change_waiting")

    def reject(self, session: Session, plan: Plan) -> Decision:
        quarantine.plan_reject(session, plan, self.held)
        return self.rejected()
