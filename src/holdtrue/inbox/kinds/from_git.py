"""What came through git: a new record, a change to an approved one, or a project's settings."""

from collections.abc import Iterator
from typing import Self

from holdtrue.inbox.choices import Decision, Terms
from holdtrue.inbox.item import APPROVE, REJECT, Item
from holdtrue.inbox.kinds.base import Look, Waiting
from holdtrue.session import Session
from holdtrue.sharing import quarantine
from holdtrue.sharing.quarantine import Held
from holdtrue.store.plan import Plan

# Why it is held -> its kind in the inbox, and what the card says.
_KINDS = {
    "quarantined": ("quarantined", "It came through git, and is not used until it is approved."),
    "changed": ("changed", "It was changed through git. The approved text is served meanwhile."),
    "archived": ("changed", "It was archived through git, and has left recall."),
    "settings": ("settings", "These settings came through git, and don't apply until they are approved."),
}


class FromGit(Waiting):
    from_git = True

    def __init__(self, look: Look, held: Held) -> None:
        super().__init__(look, held.id, _KINDS[held.reason][0])
        self.held = held

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
        return (cls(look, held) for held in quarantine.held(look.session, look.view, rejected=look.declined))

    def card(self) -> Item:
        held = self.held
        record = held.versions[0].record if held.versions else None
        project = (record.project if record else "") or held.tree.project
        return Item(
            id=self.id,
            kind=self.kind,
            reason=_KINDS[held.reason][1],
            title=held.title,
            text=held.text,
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

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        quarantine.plan_approve(session, plan, self.held)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        quarantine.plan_reject(session, plan, self.held)
        return self.rejected()
