"""What every kind of inbox item can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import authors, rulebook
from holdtrue.core.store.plan import Plan
from holdtrue.model.records import Record
from holdtrue.writing.inbox.cards import Decision, InboxItem, Terms


class InboxView:
    """One look at the inbox, with what several kinds read from the store."""

    def __init__(self, session: Session, view: View, *, declined: bool = False) -> None:
        self.session = session
        self.view = view.of("memory", "page", "edge").with_retired()
        self.declined = declined  # also list what was turned down, so that the user can think again

    @cached_property
    def book(self) -> dict[str, Any]:
        return rulebook.load(self.session.home)

    @cached_property
    def flagged(self) -> dict[str, Entry]:
        """By id, the records that are unreviewed, or have rules, a note or a review date."""
        return {entry.record.id: entry for entry in self.session.catalog.needing_attention(self.view)}

    @cached_property
    def last_commits(self) -> Callable[[Path], dict[str, authors.Authorship]]:
        """Who last committed each file of a tree. Git is asked once for all its cards."""
        return cache(authors.of_files)

    def edge_in_words(self, edge: Record) -> str:
        """With the titles of its ends, which may be waiting too."""
        view = self.view.with_quarantined()
        subject, target = (
            entry.record.name if (entry := self.session.catalog.get(view, end)) else end for end in edge.links
        )
        return f"{'Retract: ' if edge.supersedes else ''}{subject} {edge.type} {target}"

    def rules_in_force(self, id: str) -> tuple[str, ...]:
        return tuple(self.book[id]["rules"]) if id in self.book else ()


class Waiting(ABC):
    """One thing that waits for the user.

    `find` runs for every brief and count, so leave costly work and imports to `card`, which runs only for what is
    shown. `approve` and `reject` change things through the plan alone, which is what makes them undoable.
    """

    from_git: ClassVar[bool] = False  # an agent gets no text of it, and can't decide it
    proposed: ClassVar[bool] = False  # nothing is stored yet: a brief lists it, and an agent may withdraw it
    is_at_work: ClassVar[bool] = False  # it needs no decision, so it is listed and is no backlog
    written_alone: ClassVar[bool] = False  # approved in a write of its own, so the gates see those before it

    def __init__(self, look: InboxView, id: str, kind: str, *, here: bool = True) -> None:
        self.look = look
        self.id = id
        self.kind = kind
        self.here = here  # whether it bears on the current project

    @classmethod
    @abstractmethod
    def find(cls, look: InboxView) -> Iterable[Self]:
        """All that waits of this kind."""

    @abstractmethod
    def card(self) -> InboxItem:
        """What the user is shown."""

    @abstractmethod
    def approve(self, session: Session, plan: Plan, terms: Terms) -> Decision: ...

    @abstractmethod
    def reject(self, session: Session, plan: Plan) -> Decision: ...

    @cached_property
    def item(self) -> InboxItem:
        return self.card()

    def gist(self) -> InboxItem:
        """As much of the card as a line of the brief needs: its text, rules and warning."""
        return self.item

    @property
    def in_brief(self) -> bool:
        """Whether the brief asks the agent to put it to the user."""
        return self.proposed and self.here

    @property
    def included_in_all(self) -> bool:
        """Whether `--all` may decide it unseen."""
        return not (self.item.has_rules or self.item.warning)

    def approved(self, saved_as: str = "", rules: tuple[str, ...] | None = None) -> Decision:
        """The answer to an approval that leaves `rules` in force: by default, those on the card."""
        rules = self.item.rules if rules is None else rules
        released = tuple(rule for rule in self.item.rules_in_force if rule not in rules)
        return Decision(self.id, "released" if released and not rules else "approved", saved_as, rules, released)

    def rejected(self) -> Decision:
        return Decision(self.id, "rejected", rules=self.item.rules_in_force)
