"""Rules on which a file and the rulebook disagree. The rulebook holds until the user decides."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Self

from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store.journal import Bucket, never
from holdtrue.core.store.plan import Plan
from holdtrue.guard.rules import parse_rule, projects_of
from holdtrue.model.records import Record
from holdtrue.model.result import compact
from holdtrue.model.text import digest
from holdtrue.writing.inbox.cards import APPROVE, REJECT, Decision, InboxItem, Terms, about
from holdtrue.writing.inbox.kinds.base import InboxView, Waiting
from holdtrue.writing.request import same_project

_DECLINED: Bucket[str] = Bucket("declined_rules", erase_if=never)  # id -> the version that the user turned down
_FILE_IS_GONE = "Its file is deleted, broken, not approved or on another branch. Approving releases its rules."


class RuleChange(Waiting):
    def __init__(self, look: InboxView, id: str, entry: Entry | None, reason: str) -> None:
        super().__init__(look, id, "rule", here=look.view.applies_here(entry) if entry else _in_force_here(look, id))
        self.entry = entry
        self.reason = reason

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        with_rules = [id for id, entry in look.flagged.items() if entry.record.enforce]
        for id in dict.fromkeys([*with_rules, *look.book]):
            entry = look.flagged.get(id) or look.session.catalog.get(look.view, id)
            if reason := _disagreement(look, entry) if entry else _FILE_IS_GONE:
                change = cls(look, id, entry, reason)
                if look.declined or _DECLINED.get(look.session.journal, id) != change.item.version:
                    yield change

    @property
    def in_brief(self) -> bool:
        return self.here

    def card(self) -> InboxItem:
        look, in_force = self.look, self.look.rules_in_force(self.id)
        if self.entry is None:
            return InboxItem(
                id=self.id,
                kind=self.kind,
                reason=self.reason,
                title=look.book[self.id]["title"],
                scope="project" if look.book[self.id]["project"] else "user",
                project="" if self.here else "another project",
                rules_in_force=in_force,
                choices=(APPROVE, REJECT),
                version=digest(compact(in_force)),
            )
        record = self.entry.record
        rules = () if look.view.state(self.entry) in ("archived", "expired") else record.enforce
        version = digest(compact([rules, in_force, record.project, record.expires_at]))
        item = about(record, self.kind, self.reason, version, rules=rules, rules_in_force=in_force)
        if record.kind == "edge" and (subject := look.session.catalog.get(look.view, record.links[0])):
            return replace(item, title=subject.record.name, text=subject.record.text)  # the rule's reason
        return item

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        rules = self.item.rules
        for rule in rules:  # a hand-written one may be malformed
            parse_rule(rule)
        plan.enforce(replace(self.entry.record if self.entry else Record(id=self.id), enforce=rules))
        _DECLINED.drop(plan, self.id)
        plan.log("rules approved" if rules else "rules released", self.id)
        return self.approved()

    def reject(self, session: Session, plan: Plan) -> Decision:
        from holdtrue.content.linking import plan_retraction

        if self.entry and self.entry.record.kind == "edge" and not self.item.rules_in_force:
            plan_retraction(session, plan, [self.entry])  # such an edge is nothing but its rule
        else:
            _DECLINED.put(plan, self.id, self.item.version)
            plan.log("rules declined", self.id)
        return self.rejected()


def _in_force_here(look: InboxView, id: str) -> bool:
    keys, project = projects_of(look.book[id]), look.view.project
    return not keys or bool(project and any(project.sees(f"@{key}") for key in keys))


def _disagreement(look: InboxView, entry: Entry) -> str:
    """How a record's file differs from its rules in force, or "" if it doesn't."""
    record, state, approved = entry.record, look.view.state(entry), look.book.get(entry.record.id)
    if entry.trust != "trusted":  # it is listed with what came through git
        return ""
    if state in ("archived", "expired"):
        return f"It is {state}. Approving releases its rules." if approved else ""
    if not approved:
        return "Its rules are not in force until they are approved."
    if not record.enforce:
        return "Its rules were taken out of the file. Approving releases them."
    if record.expires_at[:10] != approved.get("expires_at", ""):
        return "Its expiry date was changed in the file. The earlier one holds until this is approved."
    if set(record.enforce) != set(approved["rules"]):
        return "Its rules were changed in the file. The earlier ones hold until this is approved."
    labels = [f"@{key}" for key in projects_of(approved)] or ["@"]
    if not any(same_project(look.session, Record(id="", project=label), record) for label in labels):
        return "The file now names another project for its rules."
    return ""
