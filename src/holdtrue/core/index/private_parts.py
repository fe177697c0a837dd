"""Keeping the names of private records out of shared files.

A shared record's `links` to private records become private edges. Its lineage and review note, where they name a
private id, wait in a bucket, as do the titles that it had while it was private. The index adds them back, so that this
machine still sees the whole record.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.graph import Graph
from holdtrue.core.index.names import Node, Resolver
from holdtrue.core.index.view import View
from holdtrue.core.store import edgelog, markdown
from holdtrue.core.store.edges import RELATES_TO, Edge
from holdtrue.core.store.journal import Bucket, Journal, keyed_by_its_id
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import project_key
from holdtrue.core.store.trees import Tree
from holdtrue.core.store.wikilinks import wiki_target
from holdtrue.model.errors import UnreadableError
from holdtrue.model.patterns import pattern
from holdtrue.model.records import Record, new_id
from holdtrue.model.result import Result
from holdtrue.model.text import as_list, fold

_WORD = pattern(r"\w(?:[\w.-]{0,62}\w)?")  # anything shaped like an id


class Withheld(Result):
    supersedes: tuple[str, ...] = ()
    superseded_by: str = ""
    review_note: str = ""
    aliases: tuple[str, ...] = ()  # names that it had only while it was private

    def taken_from(self, record: Record) -> Record:
        return replace(
            record,
            supersedes=tuple(id for id in record.supersedes if id not in self.supersedes),
            superseded_by="" if self.superseded_by else record.superseded_by,
            review_note="" if self.review_note else record.review_note,
            aliases=tuple(alias for alias in record.aliases if alias not in self.aliases),
        )

    def added_to(self, record: Record) -> Record:
        """What the file itself says comes first, and a record that is active again has no successor."""
        return replace(
            record,
            supersedes=as_list((*record.supersedes, *self.supersedes)),
            superseded_by=record.superseded_by or (self.superseded_by if record.archived else ""),
            review_note=record.review_note or self.review_note,
            aliases=as_list((*record.aliases, *self.aliases)),
        )


WITHHELD = Bucket.of(Withheld, "withheld", erase_if=keyed_by_its_id)


class PrivateParts:
    """What a plan asks before it writes a record. It remembers what it looked up, so it serves one plan."""

    def __init__(self, catalog: Catalog, journal: Journal, view: View) -> None:
        self._catalog = catalog
        self._journal = journal
        self._view = view.notes()

    def put_back(self, plan: Plan, record: Record) -> Record:
        parts = WITHHELD.get(self._journal, record.id, plan)
        return parts.added_to(record) if parts else record

    def take_out(self, plan: Plan, tree: Tree, record: Record) -> Record:
        parts = self._parts(plan, record) if tree.shared else Withheld()
        if parts != (WITHHELD.get(self._journal, record.id, plan) or Withheld()):
            WITHHELD.change(plan.changes, record.id, None if parts == Withheld() else parts)
        if not tree.shared:
            return record
        return replace(parts.taken_from(record), links=self._shared_links(plan, record))

    def _private_id(self, plan: Plan, link: str) -> str:
        """The id of the private record that a link names, unless a shared one answers to that name too."""
        name = wiki_target(link)
        if saved := plan.saved.get(name) or plan.saved.get(fold(name)):
            tree, id = saved
            return "" if tree.shared else id
        project = self._view.project
        origin = Node(0, "", "edge", project_key(project.label) if project else "")
        in_home, in_shared_trees = self._resolvers
        node = in_home.named(name, origin) if name else None
        return node.id if node and not in_shared_trees.named(name, origin) else ""

    def _parts(self, plan: Plan, record: Record) -> Withheld:
        note_is_private = any(self._is_private(plan, word) for word in _WORD.findall(record.review_note))
        return Withheld(
            supersedes=tuple(id for id in record.supersedes if self._is_private(plan, id)),
            superseded_by=record.superseded_by if self._is_private(plan, record.superseded_by) else "",
            review_note=record.review_note if note_is_private else "",
            aliases=self._private_names_of_old(plan, record),
        )

    def _private_names_of_old(self, plan: Plan, record: Record) -> tuple[str, ...]:
        """A new title leaves the old one as an alias. It may have been changed just so that it could be shared."""
        revisions = self._journal.revisions(record.id) if record.aliases else []
        if not any(revision.tree == plan.home.key for revision in revisions):
            return ()
        private: set[str] = set()
        shared: set[str] = set()
        for revision in revisions:
            with suppress(UnreadableError):
                past = markdown.version(plan.home, revision.path, revision.content).record
                if revision.tree == plan.home.key:
                    private.add(past.name)
                else:
                    shared.update((past.name, *past.aliases))
        return tuple(alias for alias in record.aliases if alias in private - shared)

    def _is_private(self, plan: Plan, id: str) -> bool:
        tree, saved_id = plan.saved.get(id, (None, ""))
        if tree and saved_id == id:
            return not tree.shared
        entry = self._catalog.get(self._view, id) if id else None
        return entry is not None and not entry.tree.shared

    def _shared_links(self, plan: Plan, record: Record) -> tuple[str, ...]:
        targets = {link: self._private_id(plan, link) for link in record.links}
        for target in as_list(id for id in targets.values() if id != record.id):
            self._link_privately(plan, record.id, target)
        return tuple(link for link in record.links if not targets[link])

    def _link_privately(self, plan: Plan, subject: str, target: str) -> None:
        arcs = Graph(self._catalog, self._view.only_in(plan.home)).logged_from([subject, target])
        if not any(arc.rel == RELATES_TO and {arc.subject, arc.target} == {subject, target} for arc in arcs):
            edge = Edge(
                subject=subject,
                rel=RELATES_TO,
                target=target,
                project=self._view.project.label if self._view.project else "",
                at=plan.now,
                writer=edgelog.writer(self._journal, plan),
                nonce=new_id(),
            )
            edgelog.append(plan, plan.home, [edge])

    @cached_property
    def _resolvers(self) -> tuple[Resolver, Resolver]:
        def over(*, shared: bool) -> Resolver:
            trees = {number: tree for number, tree in self._view.trees.items() if tree.shared == shared}
            return Resolver(self._catalog, replace(self._view, trees=trees))

        return over(shared=False), over(shared=True)
