"""Terms in the index that a query's term may stand for: compounds, short forms, and slips of the hand."""

import json
import sqlite3

from holdtrue.core.index.terms import is_unspaced

_MOST = 6
_SHORTEST_PART = 5  # shorter parts match by chance: port, Portugal
_SHORTEST_SWAP = 8  # among shorter words, one other letter makes another word: mango, mongo
# How far each kind of relative stands in for the word itself.
_PART, _SLIP = 0.7, 0.8


def relatives(db: sqlite3.Connection, member: str, term: str, *, known: bool) -> dict[str, float]:
    """A term that the index has needs only its compounds: Datenbank, Datenbankverbindung."""
    if is_unspaced(term):
        return (
            dict.fromkeys(_starting(db, member, term, 40) + _ending(db, member, term, 40), 1.0)
            if len(term) == 1
            else {}
        )
    if not term.isalpha() or len(term) < (_SHORTEST_SWAP if known else 4):
        return {}
    found = []
    if len(term) >= _SHORTEST_PART:
        found += _starting(db, member, term, _MOST) + [
            t for t in _ending(db, member, term, _MOST) if len(t) >= len(term) + 4
        ]
    if not term.isascii():  # no stemmer here knows its endings
        found += _starting(db, member, term[: max(4, len(term) - 2)], _MOST)
    if known:
        return {other: _PART for other in found if other != term}
    openings = json.dumps([term[:end] for end in range(_SHORTEST_PART, len(term))])
    found += _terms(db, member, "term IN (SELECT value FROM json_each(?))", openings, limit=_MOST)
    half = len(term) // 2  # one slip leaves one of the halves whole
    near = _starting(db, member, term[:half], 200) + _ending(
        db, member, term[half + 1 :] if half > 2 else term[half:], 200
    )
    return dict.fromkeys(found[:_MOST], _PART) | {other: _SLIP for other in near if is_slip(term, other)}


def is_slip(typed: str, meant: str) -> bool:
    """Whether one letter was doubled, dropped, added, mistyped, or swapped with the next."""
    if abs(len(typed) - len(meant)) > 1 or typed == meant or typed[0] != meant[0]:
        return False
    short, long = sorted((typed, meant), key=len)
    at = next((at for at, letter in enumerate(short) if letter != long[at]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :] and (long[at] == long[at - 1] or len(short) > _SHORTEST_PART)
    if short[at + 1 :] == long[at + 1 :]:
        return len(short) >= _SHORTEST_SWAP
    return len(short) >= _SHORTEST_PART and short[at:] == long[at : at + 2][::-1] + long[at + 2 :]


def _starting(db: sqlite3.Connection, member: str, opening: str, limit: int, column: str = "term") -> list[str]:
    return _terms(db, member, f"{column} BETWEEN ? AND ?", opening, opening + "\U0010ffff", limit=limit)


def _ending(db: sqlite3.Connection, member: str, ending: str, limit: int) -> list[str]:
    return _starting(db, member, ending[::-1], limit, "backwards")


def _terms(db: sqlite3.Connection, member: str, condition: str, *values: str, limit: int) -> list[str]:
    query = f"SELECT DISTINCT term FROM vocabulary WHERE {condition} AND +owner IN ('', ?) LIMIT ?"
    return [term for (term,) in db.execute(query, (*values, member, limit))]
