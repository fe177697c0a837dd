"""The brief: what an agent should know before it is asked anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from holdtrue.index.catalog import Catalog
from holdtrue.index.eligibility import View
from holdtrue.model.records import Record
from holdtrue.model.result import Result, compact
from holdtrue.model.text import inert, one_line, shorten
from holdtrue.recall.packet import with_report

CAP = 4_000
OPENING = "# Holdtrue brief"
CLOSING = "End of the Holdtrue brief."
_GUIDANCE = (
    "Before reading widely or asking the user to repeat something, `recall` with budget micro. `remember` when the "
    "user asks or approves: decisions with their why, conventions and costly surprises, not what the code says. "
    "Update a duplicate; put a conflict to the user; verify weak and stale hits."
)
_WAITING = "## Waiting for the user's OK\nList these for the user, and act only on their reply."
_FRAME = 900  # characters kept for the guidance, the counts and the JSON around the text


@dataclass(frozen=True, slots=True)
class Brief(Result):
    brief: str
    ids: tuple[str, ...]
    left_out: int

    def to_json(self) -> dict[str, Any]:
        return with_report({"brief": self.brief, "left_out": self.left_out, "has_more": self.left_out > 0})


def brief(catalog: Catalog, view: View, waiting: Sequence[str], backlog: int) -> Brief:
    """`waiting` has a line for each proposal or rule; `backlog` counts whatever else is in the inbox."""
    view = view.only_here()
    standing = [entry.record for entry in catalog.standing(view, 80)]
    others = [e.record for e in catalog.newest(view, 200) if e.record not in standing]
    others.sort(key=lambda record: (not record.enforce, not record.project, record.type != "decision"))
    page = _Page(CAP - _FRAME)
    shown = page.section(_WAITING, [f"- {shorten(one_line(line), 160)}" for line in waiting], 700)
    backlog += len(waiting) - shown
    given = standing[: page.section("## The user's standing preferences", _lines(standing), 1_300 if others else CAP)]
    key = others[: page.section("## Key memories", _lines(others), page.room - 450)]
    rest = others[len(key) :]
    indexed = page.section("## Also on record", [f"- {record.name} [{record.id}]" for record in rest], CAP)
    left_out = catalog.count(view) - len(given) - len(key) - indexed
    notes = [f"{left_out} more memories are left out; `recall` finds them."] if left_out else []
    if backlog:
        notes.append(f"{backlog} more wait for review: `holdtrue review`.")
    text = "\n\n".join([OPENING, *(page.sections or ["Nothing is remembered yet."]), *notes, _GUIDANCE, CLOSING])
    return Brief(text, tuple(record.id for record in given + key), left_out)


def _lines(records: Sequence[Record]) -> list[str]:
    return [f"- {r.title + ': ' if r.title else ''}{shorten(one_line(r.text), 220)} [{r.id}]" for r in records]


class _Page:
    def __init__(self, room: int) -> None:
        self.room = room
        self.sections: list[str] = []

    def section(self, heading: str, lines: list[str], allowance: int) -> int:
        """Add as many of the lines as fit, and return how many did."""
        kept, used = [heading], len(compact(heading)) + 2
        for line in map(inert, lines):
            if used + len(compact(line)) > min(allowance, self.room):
                break
            kept.append(line)
            used += len(compact(line))
        if len(kept) > 1:
            self.sections.append("\n".join(kept))
            self.room -= used
        return len(kept) - 1
