"""The reply to a recall, and how it is made to fit its budget."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from holdtrue.index.terms import terms
from holdtrue.model.result import Result, compact
from holdtrue.model.text import shorten

BUDGETS = {"micro": 1_400, "small": 3_600, "medium": 8_000, "large": 20_000}
_WIDTHS = (
    4_000,
    2_000,
    1_000,
    600,
    400,
    280,
    200,
    140,
    100,
)  # excerpts shorten through these before items go


@dataclass(frozen=True, slots=True, kw_only=True)
class Item(Result):
    id: str
    type: str = ""
    title: str
    text: str
    truncated: bool | None = None
    body_chars: int | None = None
    tags: tuple[str, ...] = ()
    source: str = ""
    project: str = ""  # only when it is another project's
    path: str = ""
    heading: str = ""
    updated_at: str = ""
    confidence: str = ""
    via: str = ""
    recall: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Packet(Result):
    recall_capsule: str
    items: tuple[Item, ...] = ()
    pages: tuple[Item, ...] = ()
    context_packet: tuple[dict[str, Any], ...] = ()
    agent_guidance: str = ""
    has_more: bool = False
    follow_up: str = ""

    def to_json(self) -> dict[str, Any]:
        data = Result.to_json(self)
        sections = {"memory": {"items": data.pop("items", [])}}
        if pages := data.pop("pages", None):
            sections["wiki"] = {"pages": pages}
        return with_report({"recall_capsule": data.pop("recall_capsule"), **sections, **data})


def with_report(data: dict[str, Any]) -> dict[str, Any]:
    """Add `budget_report`, whose total counts the report itself."""
    report: dict[str, Any] = {
        key: _size(len(compact(data[key]))) for key in ("memory", "wiki", "context_packet") if key in data
    }
    data["budget_report"] = report
    total = 0
    while total != (total := len(compact(data))) or "packet_total" not in report:
        report["packet_total"] = _size(total)
    return data


def _size(chars: int) -> dict[str, int]:
    return {"chars": chars, "tokens": (chars + 3) // 4}


def fit(items: Sequence[Item], query: str, cap: int, assemble: Callable[[list[Item]], Packet], *, full: bool) -> Packet:
    """The fullest packet within `cap`: excerpts shorten first, then the lowest items go."""
    wanted = set(terms(query))
    for count in range(min(len(items), cap // 200), 0, -1):
        widths: Sequence[int] = (10**6,) if full and count > 1 else (cap, *(w for w in _WIDTHS if w < cap))
        for width in widths if count == min(len(items), cap // 200) or count == 1 else widths[-1:]:
            packet = assemble([excerpted(item, wanted, width) for item in items[:count]])
            if len(compact(packet)) <= cap:
                return packet
    bare = [replace(excerpted(i, wanted, 40), tags=(), source="", title=shorten(i.title, 40)) for i in items[:1]]
    packet = assemble(bare)
    return packet if len(compact(packet)) <= cap else assemble([])


def excerpted(item: Item, wanted: set[str], width: int) -> Item:
    """The item with its text cut to `width` characters around the sentence that best matches."""
    if len(item.text) <= width:
        return item
    sentences = re.finditer(r"[^\n.!?。]{1,200}[.!?。]*", item.text)
    best = max(sentences, key=lambda sentence: len(wanted.intersection(terms(sentence[0]))), default=None)
    start = min(best.start(), len(item.text) - width + 1) if best and best.end() > width else 0
    text = shorten(("…" if start else "") + item.text[start:].lstrip(), width)
    return replace(item, text=text, truncated=True, body_chars=len(item.text))
