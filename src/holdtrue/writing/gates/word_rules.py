"""The word rules. They know a repeat, a denial, one changed value and "moved from X to Y", and nothing else.

Take away what two claims share. If what is left lies in a subject or a circumstance, they are about different things.
Free wording is left to `similar`, to the models and to the reader.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from holdtrue.core.index.catalog import claim_key
from holdtrue.english import claim_words as words
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.writing.gates.parsing import (
    CHANGES,
    LIGHT,
    MANY,
    SOLE,
    Assertion,
    Parsed,
    Token,
    keys_of,
    kinds_of,
    read,
    tokenize,
)

_SIMILAR = 0.6  # the share of their words that two texts have in common
_FLAG = re.compile(r"(?<![\w-])-[A-Za-z]+")
_FRAGMENT = 6  # words
_title_tokens = lru_cache(maxsize=2_000)(tokenize)

_REORDERED = 8  # terms; in a longer claim, the same words in another order may well say something else
_FIGURES = words.TIMES | words.MEASURES | {"number"}
_OPPOSITES = {keys_of(pair.replace("/", " ")) for pair in words.OPPOSITES.split()}
_CHOOSES, _PLACES, _RUNS = map(keys_of, ("use prefer choose chose", "live go store keep host set", "run"))


class Comparison(Frozen):
    """What a new memory is to a stored one.

    `suspect`: it may contradict it. `extends`: it says all that the stored one does, and a little more.
    `apart`: their titles name different things, whatever the texts say.
    """

    kind: Literal["duplicate", "conflict", "suspect", "extends", "similar", "unrelated", "apart"]
    reason: str = ""
    probability: float = 1.0


def judge(new: Record, old: Record, read: Callable[[str], Parsed] = read) -> Comparison:
    """A caller that compares more texts than `read` keeps may give its own."""
    ours, theirs = read(new.text), read(old.text)
    topics = _topic(new, ours), _topic(old, theirs)
    titles_differ = all(topics) and _keys(topics[0]) != _keys(topics[1])
    if titles_differ and (_siblings(*topics, new, old) or _needs_a_title(ours, theirs)):
        return Comparison("apart")
    if _same_text(new, old):
        return Comparison("duplicate", "the same text")
    if _says_no_more(ours, theirs):
        return Comparison("duplicate", "the same claim")
    if reason := _conflict(ours, theirs, titles_differ) or _conflict_in_part(ours, theirs):
        return Comparison("conflict", reason)
    if len(ours.keys & theirs.keys) < _SIMILAR * (len(ours.keys | theirs.keys) or 1):
        return Comparison("unrelated")
    return Comparison("extends" if _says_no_more(theirs, ours) else "similar")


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
    return all(any(_repeats(new, old) for old in remaining) for new in ours.claims)


def _conflict(ours: Parsed, theirs: Parsed, titles_differ: bool) -> str:
    """A later sentence is read in the light of the first: "the port is 80" may be about anything."""
    if not (ours.claims and theirs.claims):
        return ""
    subjects = {each.claims[0].subject or each.claims[0].keys for each in (ours, theirs)}
    same_topic = not titles_differ and len(subjects) == 1
    for a_place, a in enumerate(ours.claims):
        if any(_repeats(a, b) for b in theirs.claims):
            continue
        for b_place, b in enumerate(theirs.claims):
            in_context = (a_place and b_place) or ((a_place or b_place) and not (a.subject and b.subject))
            if (same_topic or not in_context) and (reason := _contradiction(a, b)):
                return reason
    return ""


def _conflict_in_part(ours: Parsed, theirs: Parsed) -> str:
    """A sentence that goes on with "and" still makes its first claim. "On Tuesday and Thursday" allows Thursday."""
    for short, long in ((ours, theirs), (theirs, ours)):
        if len(short.claims) == 1 and long.opening and (short.keys - long.opening.keys).isdisjoint(long.keys):
            return _contradiction(*(short.claims[0], long.opening)[:: 1 if short is ours else -1])
    return ""


def _needs_a_title(ours: Parsed, theirs: Parsed) -> bool:
    """Bodies such as "Postgres" or "See above" are no claims by themselves."""
    return not any(each.frame or each.subject or len(each.terms) >= _FRAGMENT for each in ours.claims + theirs.claims)


def _keys(tokens: list[Token]) -> set[str]:
    return {token.key for token in tokens}


def _topic(record: Record, reading: Parsed) -> list[Token]:
    """What a title says that the text does not."""
    said = {term.word if term.kind == "number" else term.key for claim in reading.claims for term in claim.terms}
    return [t for t in _title_tokens(record.title) if t.key not in said and t.word not in words.AGES]


def _siblings(ours: list[Token], theirs: list[Token], new: Record, old: Record) -> bool:
    """Titles such as "C++ style" and "C# style", or "Run 1" and "Run 2", name two things of one sort."""
    one, other = _title_tokens(new.title), _title_tokens(old.title)
    own = [t for t in ours if t.key not in _keys(other)], [t for t in theirs if t.key not in _keys(one)]
    marked = all(any(map(_singles_out, tokens)) for tokens in own)
    return all(own) and (marked or one[-1].key == other[-1].key)


def _singles_out(token: Token) -> bool:
    """A number, a symbol, a technology or an environment."""
    return not token.word.replace("-", "").isalpha() or bool(kinds_of(token)) or token.word in words.SETTINGS


def _repeats(new: Assertion, old: Assertion) -> bool:
    """Whether `new` says nothing that `old` does not."""
    ours, theirs = ([term.key for term in claim.terms] for claim in (new, old))
    if not (new.asserts and old.asserts):
        return ours == theirs and new.asserts == old.asserts
    if new.negated != old.negated or not new.retired <= old.retired or _is_past(new) != _is_past(old):
        return False
    added, omitted = _own(new, old), _own(old, new)
    # Leaving out a time says less. Leaving out anything else, or anything under a denial, says more.
    if added or not ours or any(term.kind not in words.TIMES or new.negated for term in omitted) or _opposed(new, old):
        return False
    in_order = [key for key in ours if key in old.keys] == [key for key in theirs if key in new.keys]
    if ("by" in new.frame) != ("by" in old.frame):  # "A calls B", and "B is called by A"
        return not in_order
    is_an_equation = _small_words(new) == ["is"] and new.subject == old.keys - old.subject  # "A is B", "B is A"
    return in_order or is_an_equation or (_small_words(new) != _small_words(old) and len(ours) <= _REORDERED)


def _contradiction(new: Assertion, old: Assertion) -> str:
    """Why both can't hold, or ""."""
    if not (new.asserts and old.asserts) or _is_past(new) or _is_past(old):
        return ""
    if _retires(new, old) or _retires(old, new):
        return "one retires a value that the other gives"
    ours, theirs = _own(new, old), _own(old, new)
    if new.negated != old.negated:
        denied, affirmed = (ours, theirs) if new.negated else (theirs, ours)
        # A denial covers the narrower cases, but "no default exports" is silent on exports at large.
        covers = not denied and not any(term.role in ("subject", "object") for term in affirmed)
        return "one denies the other" if covers and new.keys & old.keys and _is_in_line(new, old) else ""
    if new.negated or any(term.role in words.CIRCUMSTANCES for term in (*ours, *theirs)):
        return ""
    if not (ours or theirs):
        return "one reverses the other" if _opposed(new, old) - {"from", "to"} else ""
    if ours and theirs and _is_in_line(new, old) and _compete(new, ours, old, theirs):
        return f"{' '.join(term.word for term in theirs)} became {' '.join(term.word for term in ours)}"
    return ""


def _own(claim: Assertion, other: Assertion) -> list[Token]:
    """Its words that the other neither has nor implies."""
    implied = other.sorts if other.subject <= claim.keys | claim.sorts and not _names_a_property(other) else ()
    return [term for term in claim.terms if term.key not in other.keys and term.key not in implied]


def _retires(one: Assertion, other: Assertion) -> bool:
    gives = {term.key for term in other.terms if term.role not in ("subject", *words.CIRCUMSTANCES)}
    circumstances = [{t.key for t in claim.terms if t.role in words.CIRCUMSTANCES} for claim in (one, other)]
    is_on_topic = one.subject <= other.keys | other.sorts and (not one.subject or one.subject & other.keys)
    is_elsewhere = circumstances[0] and circumstances[1] and circumstances[0] != circumstances[1]
    is_given = one.retired and one.retired <= gives and not other.negated
    return bool(is_given and is_on_topic and not is_elsewhere and not one.negated)


def _compete(new: Assertion, ours: list[Token], old: Assertion, theirs: list[Token]) -> bool:
    """Whether these are two values for a slot that takes only one."""
    both, shared = (*ours, *theirs), new.keys & old.keys
    takes_many = new.has(MANY) or old.has(MANY)  # one app supports two versions, but accepts files up to one size
    if any(term.role == "subject" for term in both):
        return _is_the_one_who(new, ours) and _is_the_one_who(old, theirs) and {t.role for t in both} == {"subject"}
    if all(term.kind in _FIGURES for term in both):
        is_a_quantity = all(term.kind in words.MEASURES for term in both)
        return bool(shared) and {t.kind for t in ours} == {t.kind for t in theirs} and (is_a_quantity or not takes_many)
    if len(ours) == len(theirs) == 1 and _are_opposites(ours[0].key, theirs[0].key):
        return not takes_many
    if takes_many:
        return False
    sorts = [{kind for term in terms for kind in kinds_of(term)} for terms in (ours, theirs)]
    if any(kind.exclusive for kind in sorts[0] & sorts[1]):
        return all(kinds_of(term) or term.kind == "number" for term in both)
    if all(sorts) and {kind.nouns for kind in sorts[0]}.isdisjoint(kind.nouns for kind in sorts[1]):
        return False
    are_names = all(term.kind in ("name", "number") or kinds_of(term) for term in both)
    is_one_slot = len({term.role for term in both}) == 1 or new.has(CHANGES)
    describes = any(term.word.endswith(words.ADJECTIVE_ENDINGS) for term in both)  # and many of those hold at once
    are_nouns = len(both) == 2 and all(term.kind in ("word", "name") for term in both) and not describes
    slots = ((old, theirs[0]),) if new.has(CHANGES) else ((old, theirs[0]), (new, ours[0]))
    return is_one_slot and all(_takes_one(*slot, is_a_name=are_names, is_a_word=are_nouns) for slot in slots)


def _takes_one(claim: Assertion, value: Token, *, is_a_name: bool, is_a_word: bool) -> bool:
    """As in "the pager is X", "billing is owned by X", "logs go to X", and "use X for the queue"."""
    has_a_copula, verb = not words.COPULAS.isdisjoint(claim.frame), claim.verb
    if value.role == "by":
        return claim.has(SOLE)
    if value.role != "object":
        is_a_place = claim.has(_PLACES) and (is_a_name or is_a_word)
        is_a_platform = claim.has(_RUNS) and not has_a_copula and bool(kinds_of(value))  # it may run on several
        is_passive = has_a_copula and verb is not None and (verb == value or verb.word.endswith(("ed", "en", "t")))
        is_its_value = is_a_place or (is_a_name and (is_passive or claim.has(LIGHT)))
        return bool(claim.subject) and is_its_value and not is_a_platform
    if claim.has(_CHOOSES):
        return is_a_name and any(term.role == "for" for term in claim.terms)
    is_all_that_is_said = verb == value and has_a_copula and {"a", "an"}.isdisjoint(claim.frame)
    return bool(claim.subject) and is_all_that_is_said and (is_a_name or (is_a_word and _names_a_property(claim)))


def _is_the_one_who(claim: Assertion, own: list[Token]) -> bool:
    """As in "Ana owns billing", and "Ana is the release manager"."""
    does_it = claim.has(SOLE) if words.COPULAS.isdisjoint(claim.frame) else claim.frame[:2] == ("is", "the")
    return claim.opens_with_a_name and claim.subject == {term.key for term in own} and does_it


def _names_a_property(claim: Assertion) -> bool:
    return any(term.word in words.PROPERTIES or "_" in term.word for term in claim.terms if term.role == "subject")


def _is_in_line(one: Assertion, other: Assertion) -> bool:
    """Whether no two of their shared words have changed places, as in "A calls B" and "B calls A"."""
    swapped = one.subject and other.subject and one.subject <= other.keys and one.subject.isdisjoint(other.subject)
    return not (swapped and other.subject <= one.keys) and not _opposed(one, other)


def _opposed(one: Assertion, other: Assertion) -> set[str]:
    """The roles in which a shared word stands on opposite sides: before and after, from and to."""
    roles = {term.key: term.role for term in other.terms}
    pairs = ({term.role, roles.get(term.key, "")} for term in one.terms)
    return {role for pair in pairs if pair in words.OPPOSED_ROLES for role in pair}


def _small_words(claim: Assertion) -> list[str]:
    return [word for word in claim.frame if word not in words.DETERMINERS]


def _is_past(claim: Assertion) -> bool:
    """What happened stays true whatever happens next."""
    verb = claim.verb.word if claim.verb else ""
    is_over = verb.endswith("ed") and not verb.endswith("eed") and words.COPULAS.isdisjoint(claim.frame)
    return (is_over or not {"was", "were", "did"}.isdisjoint(claim.frame)) and not claim.has(CHANGES | SOLE)


def _are_opposites(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    prefixed = len(shorter) > 3 and longer.endswith(shorter) and longer[: -len(shorter)] in words.DENYING_PREFIXES
    return prefixed or frozenset((one, other)) in _OPPOSITES
