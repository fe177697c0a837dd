"""A clause as tokens, with its numbers, times and names recognised."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

import Stemmer

from holdtrue.english import claim_words as vocabulary

_TOKEN = re.compile(
    r"`[^`]{1,80}`|\[\[[^\]]{1,300}]]|[$€£~./-]{0,2}\w+(?:(?:[-./:@]+|,(?=\d{3}))\w+)*(?:\+\+|[#%/])?|[^\w\s\"'*.!“”`]"
)
_NUMBER = re.compile(r"[$€£v]?(-?\d[\d,]{0,20}(?:\.\d{1,9}){0,3})(?:st|nd|rd|th)?-?([a-z%]*)")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CALENDAR = {
    word: kind
    for kind, listed in (("day", vocabulary.DAYS), ("month", vocabulary.MONTHS), ("day part", vocabulary.DAY_PARTS))
    for word in listed.split()
}
_NUMBERS = {**{word: number for number, word in enumerate(vocabulary.NUMBER_WORDS)}, **vocabulary.LARGER_NUMBERS}
_PHRASES = {"pull-request", *(member for kind in vocabulary.KINDS for member in kind.members.split() if "-" in member)}
_EACH = ("every", "each", "a", "an")
_OPENERS = {*_EACH, *(phrase[:at] for phrase in _PHRASES for at, mark in enumerate(phrase) if mark == "-")}
_stemmer = Stemmer.Stemmer("english")


class Token(NamedTuple):
    word: str  # in lower case
    key: str  # equal for all spellings and inflections
    kind: str = "word"  # or name, number, label, one of vocabulary.TIMES or one of vocabulary.MEASURES
    role: str = ""  # subject, object, or the role that a preposition gives it


@lru_cache(maxsize=20_000)
def key(word: str) -> str:
    word = vocabulary.SYNONYMS.get(word, word)
    if word in ("production", "staging", "development"):  # their stems are other words
        return word
    return str(_stemmer.stemWord(word)) if word.isalpha() else word


def kinds_of(token: Token) -> list[vocabulary.ValueKind]:
    return _kinds_by_member().get(token.key, [])


@cache
def _kinds_by_member() -> dict[str, list[vocabulary.ValueKind]]:
    found: dict[str, list[vocabulary.ValueKind]] = {}
    for kind in vocabulary.KINDS:
        for member in kind.members.split():
            found.setdefault(key(member), []).append(kind)
    return found


def tokenize(clause: str) -> list[Token]:
    tokens: list[Token] = []
    for written in _TOKEN.findall(clause):
        token = _token(written, first=not tokens)
        while tokens and (joined := _join(tokens[-1], token)):
            token = joined
            tokens.pop()
        tokens.append(token)
    return tokens


@lru_cache(maxsize=20_000)
def _token(written: str, first: bool) -> Token:
    word = written.strip("`").casefold()
    if word.startswith("[["):  # one link or flag never rules out another
        return Token(word, word, "label")
    if word.startswith("-") and word.lstrip("-")[:1].isalpha():
        return Token(word, written.strip("`"), "label")  # -d is not -D
    if (day := word.removesuffix("s")) in _CALENDAR and (day not in ("may", "march") or written.istitle()):
        return Token(word, day, _CALENDAR[day])
    if word in vocabulary.FREQUENCIES:
        return _measure(word, 1, vocabulary.FREQUENCIES[word])._replace(kind="frequency")
    if word in ("once", "twice"):
        return _measure(word, 1 + (word == "twice"), "time")
    if word in _NUMBERS:
        return Token(word, str(_NUMBERS[word]), "number")
    if not word.isalpha() and (numeric := _numeric(word)):
        return numeric
    capitals = written[1:] != written[1:].lower() or (written[0].isupper() and not first and word != "i")
    code = written[0] == "`" or (len(word) > 1 and not word.replace("-", "").isalpha())
    return Token(word, key(word), "name" if capitals or code else "word")


def _numeric(word: str) -> Token | None:
    if _DATE.fullmatch(word):
        return Token(word, word, "date")
    if (clock := _CLOCK.fullmatch(word)) and (clock[2] or clock[3]):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        return Token(word, f"{hour}:{clock[2] or '00'}", "time")
    if not (number := _NUMBER.fullmatch(word)):
        return None
    digits, unit = number[1].replace(",", ""), number[2]
    if unit in ("", "k", "x"):
        return Token(word, digits + unit, "number")
    return _measure(word, float(digits), unit) if _unit(unit) and digits.count(".") < 2 else None


def _unit(word: str) -> tuple[str, float] | None:
    return vocabulary.UNITS.get(word) or vocabulary.UNITS.get(word.removesuffix("s"))


def _measure(word: str, amount: float, unit: str) -> Token:
    dimension, size = _unit(unit) or ("count", 1)
    return Token(word, f"{amount * size:.12g} {dimension}", dimension)


def _join(left: Token, right: Token) -> Token | None:
    """Two tokens that are one value: "30 seconds", "every hour", "2 pm", "GitHub Actions"."""
    if left.word not in _OPENERS and left.kind not in ("number", "time"):
        return None
    both = f"{left.word} {right.word}"
    if left.kind == "number":
        if right.word in ("am", "pm"):
            return _numeric(left.key + right.word)
        if _unit(right.word) and left.key.replace(".", "", 1).isdecimal():
            return _measure(both, float(left.key), right.word)
    elif left.kind == "time" and right.word in ("am", "pm"):
        return _numeric(left.key + right.word)
    elif left.word in _EACH:
        period = _measure(both, 1, right.word) if _unit(right.word) else right
        if period.kind == "duration":
            return period._replace(kind="duration" if left.word in ("a", "an") else "frequency")
    for last in (right.word, right.word.removesuffix("s")):
        if (phrase := f"{left.word}-{last}") in _PHRASES:
            return Token(phrase, phrase, left.kind)
    return None
