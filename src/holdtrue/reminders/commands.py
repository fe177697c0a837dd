"""The signs that a memory is about a command: its program, subcommand and flags say more than its meaning does."""

from __future__ import annotations

import os
import re
from itertools import pairwise

from holdtrue.guard import routine
from holdtrue.guard.call import Call, program_name
from holdtrue.index import mentions
from holdtrue.index.terms import STOP_WORDS, forms, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence

Sign = tuple[str, float]

_WORD = r"--?[A-Za-z][\w-]*|\w(?:[\w./:-]*\w)?"
_SUBCOMMAND = r"[a-z][a-z:-]+"
_LEADING_OPERANDS = 3  # those that say what a command does; later ones say to what
_COMPOSE = ("docker compose", "docker-compose")  # one program: the word after it says what it does
_SHORTEST_PART = 5  # of a word that is written as one: FLUSHALL


def signs(calls: Sequence[Call], text: str, weights: Mapping[str, float]) -> dict[str, float]:
    """`weights` has the rarity of the command's terms."""
    found = {"checks": float(all(map(routine.only_checks, calls)))}
    text = text.replace(*_COMPOSE)
    clauses, written = mentions.clauses(text), set(terms(text))
    for call in (Call(" ".join(each.words).replace(*_COMPOSE).split()) for each in calls):
        spelt_out = (*_quoted(call, text), *_without_its_flag(call, text))
        for name, value in (*spelt_out, *_named(call, clauses, weights), *_said(call, written, weights)):
            found[name] = max(value, found.get(name, 0))
    if len(calls) > 1 or any(found.get(name) for name in ("quoted", "option", "program")):
        found["other_command"] = 0  # the memory may be about both
    return found


def _quoted(call: Call, text: str) -> Iterator[Sign]:
    for mention in (each for each in mentions.quoted_commands(text) if each.stance != mentions.ADVISED):
        words = mention.text.split()
        if _runs(call, words):
            yield "quoted", 1
        elif program_name(words[0]) == call.program and (ours := _parting_word(call.operands, Call(words).operands)):
            yield "other_command", not _has_word(text, ours)


def _without_its_flag(call: Call, text: str) -> Iterator[Sign]:
    """A memory that forbids `git push --force`, and nothing else, is not about a plain `git push`."""
    named = (*mentions.quoted_commands(text), *mentions.plain_commands(text)) if " -" in text else ()
    forms_of_it = [(each.stance, other) for each in named if (other := Call(each.text.split())).action == call.action]
    if forms_of_it and call.action != call.program:
        yield "other_command", all(stance == mentions.FORBIDDEN and o.flags - call.flags for stance, o in forms_of_it)


def _parting_word(operands: list[str], written: list[str]) -> str:
    """The call's subcommand, if that is where it first differs: "up", of `compose up` and `compose down`."""
    differing = [pair for pair in zip(operands, written, strict=False) if pair[0] != pair[1]]
    return next((pair[0] for pair in differing[:1] if all(re.fullmatch(_SUBCOMMAND, word) for word in pair)), "")


def _has_word(text: str, word: str) -> bool:
    return word in re.findall(_WORD, text.lower()) or not set(terms(word)).isdisjoint(terms(text))


def _runs(call: Call, words: list[str]) -> bool:
    """Whether a call is the quoted one, with or without a runner before either: `pnpm prisma db push`."""
    for at, word in enumerate(words[:-1][:3]):
        if program_name(word) == call.program:
            return call.matches(Call(words[at:]))
    return words[0] in call.words[1:3] and Call(call.words[call.words.index(words[0]) :]).matches(Call(words))


def _named(call: Call, clauses: list[str], weights: Mapping[str, float]) -> Iterator[Sign]:
    """What the memory says where it has the call's own words."""
    program, *operands = (_plain(word) for word in (call.program, *call.operands[:_LEADING_OPERANDS]))
    flags = {*call.flags, *(word.partition("=")[0] for word in call.words if word.startswith("-"))}
    own = {program, *operands, *flags}
    for clause in clauses:
        words = [(_plain(word[0]), word.start()) for word in re.finditer(_WORD, clause)]
        for (word, at), (after, _) in pairwise([*words, ("", 0)]):
            is_program = word in (program, program.partition(".")[0])
            is_too_common = word in STOP_WORDS or re.fullmatch(r"-\w", word)  # any program has a -u
            if is_too_common or not (is_program or word in own or _is_part_of(word, operands)):
                continue
            rarity, stance = _rarity(word, weights), mentions.stance(clause, at)
            goes_on = not word.startswith("-") and after != word and after in own
            yield "argument", rarity * (not is_program)
            yield "in_order", goes_on
            yield "forbidden", (stance == mentions.FORBIDDEN) * (goes_on or (not is_program) * rarity)
            if is_program and not goes_on and stance != mentions.ADVISED:
                has_subcommand = bool(operands) and mentions.may_be_argument(after)
                lists_ours = has_subcommand and not dict(words).keys().isdisjoint(operands)  # "edit, patch or scale"
                yield "program", rarity * (not has_subcommand or lists_ours)
                yield "other_command", has_subcommand and not lists_ours and stance == mentions.FORBIDDEN
                yield "topic", rarity


def _said(call: Call, written: set[str], weights: Mapping[str, float]) -> Iterator[Sign]:
    """Whether the memory has one of the call's options, in any form: "faking migrations" for `migrate --fake`."""
    for flag in (flag for flag in call.flags if len(flag) > 2):
        whole, *parts = forms(flag.lstrip("-:")) or ("",)
        if whole in written or (parts and written.issuperset(parts)):
            yield "option", _rarity(flag, weights)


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
