"""Which memories forbid or demand something, and how strongly a prompt is about the same thing.

The patterns are compiled on first use, since most commands that load the index never need them.
"""

from __future__ import annotations

import re

from holdtrue.index.terms import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from holdtrue.model.records import Record

# Words that forbid. A plain "don't" does so only as an order, or of "we": "the tests don't use it" is a fact.
_FORBIDS = (
    r"\b(?:never|avoid|must ?n[o']t|should ?n[o']t|may not|forbidden|prohibited|banned|not allowed|off.limits)\b"
    r"|(?:^|[,:] |\b(?:we|you|please|but|and|so) )(?:do ?n[o']t|no(?= \w))\b"
)
_DEMANDS = r"\b(?:always|must|only|required|requires?|mandatory|make sure)\b"
# A sentence ends, or turns from the constraint to its reason.
_BOUNDARY = r"[.!?;:](?:\s|$)|[\n。(]| [-—] |\b(?:because|since|so that|otherwise)\b"
# Words that nearly any constraint or request has, and that say nothing of its subject.
_GENERIC = """never always avoid must mustn shouldn may forbidden prohibited banned allowed limits required mandatory
    make sure ever please use run add write get keep put let need want without unless instead first every directly
    repo repository project code file new user prefer"""
# Words that make no subject by themselves, as in "never change it".
_VAGUE = "change edit modify touch update remove delete create skip forget try work fix check test need know think"
_OPENING_CHARS = 1_000  # of a memory: a constraint that matters is stated early
_MOST_SUBJECTS = 6
_LONGEST_SUBJECT = 12
_PROMPT_CHARS = 2_000  # read at each end of a long prompt, whose middle is something pasted
_PASSAGE_TERMS = 30  # words that are further apart than this are not about one thing

_generic = frozenset(terms(_GENERIC))
_vague = frozenset(terms(_VAGUE))


def subjects(record: Record) -> list[tuple[str, ...]]:
    """The terms of each constraint that a memory states. A turn of a conversation states none."""
    if record.kind != "memory" or record.thread:
        return []
    found = []
    for clause, forbids in _clauses(record):
        # In lower case, "PostgreSQL" is one word of the subject and not three.
        subject = tuple(dict.fromkeys(term for term in terms(clause.lower()) if term not in _generic))
        # One word is enough for "never use eval", but "always test" would match every other prompt.
        if len(subject) > 1 or (subject and forbids and subject[0] not in _vague):
            found.append(subject[:_LONGEST_SUBJECT])
    return list(dict.fromkeys(found))[:_MOST_SUBJECTS]


def passages(prompt: str) -> Iterator[set[str]]:
    """The prompt's terms, in overlapping runs."""
    if len(prompt) > 2 * _PROMPT_CHARS:
        prompt = f"{prompt[:_PROMPT_CHARS]} {prompt[-_PROMPT_CHARS:]}"
    words = terms(prompt)
    step = _PASSAGE_TERMS // 2
    for start in range(0, max(len(words) - step, 1), step):
        yield set(words[start : start + _PASSAGE_TERMS]) - _generic


def strength(subject: list[str], passage: set[str]) -> float:
    """0 unless the passage has all of a subject, or two of its words that make half of it, or four."""
    shared = len(passage.intersection(subject))
    strong = shared == len(subject) or shared >= max(2, min(len(subject) / 2, 4))
    return shared * shared / len(subject) if strong else 0


def _clauses(record: Record) -> Iterator[tuple[str, bool]]:
    """Each piece of a memory that states a constraint, and whether it forbids."""
    for rule in record.enforce:
        yield rule.partition(":")[2], False
    text = f"{record.title}\n{record.text[:_OPENING_CHARS]}".replace("’", "'")
    for number, sentence in enumerate(filter(None, (piece.strip("-*#> \t") for piece in re.split(_BOUNDARY, text)))):
        for clause in dict.fromkeys([sentence, *sentence.split(", ")]):
            forbids = bool(re.search(_FORBIDS, lowered := clause.lower()))
            if forbids or re.search(_DEMANDS, lowered) or (record.enforce and not number and clause == sentence):
                yield clause, forbids
