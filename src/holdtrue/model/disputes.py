"""A dispute is a review note that names the memories which this one may contradict. This reads and writes it."""

import re
from collections.abc import Mapping

_OPENING = "It may contradict "


def rivals_in(review_note: str) -> dict[str, float]:
    """The id of each memory that the note names, with the probability that the two disagree."""
    if not review_note.startswith(_OPENING):
        return {}
    return {id: float(chance) for id, chance in re.findall(r"(\w[\w.-]*) \(([01]\.\d+)\)", review_note)}


def note_of(rivals: Mapping[str, float]) -> str:
    listed = ", ".join(f"{id} ({chance:.2f})" for id, chance in rivals.items())
    return f"{_OPENING}{listed}." if rivals else ""
