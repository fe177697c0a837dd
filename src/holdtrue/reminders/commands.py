"""The signs that a memory is about a command: its program, subcommand and flags say more than its meaning does."""

from __future__ import annotations

import os
import re

from holdtrue.guard import routine
from holdtrue.guard.call import Call, program_name
from holdtrue.index import mentions
from holdtrue.index.terms import STOP_WORDS, forms, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

Sign = tuple[str, float]

_WORD = r"--?[A-Za-z][\w-]*|\w(?:[\w./:-]*\w)?"
_LEADING_OPERANDS = 3  # those that say what a command does; later ones say to what
_SHORTEST_PART = 5  # of a word that is written as one: FLUSHALL


def signs(calls: Sequence[Call], text: str, weights: Mapping[str, float]) -> dict[str, float]:
    """`weights` has the rarity of the command's terms."""
    found = {"checks": float(all(map(routine.only_checks, calls)))}
    clauses, written = mentions.clauses(text), set(terms(text))
    for call in calls:
        for name, value in (*_quoted(call, text), *_named(call, clauses, weights), *_said(call, written, weights)):
            found[name] = max(value, found.get(name, 0))
    if found.get("in_order") or found.get("quoted"):
        found["other_form"] = 0
    return found


def _quoted(call: Call, text: str) -> Iterator[Sign]:
    for mention in mentions.quoted_commands(text):
        words = mention.text.split()
        if _runs(call, words):
            yield "advised" if mention.stance == mentions.ADVISED else "quoted", 1
        elif call.program in map(_plain, words[:-1]) and mention.stance != mentions.ADVISED:
            yield "other_form", 1


def _runs(call: Call, words: list[str]) -> bool:
    """Whether a call is the quoted one, with or without a runner before either: `pnpm prisma db push`."""
    for at, word in enumerate(words[:-1][:3]):
        if program_name(word) == call.program:
            return call.matches(Call(words[at:]))
    return words[0] in call.words[1:3] and Call(call.words[call.words.index(words[0]) :]).matches(Call(words))


def _named(call: Call, clauses: list[str], weights: Mapping[str, float]) -> Iterator[Sign]:
    """What the memory says where it has the call's own words."""
    leading = [_plain(word) for word in (call.program, *call.operands[:_LEADING_OPERANDS])]
    flags = {*call.flags, *(word.partition("=")[0] for word in call.words if word.startswith("-"))}
    for clause in clauses:
        words = [(_plain(word[0]), word.start()) for word in re.finditer(_WORD, clause)]
        for (word, at), (after, _) in zip(words, [*words[1:], ("", 0)], strict=False):
            is_program = word in (leading[0], leading[0].partition(".")[0])
            if word in STOP_WORDS or not (
                is_program or word in flags or word in leading or _is_part_of(word, leading[1:])
            ):
                continue
            rarity, stance = _rarity(word, weights), mentions.stance(clause, at)
            goes_on = not word.startswith("-") and after != word and (after in flags or after in leading)
            yield "argument", rarity * (not is_program)
            yield "in_order", goes_on
            yield "forbidden", (stance == mentions.FORBIDDEN) * (goes_on or (not is_program) * rarity)
            if is_program and stance == mentions.ADVISED:
                yield "advised", not goes_on
            elif is_program and not goes_on:
                yield "other_form" if mentions.may_be_argument(after) else "program", rarity


def _said(call: Call, written: set[str], weights: Mapping[str, float]) -> Iterator[Sign]:
    """Whether the memory has what the call does, in any form: "faking migrations" for `migrate --fake`."""
    verbs = [operand for operand in call.operands[:2] if "/" not in operand and "." not in operand]
    for name, words in (("verb", verbs), ("option", [flag for flag in call.flags if len(flag) > 2])):
        for word in words:
            whole, *parts = forms(word.lstrip("-:")) or ("",)
            if whole in written or (parts and written.issuperset(parts)):
                yield name, _rarity(word, weights)


def _rarity(word: str, weights: Mapping[str, float]) -> float:
    return max((weights.get(term, 1.0) for term in forms(word.lstrip("-:"))[:1]), default=0)


def _plain(word: str) -> str:
    """`./gradlew` is gradlew, `:db:flywayClean` is flywayclean, and Day.js is dayjs."""
    if word.startswith("-"):
        return word
    name = os.path.basename(word.rstrip("/")).lower()
    return (name.rpartition(":")[2] if name.startswith(":") else name).replace(".js", "js")


def _is_part_of(word: str, names: list[str]) -> bool:
    stem = re.sub("(?:ed|ing|s)$", "", word)
    return len(stem) >= _SHORTEST_PART and any(name.startswith(stem) for name in names)
