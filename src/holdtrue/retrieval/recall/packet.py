"""The reply to a recall."""

from dataclasses import field
from functools import cached_property
from itertools import compress
from operator import attrgetter
from typing import Any

from holdtrue.checks.marks import OnBranch, StalePath, Verified
from holdtrue.model.result import Result
from holdtrue.model.titles import repeats
from holdtrue.retrieval.recall.cautions import Correction
from holdtrue.retrieval.recall.report import with_report


class Item(Result, kw_only=True):
    """A memory, a line, or a page or section of a document."""

    id: str
    type: str = ""
    title: str = ""
    text: str = ""
    truncated: bool | None = None
    body_chars: int | None = None
    tags: tuple[str, ...] = ()
    source: str = ""
    author: str = ""
    project: str = ""  # only when it is another project's
    path: str = ""
    heading: str = ""
    updated_at: str = ""
    confidence: str = ""
    match: str = ""
    via: str = ""
    recall: dict[str, str] = field(default_factory=dict)
    superseded_by: str = ""
    disputed: tuple[str, ...] = ()  # the ids of the other side, which the packet gives too
    correction: Correction | None = None  # that waits for the user
    evidence: tuple[str, ...] = ()
    verified: Verified | None = None
    unchecked: bool | None = None  # it has something to check against the code, and time ran out
    stale_paths: tuple[StalePath, ...] = ()
    changed: tuple[str, ...] = ()
    other_branch: tuple[OnBranch, ...] = ()
    changed_sources: tuple[str, ...] = ()  # raw files that a page cites
    title_is_derived: bool = False  # then it is sent only beside an excerpt that leaves the opening out

    def to_json(self) -> dict[str, Any]:
        # A packet is measured several times as it is fitted, so this avoids the general walk.
        values = _item_values(self)
        data = dict(compress(zip(Item.__dataclass_fields__, values, strict=True), values))
        if data.pop("title_is_derived", False) and repeats(self.title, self.text):
            data.pop("title", None)
        for key in data.keys() & {"tags", "disputed", "evidence", "changed", "changed_sources"}:
            data[key] = list(data[key])
        for key in data.keys() & {"verified", "correction"}:
            data[key] = data[key].to_json()
        for key in data.keys() & {"stale_paths", "other_branch"}:
            data[key] = [mark.to_json() for mark in data[key]]
        return data


_item_values = attrgetter(*Item.__dataclass_fields__)


class Ranked(Result, kw_only=True):
    """An item's place in the ranking across memories and documents. `name` is its id, and `see` where it is."""

    kind: str
    name: str
    title: str
    why_selected: str
    rank: int = 0
    signals: dict[str, float] = field(default_factory=dict)
    see: str = ""

    def to_json(self) -> dict[str, Any]:
        return {key: value for key in Ranked.__dataclass_fields__ if (value := getattr(self, key))}


class Time(Result, kw_only=True):
    """How `as_of` or a time phrase was read."""

    phrase: str = ""
    as_of: str = ""
    start: str = ""
    end: str = ""
    fell_back: bool | None = None  # nothing good held then, so the answer is the present's
    no_history: bool | None = None  # the files' dates and present words stood in for it
    note: str = ""


class Packet(Result, kw_only=True):
    """In JSON, `items` is `memory.items` and `pages` is `wiki.pages`."""

    recall_capsule: str
    items: tuple[Item, ...] = ()
    pages: tuple[Item, ...] = ()
    context_packet: tuple[Ranked, ...] = ()
    time: Time | None = None
    agent_guidance: str = ""
    has_more: bool = False
    follow_up: str = ""

    @property
    def ranked(self) -> list[Item]:
        """Memories and pages together, the best first."""
        items, pages = iter(self.items), iter(self.pages)
        return [next(pages if ref.see.startswith("wiki") else items) for ref in self.context_packet]

    def to_json(self) -> dict[str, Any]:
        return dict(self._json)

    @cached_property
    def _json(self) -> dict[str, Any]:
        """It is worked out to measure the packet, and then sent."""
        data = {
            "recall_capsule": self.recall_capsule,
            "memory": {"items": [item.to_json() for item in self.items]},
            "wiki": {"pages": [page.to_json() for page in self.pages]} if self.pages else None,
            "context_packet": [reference.to_json() for reference in self.context_packet] or None,
            "time": self.time.to_json() if self.time else None,
            "agent_guidance": self.agent_guidance or None,
            "has_more": self.has_more,
            "follow_up": self.follow_up or None,
        }
        return with_report({key: value for key, value in data.items() if value is not None})
