"""A text as statements: the words of each, its subject, and what it rules out."""

import re
from functools import lru_cache
from itertools import islice

from holdtrue.core.index.terms import terms
from holdtrue.english import claim_words as vocabulary
from holdtrue.english.search_words import STOP_WORDS
from holdtrue.model.result import frozen
from holdtrue.model.sentences import assertions
from holdtrue.writing.gates.parsing import Token, kinds_of, tokenize, verb_at

_STATEMENTS_READ = 30
_SUBJECT_WORDS = 5
# From one of these to the end of its clause, words are ruled out: "no fixtures", "rather than Click".
_DENIALS = vocabulary.NEGATORS.union(
    ("nor", "neither", "nothing", "none", "cannot", "avoid", "without", "instead", "rather", "against", "off"),
    ("dropped", "removed", "rejected", "banned", "forbidden", "disabled"),
)
_CLAUSE_ENDS = frozenset((",", ";", ":", "but", "so", "because", "since"))
_MAIN_CLAUSE_ENDS = _CLAUSE_ENDS | {"instead", "rather"}
_EMPTY = STOP_WORDS | vocabulary.FILLERS | vocabulary.AUXILIARIES | vocabulary.DETERMINERS | _DENIALS


@frozen
class Sentence:
    text: str
    words: tuple[Token, ...]  # those that carry meaning, in order
    subject: tuple[Token, ...]
    verb: str
    keys: frozenset[str]  # of its words, and of the parts of its identifiers
    affirmed: frozenset[str]
    denied: frozenset[str]
    is_negative: bool  # its main clause denies or forbids


@lru_cache(maxsize=2_000)
def statements(text: str) -> tuple[Sentence, ...]:
    read = map(_read, assertions(text))
    return tuple(islice((statement for statement in read if statement.words), _STATEMENTS_READ))


def is_figure(word: Token) -> bool:
    """A number, a quantity or a time. A bare "one" is mostly a pronoun."""
    return word.kind not in ("word", "name", "label") and word.word != "one"


def is_name(word: Token) -> bool:
    return word.kind == "name" or bool(kinds_of(word))


def is_value(word: Token) -> bool:
    return is_figure(word) or is_name(word) or word.kind == "label"


def share_known(word: Token, keys: frozenset[str]) -> float:
    """1 if these keys have the word. An identifier may be known in part."""
    if word.key in keys or (word.kind == "name" and not keys.isdisjoint((word.key.removesuffix("s"), f"{word.key}s"))):
        return 1.0
    parts = terms(word.word) if word.kind in ("word", "name") else []
    return sum(part in keys for part in parts) / (len(parts) or 1)


def _read(text: str) -> Sentence:
    tokens = tokenize(re.sub(r"['’]s\b", "", re.sub(r"n['’]t\b", " not", text)))
    words = tuple(filter(_carries_meaning, tokens))
    verb = verb_at(tokens)
    affirmed, denied = set[str](), set[str]()
    denying, in_main_clause, is_negative = False, True, False
    for token in tokens:
        in_main_clause = in_main_clause and token.word not in _MAIN_CLAUSE_ENDS
        denying = token.word in _DENIALS or (denying and token.word not in _CLAUSE_ENDS)
        is_negative = is_negative or (denying and in_main_clause)
        if _carries_meaning(token):
            (denied if denying else affirmed).add(token.key)
    return Sentence(
        text=text,
        words=words,
        subject=tuple(filter(_carries_meaning, tokens[: verb or 3]))[:_SUBJECT_WORDS],
        verb=next((token.word for token in tokens[verb:] if _carries_meaning(token)), ""),
        keys=frozenset((*(word.key for word in words), *terms(text))),
        affirmed=frozenset(affirmed),
        denied=frozenset(denied),
        is_negative=is_negative,
    )


def _carries_meaning(token: Token) -> bool:
    return token.word not in _EMPTY and (len(token.word) > 1 or token.word.isalnum())
