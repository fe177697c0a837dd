"""A record that went with its working tree before it was committed. The home still has its text."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Self

from holdtrue.core import lookup
from holdtrue.core.session import Session
from holdtrue.core.store import line_format, markdown, written
from holdtrue.core.store.edges import Edge
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree, project_tree
from holdtrue.model.text import diff
from holdtrue.sharing import lost
from holdtrue.writing.inbox.cards import Choice, Decision, InboxItem, Terms, about
from holdtrue.writing.inbox.kinds.base import InboxView, Waiting

_CHOICES = (Choice("a", "Bring it back"), Choice("r", "Let it go", "reject"))
_MEMORY = "It was saved but never committed, and its file is gone, as after `git clean` or with a removed worktree."
_ENTRY = "This {} was saved but never committed, and is gone, as after `git clean` or with a removed worktree."
_CHANGE = "This change was saved but never committed, and the file has its earlier text again."


class LostMemory(Waiting):
    def __init__(self, look: InboxView, found: lost.Lost, tree: Tree) -> None:
        super().__init__(look, found.revision.id, "lost")
        self.found = found
        self.tree = tree
        self.record = markdown.version(tree, found.revision.path, found.revision.content).record
        self.may_return = _was_initialised(tree, found.root)

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        if project := look.view.project:
            every = (cls(look, found, project_tree(project)) for found in lost.find(look.session, look.view))
            yield from (one for one in every if one.found.left or not one.record.archived)

    def card(self) -> InboxItem:
        left, revision = self.found.left, self.found.revision
        visibility = "project" if self.may_return else "private"
        card = about(self.record, self.kind, _MEMORY, revision.digest, visibility=visibility, choices=_CHOICES)
        return replace(card, reason=_CHANGE, diff=diff(left, revision.content)) if left else replace(card, memory="")

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        revision = self.found.revision
        written.BUCKET.drop(plan, self.found.key)
        if self.found.left:
            entry = lookup.require(session, self.id)
            lookup.require_changeable(session, plan, entry)
            plan.save_content(entry.tree, entry.path, revision.content, "brought back")
        elif self.may_return:
            from holdtrue.sharing.init import plan_tree

            plan_tree(plan, self.tree)
            plan.save_content(self.tree, revision.path, revision.content, "brought back")
        else:
            plan.save(plan.home, replace(self.record, visibility="private"), "brought back")
        return self.approved(self.id)

    def reject(self, session: Session, plan: Plan) -> Decision:
        written.BUCKET.drop(plan, self.found.key)
        plan.log("let go", self.id)
        return self.rejected()


class LostEntry(Waiting):
    """A line or an edge."""

    def __init__(self, look: InboxView, key: str, entry: written.Acknowledged, tree: Tree) -> None:
        super().__init__(look, entry.id, "lost")
        self.key = key
        self.entry = entry
        self.tree = tree
        self.may_return = _was_initialised(tree, Path(entry.root))

    @classmethod
    def find(cls, look: InboxView) -> Iterator[Self]:
        if project := look.view.project:
            tree = look.session.project_tree or project_tree(project)
            yield from (cls(look, key, entry, tree) for key, entry in lost.entries(look.session, look.view).items())

    def card(self) -> InboxItem:
        if self.entry.kind == "line":
            record = line_format.version(self.tree, line_format.FILE, self.entry.content["text"]).record
        else:
            record = Edge.from_json(self.entry.content).version(self.tree).record
            words = self.look.edge_in_words(record)
            record = replace(record, title=words, text=words)
        reason, visibility = _ENTRY.format(self.entry.kind), "project" if self.may_return else "private"
        return about(record, self.kind, reason, self.entry.at, visibility=visibility, choices=_CHOICES)

    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision:
        from holdtrue.content.lines import OpenLines
        from holdtrue.core.store import edgelog
        from holdtrue.core.store.linefile import LineFile
        from holdtrue.sharing.init import plan_tree

        written.ENTRIES.drop(plan, self.key)
        content, is_shared, tree = self.entry.content, self.may_return, self.tree
        if is_shared:
            plan_tree(plan, self.tree)
        if self.entry.kind == "edge":
            edge = replace(Edge.from_json(content), project=self.entry.project)
            edgelog.append(plan, self.tree if is_shared else plan.home, [edge])
        else:
            file = LineFile(plan, tree, *line_format.paths_in(tree)) if is_shared else OpenLines(session, plan)
            file.note(file.append(content["text"], dedupe=True), provenance=content["provenance"])
            file.save(trim_blank_lines=False)
            plan.log("brought back", self.id)
        return self.approved(self.id)

    def reject(self, session: Session, plan: Plan) -> Decision:
        written.ENTRIES.drop(plan, self.key)
        plan.log("let go", self.id)
        return self.rejected()


def _was_initialised(tree: Tree, written_in: Path) -> bool:
    """Nothing is written into a checkout where `init` was never run."""
    return tree.root.is_dir() or written_in == tree.root
