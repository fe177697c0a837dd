"""An inbox item as the user sees it, and what came of deciding it. Every surface draws its card from these fields."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import Any

from holdtrue.model.errors import shown
from holdtrue.model.records import Record
from holdtrue.model.result import Candidate, Frozen, Result
from holdtrue.model.text import Strings
from holdtrue.writing.request import Contradiction

_READERS = {
    "private": "Only you see it.",
    "project": "Everyone with the repository sees it.",
    "team": "Your team sees it.",
}


class Choice(Result):
    """One answer to an item: a button in the viewer, a key at the terminal."""

    key: str
    label: str
    action: str = "approve"  # or "reject"
    supersedes: tuple[str, ...] = ()  # these two are passed to `approve`
    to: str = ""


APPROVE = Choice("a", "Approve")
REJECT = Choice("r", "Reject", "reject")


class Detail(Result):
    """More to read before deciding, such as a proposal's evidence."""

    label: str
    lines: tuple[str, ...]


class Side(Result):
    """One of the memories that a card shows side by side."""

    id: str
    title: str
    text: str
    at: str = ""
    reach: str = ""


class InboxItem(Result, kw_only=True):
    """One thing in the inbox. `version` changes whenever what the user would be agreeing to does."""

    id: str
    kind: str
    reason: str = ""
    title: str = ""
    text: str = ""
    type: str = ""
    project: str = ""
    scope: str = ""
    visibility: str = ""
    expires_at: str = ""
    at: str = ""
    author: str = ""  # these two are of what came through git
    commit: str = ""
    origin: str = ""  # of a finding: who said it, and when
    replaces: tuple[str, ...] = ()
    diff: str = ""
    sides: tuple[Side, ...] = ()
    seen: int | None = None  # in how many past conversations
    details: tuple[Detail, ...] = ()
    when: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()  # what is in force once it is approved
    rules_in_force: tuple[str, ...] = ()
    preview: tuple[str, ...] = ()  # what its rules would have stopped in past conversations
    warning: str = ""
    memory: str = ""  # the id of the stored memory that it is about
    choices: tuple[Choice, ...] = ()
    correctable: bool | None = None  # whether `approve` takes another `text`
    needs_care: bool | None = None  # never approved by one key, though it has no rules and no warning
    version: str = ""

    @property
    def has_rules(self) -> bool:
        return bool(self.rules or self.rules_in_force)

    @property
    def deliberate(self) -> bool:
        return bool(self.has_rules or self.warning or self.needs_care)

    @property
    def reach(self) -> str:
        """Where it will apply, who will see it and until when, as a sentence."""
        if not self.scope:
            return ""
        where = f"in {self.project or 'this project'} only" if self.scope == "project" else "everywhere"
        who = _READERS.get(self.visibility, "")
        until = f"Expires on {self.expires_at[:10]}." if self.expires_at else "Does not expire."
        return " ".join(filter(None, (f"Applies {where}.", who, until)))


def about(record: Record, kind: str, reason: str, version: str, **more: Any) -> InboxItem:
    """The card of a stored record, with `more` of its fields."""
    card = InboxItem(
        id=record.id,
        kind=kind,
        reason=reason,
        title=record.name,
        text=record.text,
        type=record.type,
        project=record.project.partition("@")[0],
        scope="project" if record.project else "user",
        visibility=record.visibility,
        expires_at=record.expires_at,
        at=record.updated_at,
        when=record.when,
        memory=record.id if record.kind in ("memory", "page") else "",
        choices=(APPROVE, REJECT),
        version=version,
    )
    return replace(card, **more)


def as_it_is_now(record: Record) -> str:
    return "It was archived." if record.archived else f"It now says {shown(record.text, 300)}."


class Terms(Frozen, kw_only=True):
    """The options of one `approve`."""

    to_lines: bool = False
    to_project: bool = False  # share a finding
    supersedes: tuple[str, ...] = ()
    force: bool = False
    corrections: Mapping[str, Strings] = field(default_factory=dict)  # by the argument of `remember`
    rivals: Mapping[str, str] | None = None  # the versions of the memories that a conflict showed
    shown: bool = False  # whether the caller named the version that the user saw


class Decision(Result):
    id: str
    action: str  # approved, released, rejected, archived, duplicate, or else conflict or not_approved: it still waits
    saved_as: str = ""  # the memory or line that a proposal became
    rules: tuple[str, ...] = ()  # now in force
    released: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    possible_contradictions: tuple[Contradiction, ...] = ()
    next_step: str = ""

    @property
    def ok(self) -> bool:
        return self.action not in ("conflict", "not_approved")
