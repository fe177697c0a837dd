"""Making a packet fit its budget: excerpts shorten first, then the lowest items go."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from holdtrue.core.index.terms import terms
from holdtrue.model.result import Frozen
from holdtrue.model.text import shorten
from holdtrue.retrieval.recall.packet import Item, Packet, Ranked
from holdtrue.retrieval.recall.report import length, total_chars

_PIECE = r"[^\n]{1,160}?(?:[.!?]\s|[。\n]|$)|[^\n]{1,80}(?:\s|$)|[^\n]{1,80}"  # a sentence, or a stretch of a long one
_OPENING = 4  # letters of a term that any of its spellings begins with


class Budget(Frozen):
    name: str
    cap: int  # characters, for the whole reply
    items: int  # at most, when no `limit` was given
    width: int  # of an excerpt, when there is room


BUDGETS = {
    budget.name: budget
    for budget in (
        Budget("micro", 1_400, 2, 500),
        Budget("small", 3_600, 8, 900),
        Budget("medium", 8_000, 12, 1_500),
        Budget("large", 20_000, 20, 3_000),
    )
}
SMALLEST_ITEM = 240  # characters, with its reference
_NARROWEST = 120  # a shorter excerpt says too little to be worth its place
_CUT_MARKS = len(',"truncated":true,"body_chars":99999')
_PLACING = len(',"rank":10,"see":"memory.items[0]"')
_SECTIONS = len('{"items":[]}{"pages":[]}[]')
_USUAL_FRAME = 480  # all of a packet but its items; a guess that spares measuring one which is plainly too large
_LABEL = 80

Selected = tuple[Item, Ranked]
Assemble = Callable[[Sequence[Selected]], Packet]


def fit(
    selected: Sequence[Selected], wanted: Collection[str], budget: Budget, assemble: Assemble, *, full: bool
) -> tuple[Packet, int]:
    """The fullest packet within the cap, and its size. With `full`, an item goes sooner than lose any of its text."""
    widest = budget.cap if full else budget.width
    room = budget.cap - _USUAL_FRAME
    if len(selected) <= 2 or sum(_least(item, reference, widest) for item, reference in selected) <= room:
        packet = assemble([(_cut(item, wanted, widest), reference) for item, reference in selected])
        sizes = {key: section["chars"] for key, section in packet.to_json()["budget_report"].items()}
        if (size := sizes.pop("packet_total")) <= budget.cap or not selected:
            return packet, size
        room = budget.cap - (size - sum(sizes.values())) - _SECTIONS
    selected = [(_trimmed(item), replace(reference, signals={})) for item, reference in selected]
    frames = [length([item.to_json() | {"text": ""}, reference.to_json()]) + _PLACING for item, reference in selected]
    texts = [len(item.text) for item, _ in selected]
    while plan := _plan(frames, texts, room, None if full else widest):
        count, width = _keeping_disputes_whole(selected, plan[0]), plan[1]
        packet = assemble([(_cut(item, wanted, width), reference) for item, reference in selected[:count]])
        if (size := total_chars(packet)) <= budget.cap:
            return packet, size
        room -= max(10, (size - budget.cap) // 4)  # escapes made it longer than planned
    return _barest(selected[0], wanted, budget, assemble)


def _keeping_disputes_whole(selected: Sequence[Selected], count: int) -> int:
    """How many to give so that the cut parts no dispute, unless the best hit's own doesn't fit."""
    for fewer in range(count, 0, -1):
        left_out = {item.id for item, _ in selected[fewer:]}
        if all(left_out.isdisjoint(item.disputed) for item, _ in selected[:fewer]):
            return fewer
    return count


def _least(item: Item, reference: Ranked, width: int) -> int:
    labels = (item.id, item.title, item.updated_at, reference.name, reference.title, reference.why_selected)
    return SMALLEST_ITEM + sum(map(len, labels)) + min(len(item.text), width)


def _plan(frames: list[int], texts: list[int], room: int, widest: int | None) -> tuple[int, int] | None:
    """How many items fit in the room, and how wide their excerpts may then be."""

    def cost(count: int, width: int) -> int:
        return sum(frames[:count]) + sum(min(text, width + _CUT_MARKS) for text in texts[:count])

    for count in range(len(frames), 0, -1):
        narrow = _NARROWEST if widest or count == 1 else max(texts[:count])
        if cost(count, narrow) <= room:
            widths = range(narrow, max(narrow, widest or room) + 1)
            return count, widths[bisect_right(widths, room, key=partial(cost, count)) - 1]
    return None


def _cut(item: Item, wanted: Collection[str], width: int) -> Item:
    if len(item.text) <= width + _CUT_MARKS:  # saying that it was cut would take more than it saves
        return item
    return replace(item, text=excerpt(item.text, wanted, width), truncated=True, body_chars=len(item.text))


def _trimmed(item: Item) -> Item:
    """The item with nothing beside its text that could take a whole budget."""
    labels = (item.title, item.source, item.author, item.heading, *item.tags)
    has_warnings = item.stale_paths or item.changed or item.other_branch or item.changed_sources
    if sum(map(len, labels)) <= _LABEL and not has_warnings:
        return item
    return replace(
        item,
        title=shorten(item.title, _LABEL),
        tags=tuple(tag for tag in item.tags[:10] if len(tag) <= _LABEL),
        source=shorten(item.source, 2 * _LABEL),
        author=shorten(item.author, _LABEL),
        heading=shorten(item.heading, _LABEL),
        stale_paths=item.stale_paths[:3],
        changed=item.changed[:3],
        other_branch=item.other_branch[:2],
        changed_sources=item.changed_sources[:2],
    )


def _barest(best: Selected, wanted: Collection[str], budget: Budget, assemble: Assemble) -> tuple[Packet, int]:
    item, reference = best
    bare = replace(
        item,
        title=shorten(item.title, 30),
        tags=(),
        source="",
        author="",
        heading="",
        other_branch=item.other_branch[:1],
        evidence=(),
        correction=item.correction and replace(item.correction, text=shorten(item.correction.text, _NARROWEST)),
    )
    bare = replace(bare, stale_paths=item.stale_paths[:1], changed=() if item.stale_paths else item.changed[:1])
    reference = replace(reference, title=shorten(reference.title, 20), why_selected=shorten(reference.why_selected, 20))
    for width in (_NARROWEST, 20):
        packet = assemble([(_cut(bare, wanted, width), reference)])
        if (size := total_chars(packet)) <= budget.cap:
            return packet, size
    return (packet := assemble([])), total_chars(packet)


def excerpt(text: str, wanted: Collection[str], width: int) -> str:
    """At most `width` characters, from where the most of these terms are close together."""
    if len(text) <= width:
        return text
    start = _best_start(text, wanted, width)
    return shorten(("…" if start else "") + text[start : start + 2 * width].lstrip(), width)


def _best_start(text: str, wanted: Collection[str], width: int) -> int:
    openings = {term[: min(_OPENING, max(2, len(term) - 1))] for term in wanted}
    pieces = []  # the start, end and terms of each piece that has any
    for piece in re.finditer(_PIECE, text) if wanted else ():
        lowered = piece[0].lower()
        likely = not lowered.isascii() or any(opening in lowered for opening in openings)
        if likely and (found := {term for term in terms(piece[0]) if term in wanted}):
            pieces.append((piece.start(), piece.end(), found))
    best, most = (0, 0), 0
    for at, (start, end, found) in enumerate(pieces):
        within = [piece for piece in pieces[at + 1 : at + 12] if piece[1] - start < width]
        if (count := len(found.union(*(piece[2] for piece in within)))) > most:
            best, most = (start, within[-1][1] if within else end), count
    start, end = best
    if end < width:
        return 0
    if end - start >= width:  # one piece is more than fits, so begin just before its first term
        words = re.finditer(r"\S{1,40}", text[start:end])
        first = next((word.start() for word in words if any(term in wanted for term in terms(word[0]))), 0)
        return start + (first if first > width // 2 else 0)
    latest = len(text) - width + 1  # near the end of the text, use the room that is left over
    return start if start <= latest else text.find(" ", latest, start) + 1 or start
