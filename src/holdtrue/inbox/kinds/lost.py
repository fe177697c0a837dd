"""A memory that went with its working tree before it was committed. The history still has it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

from holdtrue.inbox.choices import Decision, Terms
from holdtrue.inbox.item import Choice, Item, about
from holdtrue.inbox.kinds.base import Look, Waiting
from holdtrue.model.records import Record
from holdtrue.session import Session
from holdtrue.sharing import lost
from holdtrue.store import written
from holdtrue.store.kinds import notes
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree, project_tree
from holdtrue.writing.history import diff

_CHOICES = (Choice("a", "Bring it back"), Choice("r", "Let it go", "reject"))
_MEMORY = "It was saved but never committed, and its file is gone, as after `git clean` or with a removed worktree."
_CHANGE = "This change was saved but never committed, and the file has its earlier text again."


class LostMemory(Waiting):
    def __init__(self, look: Look, found: lost.Lost, tree: Tree) -> None:
        super().__init__(look, found.revision.id, "lost")
        self.found = found
        self.tree = tree

    @classmethod
    def find(cls, look: Look) -> Iterator[Self]:
        if project := look.view.project:
            every = (cls(look, found, project_tree(project)) for found in lost.find(look.session, look.view))
            yield from (one for one in every if one.found.left or not one.record.archived)

    @cached_property
    def record(self) -> Record:
        return notes.version(self.tree, self.found.revision.path, self.found.revision.content).record

    @property
    def returns_to_the_repository(self) -> bool:
        """Nothing is written into a checkout where `init` was never run."""
        return self.tree.root.is_dir() or self.found.root == self.tree.root

    def card(self) -> Item:
        left, revision = self.found.left, self.found.revision
        return replace(
            about(self.record, self.kind, _CHANGE if left else _MEMORY, revision.digest),
            visibility="project" if self.returns_to_the_repository else "private",
            diff=diff(left, revision.content) if left else "",
            memory=self.id if left else "",
            choices=_CHOICES,
        )

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        revision = self.found.revision
        written.SHELF.drop(plan, self.found.key)
        if self.found.left:
            entry = session.require(self.id)
            session.require_changeable(plan, entry)
            plan.save_content(entry.tree, entry.path, revision.content, "brought back")
        elif self.returns_to_the_repository:
            from holdtrue.config.init import plan_tree  # not needed by a brief

            plan_tree(plan, self.tree)
            plan.save_content(self.tree, revision.path, revision.content, "brought back")
        else:
            plan.save(plan.home, replace(self.record, visibility="private"), "brought back")
        return self.approved(self.id)

    def reject(self, session: Session, plan: Plan) -> Decision:
        written.SHELF.drop(plan, self.found.key)
        plan.log("let go", self.id)
        return self.rejected()
