"""What every kind of inbox item can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import authors, rulebook
from holdtrue.core.store.plan import Plan
from holdtrue.model.records import Record
from holdtrue.model.result import Candidate
from holdtrue.writing.inbox.cards import Choice, Decision, InboxItem, Terms, about

T = TypeVar("T")


class InboxView:
    """One look at the inbox, with what several kinds read from the store."""

    def __init__(self, session: Session, view: View, *, declined: bool = False) -> None:
        self.session = session
        self.view = view.of("memory", "page", "edge").with_retired()
        self.today = replace(self.view, retired=False)
        self.last_commits = cache(authors.of_files)  # git is asked once for all the cards of a tree
        self.declined = declined  # also list what was turned down, so that the user can think again

    @cached_property
    def book(self) -> dict[str, Any]:
        return rulebook.load(self.session.home)

    @cached_property
    def flagged(self) -> dict[str, Entry]:
        """By id, the records that are unreviewed, or have rules, a note or a review date."""
        return {entry.record.id: entry for entry in self.session.catalog.needing_attention(self.view)}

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

    A session-start hook waits for `find`. So leave costly work to `card`, which runs only for what is shown, and
    import the gates late. `approve` and `reject` change things through the plan alone, which makes them undoable.
    """

    from_git: ClassVar[bool] = False  # an agent gets no text of it, and can't decide it
    proposed: ClassVar[bool] = False  # nothing is stored yet: a brief lists it, and an agent may withdraw it
    is_at_work: ClassVar[bool] = False  # it needs no decision, so it is listed and is no backlog
    needs_a_look: ClassVar[bool] = False  # `--all` leaves it out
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
        return not (self.needs_a_look or self.item.has_rules or self.item.warning)

    def approved(self, saved_as: str = "", rules: tuple[str, ...] | None = None) -> Decision:
        """The answer to an approval that leaves `rules` in force: by default, those on the card."""
        rules = self.item.rules if rules is None else rules
        released = tuple(rule for rule in self.item.rules_in_force if rule not in rules)
        return Decision(self.id, "released" if released and not rules else "approved", saved_as, rules, released)

    def rejected(self) -> Decision:
        return Decision(self.id, "rejected", rules=self.item.rules_in_force)

    def conflict(self, rivals: Sequence[Candidate], terms: Terms) -> Decision | None:
        """The refusal, if the user has yet to say what becomes of one of these. It lists them all."""
        were_shown = terms.rivals is None or all(rival.id in terms.rivals for rival in rivals)
        if were_shown and (terms.force or all(rival.id in terms.supersedes for rival in rivals)):
            return None
        next_step = (
            f"It still waits. Run `holdtrue review approve {self.id}` with `--supersedes ID` for each memory that it "
            "replaces, and `--force` to keep any others."
        )
        return Decision(self.id, "conflict", candidates=tuple(rivals), next_step=next_step)


class AboutAMemory(Waiting, Generic[T]):
    """An item that a stored memory has, because of what was `noted` about it."""

    def __init__(self, look: InboxView, entry: Entry, kind: str, noted: T) -> None:
        super().__init__(look, entry.record.id, kind, here=look.view.applies_here(entry))
        self.entry = entry
        self.record = entry.record
        self.noted = noted

    def card_with(self, reason: str, *choices: Choice, **more: Any) -> InboxItem:
        return replace(about(self.record, self.kind, reason, self.entry.digest, choices=choices), **more)

    def save(self, session: Session, plan: Plan, record: Record, action: str) -> None:
        lookup.require_changeable(session, plan, self.entry)
        plan.save(self.entry.tree, record, action, self.entry.path)

    def archive(self, session: Session, plan: Plan, successor: str = "") -> Decision:
        self.save(session, plan, archived := self.record.archive(plan.now, successor), "archived")
        plan.enforce(archived)
        return Decision(self.id, "archived", released=self.item.rules_in_force)


def stored(session: Session, record: Record, verdict: str, before: Record | None = None) -> tuple[Candidate, ...]:
    """Every memory that is a "conflict" with this one, or its "duplicate". `before` is its earlier revision."""
    from holdtrue.writing.gates.neighbours import listed, neighbours

    if not record.text or not session.catalog.newest(session.view(), 1):  # as when a new clone is approved whole
        return ()
    return listed(neighbours(session, record, {record.id}, before), verdict)
