"""The brief: what an agent should know before it is asked anything."""

from collections.abc import Iterable
from typing import Any

from holdtrue.core.index.view import Entry
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen, Result
from holdtrue.model.text import inert, one_line, shorten
from holdtrue.retrieval.recall.report import length, with_report

CAP = 4_000
OPENING = "# Holdtrue brief"
CLOSING = "End of the Holdtrue brief."
_GUIDANCE = (
    "Before reading widely or asking the user to repeat something, `recall` with budget micro. `remember` when the "
    "user asks or approves: decisions with their why and how to apply them, conventions and costly surprises, not what "
    "the code says. Update a duplicate; put a conflict to the user; verify weak and stale hits."
)
_WAITING = "## Waiting for the user's OK\nList these for the user, and act only on their reply."
_ALL_KNOWN = "Your instruction files already say what is remembered."
_FRAME = 720  # characters kept for the guidance, the counts and the JSON around the text
# Room that a section may take while later ones still have something to say.
_WAITING_ROOM, _STANDING_ROOM, _INDEX_ROOM = 800, 1_400, 450
_TEXT_CHARS = 220


class Brief(Result):
    brief: str
    ids: tuple[str, ...]
    left_out: int
    titles: tuple[str, ...] = ()  # the ids of those that it only names

    def to_json(self) -> dict[str, Any]:
        return with_report({"brief": self.brief, "left_out": self.left_out, "has_more": self.left_out > 0})


class Shortlist(Frozen):
    """Each list has the worthiest first. `known` were passed over, since the agent has read them elsewhere."""

    standing: list[Entry]
    others: list[Entry]
    cautions: dict[str, str]  # by id
    known: int
    total: int  # memories that apply here


def compose(chosen: Shortlist, waiting: list[str], backlog: int, notices: list[str]) -> tuple[Brief, list[Entry]]:
    """The brief, and all that it names. `waiting` has a line for each proposal or rule; `backlog` counts the rest."""

    def labelled(words: str, id: str) -> str:
        return f"- {words} ({chosen.cautions[id]}) [{id}]" if id in chosen.cautions else f"- {words} [{id}]"

    def line(entry: Entry) -> str:
        return labelled(_words_of(entry.record), entry.record.id)

    standing, others = chosen.standing, chosen.others
    page = _Page(CAP - _FRAME - sum(length(notice) + 2 for notice in notices))
    asked = page.section(_WAITING, (f"- {shorten(one_line(item), 160)}" for item in waiting), _WAITING_ROOM)
    wanted = sum(length(line(entry)) for entry in others[:20]) + 40
    room = max(_STANDING_ROOM, page.room - wanted)
    given = standing[: page.section("## The user's standing preferences", map(line, standing), room)]
    reserve = _INDEX_ROOM if wanted > page.room or len(others) > 20 else 0
    key = others[: page.section("## Key memories", map(line, others), page.room - reserve)]
    rest = others[len(key) :] + standing[len(given) :]
    names = (labelled(shorten(entry.record.name, 60), entry.record.id) for entry in rest)
    index = rest[: page.section("## Also on record", names, page.room)]
    named = sum(entry.record.kind == "memory" for entry in (*given, *key, *index))
    left_out = max(0, chosen.total - chosen.known - named)
    notes = []
    if backlog := backlog + len(waiting) - asked:
        notes.append(f"Review backlog: {backlog} more in the inbox (`holdtrue review inbox`).")
    if left_out:
        notes.append(f"{left_out} more {'memory is' if left_out == 1 else 'memories are'} left out; use `recall`.")
    body = [*page.sections, *notices]
    if not body and (chosen.known or not (backlog or chosen.total)):
        body = [_ALL_KNOWN if chosen.known else "Nothing is remembered yet."]
    text = "\n\n".join([OPENING, *body, *notes, _GUIDANCE, CLOSING])
    ids, titles = (tuple(entry.record.id for entry in entries) for entries in (given + key, index))
    return Brief(text, ids, left_out, titles), given + key + index


def is_given_whole(record: Record) -> bool:
    """Whether its line in a brief has all of its text."""
    return len(one_line(record.text[:1_000])) <= _TEXT_CHARS


def _words_of(record: Record) -> str:
    text = one_line(record.text[:1_000])
    title = "" if text.startswith(record.title) else f"{shorten(record.title, 60)}: "
    return f"{title}{shorten(text, _TEXT_CHARS)}{' (enforced)' if record.enforce else ''}"


class _Page:
    def __init__(self, room: int) -> None:
        self.room = room
        self.sections: list[str] = []

    def section(self, heading: str, lines: Iterable[str], allowance: int) -> int:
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
