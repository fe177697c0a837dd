"""The part of a diff that bears on a text."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from holdtrue.checks.doubts import CodeChange, Doubt
from holdtrue.core.store.secrets import Redactor
from holdtrue.model.text import shorten

_ROOM, _LINE = 5_500, 200  # characters for one text, and for one line of code
_CONTEXT, _PIECE = 8, 12  # lines around a change, and in a piece that is shown or left out as a whole
_OTHER_FILES = 2
# What a changed line is worth: for being among the lines that the text rests on, and for each name or word of the text.
_AT_ITS_HEART, _A_NAME, _A_WORD = 6.0, 3.0, 0.5
_NAME = re.compile(r"(?<=`)\w{3,}(?=[`(])|\b\w*(?:[a-z\d]_\w|[a-z][A-Z]|[A-Z]{2}_)\w*|\b\w{3,}(?=\()")


class Row(NamedTuple):
    sign: str  # -, + or a space
    number: int  # in today's file; for a removed line, where it was
    text: str
    is_at_heart: bool


class Piece(NamedTuple):
    path: str
    rows: Sequence[Row]

    def __str__(self) -> str:
        return "\n".join(f"{row.sign} {'' if row.sign == '-' else row.number:>4} {row.text}" for row in self.rows)


def bearing_on(doubt: Doubt) -> list[Piece]:
    """The pieces that are worth most, in the order of their files. They are past the secret gate."""
    pieces = list(_pieces_of(doubt, doubt.changes))
    names = set(_NAME.findall(doubt.text)) | {change.name for change in doubt.changes if change.name}
    words = set(re.findall(r"[a-z]{4,}|\d{2,}", doubt.text.lower()))
    removed = (row.text for piece in pieces for row in piece.rows if row.is_at_heart and row.sign == "-")
    lost = set(_NAME.findall(" ".join(removed))) | names
    lost -= set(
        re.findall(r"\w+", " ".join(doubt.versions(each)[1].decode(errors="replace") for each in doubt.changes))
    )
    others = list(_pieces_of(doubt, doubt.elsewhere(name.encode() for name in lost)[:_OTHER_FILES])) if lost else []

    def worth(piece: Piece) -> float:
        text = "\n".join(row.text for row in piece.rows)
        heart = sum(row.is_at_heart for row in piece.rows)
        named, said = (
            (names | lost) & set(re.findall(r"\w+", text)),
            words & set(re.findall(r"[a-z]+|\d+", text.lower())),
        )
        return _AT_ITS_HEART * (heart > 0) + heart / _PIECE + _A_NAME * len(named) + _A_WORD * len(said)

    telling = [piece for piece in (*pieces, *others) if worth(piece) >= _A_NAME]
    pieces = telling if any(row.is_at_heart for piece in pieces for row in piece.rows) else [*pieces, *telling]
    pieces = list({str(piece): piece for piece in pieces}.values())
    kept, room = set(), _ROOM
    for at, piece in sorted(enumerate(pieces), key=lambda each: -worth(each[1])):
        if len(str(piece)) <= room:
            kept.add(at)
            room -= len(str(piece))
    return [pieces[at] for at in sorted(kept)]


def _pieces_of(doubt: Doubt, changes: Sequence[CodeChange]) -> Iterator[Piece]:
    by_file: dict[tuple[bytes, bytes], list[CodeChange]] = {}
    for change in changes:
        by_file.setdefault(doubt.versions(change), []).append(change)
    for versions, together in by_file.items():
        (old, new), file = map(_lines, versions), together[0]
        heart = {number for change in together for number in (*change.lines, *_block(old, change.name))}
        path = file.path if file.path == file.old_path else f"{file.path} (was {file.old_path})"
        for rows in _hunks(old, new, heart):
            yield from (Piece(path, rows[at : at + _PIECE]) for at in range(0, len(rows), _PIECE))


def _lines(data: bytes) -> list[str]:
    text = "" if b"\0" in data else Redactor()(data.decode(errors="replace"))
    return [shorten(line.rstrip(), _LINE) for line in text.split("\n")] if text else []


def _block(lines: list[str], name: str) -> range:
    """The least indented line with a name, and those indented beneath it."""
    word = re.compile(rf"(?<![\w.]){re.escape(name)}(?!\w)")
    having = [at for at, line in enumerate(lines) if name and word.search(line) and "import " not in line]
    if not having:
        return range(0)
    first = min(having, key=lambda at: _indent(lines[at]))
    outside = (at for at in range(first + 1, len(lines)) if _indent(lines[at]) <= _indent(lines[first]))
    return range(first + 1, next((at for at in outside if lines[at].strip(" \t):")), len(lines)) + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _hunks(old: list[str], new: list[str], heart: set[int]) -> Iterator[list[Row]]:
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        rows: list[Row] = []
        for tag, start, end, new_start, new_end in group:
            if tag == "equal":
                rows += (
                    Row(" ", new_start + n + 1, old[start + n], start + n + 1 in heart) for n in range(end - start)
                )
                continue
            is_at_heart = not heart.isdisjoint(range(start, end + 2))
            rows += (Row("-", new_start + 1, old[at], at + 1 in heart) for at in range(start, end))
            rows += (Row("+", at + 1, new[at], is_at_heart) for at in range(new_start, new_end))
        yield [row for row in rows if row.text]
