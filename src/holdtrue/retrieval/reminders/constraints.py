"""Which memories forbid or demand something, and what that is."""

from __future__ import annotations

import re

from holdtrue.core.index.terms import terms, tokens
from holdtrue.english.orders import forbids
from holdtrue.model.sentences import sentences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

_DEMANDS = r"(?i)\b(?:always|must|only|required|requires?|mandatory|make sure)\b"
# Where a sentence turns from the constraint to its reason.
_REASON = r"[;:] |\(| [-—] |\b(?:because|since|so that|otherwise)\b"
_EXAMPLES = r"(?i)\b(?:e\.g\.|such as|for example|like)\s(.+)"
# Words that nearly any constraint or request has, and that say nothing of its subject.
_GENERIC = """never always avoid must mustn shouldn may forbidden prohibited banned allowed limits required mandatory
    make sure ever please use run add write get keep put let need want without unless instead first every directly
    repo repository project code file new user prefer"""
# Words that make no subject by themselves, as in "never change it".
_VAGUE = "change edit modify touch update remove delete create skip forget try work fix check test need know think"
_OPENING_CHARS = 1_000  # of a memory: a constraint that matters is stated early

_generic = frozenset(terms(_GENERIC))
_vague = frozenset(terms(_VAGUE))


def is_constraint(text: str, rules: Sequence[str]) -> bool:
    return any(_clauses(text, rules))


def subjects(text: str, rules: Sequence[str]) -> Iterator[str]:
    """The words that name what each constraint is about."""
    for clause in _clauses(text, rules):
        examples = re.search(_EXAMPLES, clause)
        for piece in (clause, *(re.split(r", | or | and ", examples[1]) if examples else ())):
            # In lower case, "PostgreSQL" is one word of the subject and not three.
            words = [word for word in tokens(piece.lower()) if set(terms(word)) - _generic]
            # One word is enough for "never use eval", but "always test" would match every other prompt.
            if len(words) > 1 or (set(terms(" ".join(words))) - _vague and forbids(clause)):
                yield " ".join(words)


def _clauses(text: str, rules: Sequence[str]) -> Iterator[str]:
    """Each piece of a memory that states a constraint."""
    yield from (rule.partition(":")[2] for rule in rules)
    for sentence in sentences(text[:_OPENING_CHARS]):
        for statement in re.split(_REASON, sentence):
            for clause in dict.fromkeys([statement, *statement.split(", ")]):
                if forbids(clause) or re.search(_DEMANDS, clause):
                    yield clause
