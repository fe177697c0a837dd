"""The brief: what an agent should know before it is asked anything."""

from collections.abc import Sequence
from typing import Any

from holdtrue.index import highlights
from holdtrue.index.catalog import Catalog
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import inert, one_line, shorten
from holdtrue.recall.report import length, with_report

CAP = 4_000
OPENING = "# Holdtrue brief"
CLOSING = "End of the Holdtrue brief."
_GUIDANCE = (
    "Before reading widely or asking the user to repeat something, `recall` with budget micro. `remember` when the "
    "user asks or approves: decisions with their why and how to apply them, conventions and costly surprises, not what "
    "the code says. Update a duplicate; put a conflict to the user; verify weak and stale hits."
)
_WAITING = "## Waiting for the user's OK\nList these for the user, and act only on their reply."
_FRAME = 720  # characters kept for the guidance, the counts and the JSON around the text
# Room that a section may take while later ones still have something to say.
_WAITING_ROOM, _STANDING_ROOM, _INDEX_ROOM = 800, 1_400, 450
_MOST = 80  # more lines than this never fit


@frozen
class Brief(Result):
    brief: str
    ids: tuple[str, ...]
    left_out: int

    def to_json(self) -> dict[str, Any]:
        return with_report({"brief": self.brief, "left_out": self.left_out, "has_more": self.left_out > 0})


def compose(
    catalog: Catalog, view: View, waiting: Sequence[str], backlog: int, notices: Sequence[str] = ()
) -> tuple[Brief, list[Entry]]:
    """The brief, and all that it names. `waiting` has a line for each proposal or rule; `backlog` counts the rest.

    `notices` say why memories that should be here are not.
    """
    standing, others = catalog.standing(view.only_here(), _MOST), highlights.key_memories(catalog, view, _MOST)
    page = _Page(CAP - _FRAME - sum(length(notice) + 2 for notice in notices))
    asked = page.section(_WAITING, [f"- {shorten(one_line(line), 160)}" for line in waiting[:_MOST]], _WAITING_ROOM)
    wanted = sum(length(_line(entry)) for entry in others[:20]) + 40
    room = max(_STANDING_ROOM, page.room - wanted)
    given = standing[: page.section("## The user's standing preferences", [_line(e) for e in standing], room)]
    reserve = _INDEX_ROOM if wanted > page.room or len(others) > 20 else 0
    key = others[: page.section("## Key memories", [_line(entry) for entry in others[:40]], page.room - reserve)]
    rest = others[len(key) :] + standing[len(given) :]
    index = rest[: page.section("## Also on record", [_title(entry) for entry in rest], page.room)]
    left_out = max(0, catalog.count(view.only_here()) - len(given) - len(key) - len(index))
    notes = []
    if backlog := backlog + len(waiting) - asked:
        notes.append(f"Review backlog: {backlog} more in the inbox (`holdtrue review inbox`).")
    if left_out:
        notes.append(f"{left_out} more {'memory is' if left_out == 1 else 'memories are'} left out; use `recall`.")
    body = [*page.sections, *notices] or ([] if backlog else ["Nothing is remembered yet."])
    text = "\n\n".join([OPENING, *body, *notes, _GUIDANCE, CLOSING])
    return Brief(text, tuple(entry.record.id for entry in given + key), left_out), given + key + index


def _line(entry: Entry) -> str:
    record = entry.record
    text = one_line(record.text[:1_000])
    title = "" if text.startswith(record.title) else f"{shorten(record.title, 60)}: "
    return f"- {title}{shorten(text, 220)}{' (enforced)' if record.enforce else ''} {_label(entry)}"


def _title(entry: Entry) -> str:
    return f"- {shorten(entry.record.name, 60)} {_label(entry)}"


def _label(entry: Entry) -> str:
    return f"{'(unreviewed) ' if entry.record.unreviewed else ''}[{entry.record.id}]"


class _Page:
    def __init__(self, room: int) -> None:
        self.room = room
        self.sections: list[str] = []

    def section(self, heading: str, lines: list[str], allowance: int) -> int:
        """Add as many of the lines as fit, and return how many did."""
        kept, used = [heading], length(heading) + 2
        for line in map(inert, lines):
            if used + length(line) > min(allowance, self.room):
                break
            kept.append(line)
            used += length(line)
        if len(kept) > 1:
            self.sections.append("\n".join(kept))
            self.room -= used
        return len(kept) - 1
