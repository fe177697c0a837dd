"""A unified diff as rows to show: numbered, with the changed words marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, pairwise

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_KINDS = {"+": "added", "-": "removed"}
_WORDS_COMPARED = 400  # comparing is quadratic, so longer lines are marked as a whole


@dataclass(slots=True)
class Row:
    kind: str  # added, removed, same or gap
    old: int | None
    new: int | None
    parts: list[tuple[str, bool]]  # text, and whether it is what changed in the line


def rows(diff: str) -> list[Row]:
    found = list(_numbered(diff))
    runs = [list(run) for _, run in groupby(found, lambda row: row.kind)]
    for before, after in pairwise(runs):
        if (before[0].kind, after[0].kind) == ("removed", "added"):
            for removed, added in zip(before, after, strict=False):
                _mark_words(removed, added)
    return found


def _numbered(diff: str) -> Iterator[Row]:
    old = new = 1
    for index, line in enumerate(diff.split("\n") if diff else ()):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            if index:
                yield Row("gap", None, None, [])
            continue
        kind = _KINDS.get(line[:1], "same")
        yield Row(kind, None if kind == "added" else old, None if kind == "removed" else new, [(line[1:], False)])
        old, new = old + (kind != "added"), new + (kind != "removed")


def _mark_words(removed: Row, added: Row) -> None:
    before, after = (re.findall(r"\w+|\W", row.parts[0][0]) for row in (removed, added))
    if max(len(before), len(after)) > _WORDS_COMPARED:
        return
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    if matcher.ratio() >= 0.5:  # in lines that share less, marks are only noise
        steps = matcher.get_opcodes()
        removed.parts = [("".join(before[i:j]), step != "equal") for step, i, j, _, _ in steps if i < j]
        added.parts = [("".join(after[i:j]), step != "equal") for step, _, _, i, j in steps if i < j]
