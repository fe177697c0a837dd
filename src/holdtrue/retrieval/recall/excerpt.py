"""The part of a long text that a query is about."""

import re
from collections.abc import Collection

from holdtrue.core.index.terms import terms
from holdtrue.model.text import shorten

_PIECE = r"[^\n]{1,160}?(?:[.!?]\s|[。\n]|$)|[^\n]{1,80}(?:\s|$)|[^\n]{1,80}"  # a sentence, or a stretch of a long one
_OPENING = 4  # letters of a term that any of its spellings begins with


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
