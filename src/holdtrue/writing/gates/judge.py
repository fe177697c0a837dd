"""The duplicate and conflict gates: what a new memory is to a stored one."""

import re
from functools import lru_cache
from typing import Literal

from holdtrue.core.index.catalog import claim_key
from holdtrue.english.claim_words import SETTINGS
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.writing.gates.claims import Claim, Parsed, read
from holdtrue.writing.gates.rules import contradiction, repeats
from holdtrue.writing.gates.tokens import Token, kinds_of, tokenize

_SIMILAR = 0.6  # the share of their words that two texts have in common
_FLAG = re.compile(r"(?<![\w-])-[A-Za-z]+")
_FRAGMENT = 6  # words
# Titles that differ only in these name one thing at two times, not two things.
_AGES = frozenset(("old", "new", "current", "updated", "latest", "the", "our", "my"))
_title_tokens = lru_cache(maxsize=2_000)(tokenize)


@frozen
class Verdict:
    """What a new memory is to a stored one.

    `suspect`: it may contradict it. `extends`: it says all that the stored one does, and a little more.
    `apart`: their titles name different things, whatever the texts say.
    """

    kind: Literal["duplicate", "conflict", "suspect", "extends", "similar", "unrelated", "apart"]
    reason: str = ""
    probability: float = 1.0


def judge(new: Record, old: Record) -> Verdict:
    return judge_read(new, read(new.text), old, read(old.text))


def judge_read(new: Record, ours: Parsed, old: Record, theirs: Parsed) -> Verdict:
    """The same, for a caller that has kept the readings."""
    topics = _topic(new, ours), _topic(old, theirs)
    titles_differ = all(topics) and _keys(topics[0]) != _keys(topics[1])
    if titles_differ and (_siblings(*topics, new, old) or _needs_a_title(ours, theirs)):
        return Verdict("apart")
    if _same_text(new, old):
        return Verdict("duplicate", "the same text")
    if _says_no_more(ours, theirs):
        return Verdict("duplicate", "the same claim")
    if reason := _conflict(ours, theirs, titles_differ) or _conflict_in_part(ours, theirs):
        return Verdict("conflict", reason)
    if _overlap(ours, theirs) < _SIMILAR:
        return Verdict("unrelated")
    return Verdict("extends" if _says_no_more(theirs, ours) else "similar")


def _overlap(one: Parsed, other: Parsed) -> float:
    return len(one.keys & other.keys) / (len(one.keys | other.keys) or 1)


def says_no_more(one: Record, other: Record) -> bool:
    """Whether nothing of `one` would be lost by keeping only `other`."""
    return _same_text(one, other) or _says_no_more(read(one.text), read(other.text))


def _same_text(one: Record, other: Record) -> bool:
    """Case and spacing aside, except in a command's flags."""
    return claim_key(one.text) == claim_key(other.text) and _FLAG.findall(one.text) == _FLAG.findall(other.text)


def _says_no_more(ours: Parsed, theirs: Parsed) -> bool:
    """In the same order, since steps mean something by theirs. A later one that has no subject needs the first."""
    if not (ours.whole and ours.claims):
        return False
    remaining = iter(theirs.claims if ours.claims[0].subject else theirs.claims[: len(ours.claims)])
    return all(any(repeats(new, old) for old in remaining) for new in ours.claims)


def _conflict(ours: Parsed, theirs: Parsed, titles_differ: bool) -> str:
    """A later sentence is read in the light of the first: "the port is 80" may be about anything."""
    if not (ours.claims and theirs.claims):
        return ""
    same_topic = not titles_differ and _subject(ours.claims[0]) == _subject(theirs.claims[0])
    for a_place, a in enumerate(ours.claims):
        if any(repeats(a, b) for b in theirs.claims):
            continue
        for b_place, b in enumerate(theirs.claims):
            in_context = (a_place and b_place) or ((a_place or b_place) and not (a.subject and b.subject))
            if (same_topic or not in_context) and (reason := contradiction(a, b)):
                return reason
    return ""


def _conflict_in_part(ours: Parsed, theirs: Parsed) -> str:
    """A sentence that goes on with "and" still makes its first claim. "On Tuesday and Thursday" allows Thursday."""
    for short, long in ((ours, theirs), (theirs, ours)):
        if len(short.claims) == 1 and long.opening and (short.keys - long.opening.keys).isdisjoint(long.keys):
            return contradiction(*(short.claims[0], long.opening)[:: 1 if short is ours else -1])
    return ""


def _needs_a_title(ours: Parsed, theirs: Parsed) -> bool:
    """Bodies such as "Postgres" or "See above" are no claims by themselves."""
    return all(
        not (each.frame or each.subject) and len(each.terms) < _FRAGMENT for each in (*ours.claims, *theirs.claims)
    )


def _subject(claim: Claim) -> frozenset[str]:
    return claim.subject or claim.keys


def _keys(tokens: list[Token]) -> set[str]:
    return {token.key for token in tokens}


def _topic(record: Record, reading: Parsed) -> list[Token]:
    """What a title says that the text does not."""
    said = {term.word if term.kind == "number" else term.key for claim in reading.claims for term in claim.terms}
    return [t for t in _title_tokens(record.title) if t.key not in said and t.word not in _AGES]


def _siblings(ours: list[Token], theirs: list[Token], new: Record, old: Record) -> bool:
    """Titles such as "C++ style" and "C# style", or "Run 1" and "Run 2", name two things of one sort."""
    one, other = _title_tokens(new.title), _title_tokens(old.title)
    own = [t for t in ours if t.key not in _keys(other)], [t for t in theirs if t.key not in _keys(one)]
    marked = all(any(map(_singles_out, tokens)) for tokens in own)
    return all(own) and (marked or one[-1].key == other[-1].key)


def _singles_out(token: Token) -> bool:
    """A number, a symbol, a technology or an environment."""
    return not token.word.replace("-", "").isalpha() or bool(kinds_of(token)) or token.word in SETTINGS
