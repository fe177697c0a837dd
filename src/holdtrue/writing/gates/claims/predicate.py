"""Finding a clause's verb, which parts its subject from what is said of it."""

from typing import NamedTuple

from holdtrue.writing.gates.claims import grammar, relations
from holdtrue.writing.gates.claims.tokens import Token

_BEFORE_A_VERB = grammar.FILLERS | grammar.NEGATORS | {"only"}
_AUXILIARIES = grammar.COPULAS | grammar.MODALS


class Predicate(NamedTuple):
    subject: list[Token]
    verb: str  # its dictionary form; "be" for a bare copula
    rest: list[Token]
    negated: bool
    passive: bool
    past: bool


def find(tokens: list[Token]) -> Predicate | None:
    start = _verb_group(tokens)
    if start is None:
        return None
    while start and tokens[start - 1].word in _BEFORE_A_VERB:
        start -= 1
    end = start
    while end < len(tokens) and _is_auxiliary(tokens, end):
        end += 1
    subject, group, rest = tokens[:start], {token.word for token in tokens[start:end]}, tokens[end:]
    if not rest:
        return None
    negated = bool(group & grammar.NEGATORS) != bool(subject and subject[0].word == "no")
    word, copula = rest[0].word, bool(group & grammar.COPULAS)
    past = bool(group & {"was", "were", "did", "had"})
    if copula and not _is_participle(rest[0]):
        return Predicate(subject, "be", rest, negated, False, past)
    past = past or (relations.is_past(word) and (not copula or "been" in group))
    verb = relations.lemma(word) or word
    return Predicate(subject, verb, rest[1:], negated, copula and not word.endswith("ing"), past)


def _is_auxiliary(tokens: list[Token], at: int) -> bool:
    word = tokens[at].word
    if word in grammar.PERFECT:
        following = next((t.word for t in tokens[at + 1 :] if t.word not in _BEFORE_A_VERB), "")
        return following == "been" or relations.is_past(following)
    return word in _BEFORE_A_VERB or (word in _AUXILIARIES and tokens[at].kind == "word")


def _is_participle(token: Token) -> bool:
    word = token.word
    if token.kind != "word":
        return False
    stated = word in relations.STATES or word in ("optional", "unnecessary") or word in relations.UNCHANGED_PARTICIPLES
    return (
        stated
        or relations.is_past(word)
        or (word.endswith("ing") and word != "staging" and bool(relations.lemma(word)))
    )


def _verb_group(tokens: list[Token]) -> int | None:
    """Where the verb, or its first auxiliary, stands."""
    words = [token.word for token in tokens]
    opening = next((at for at, word in enumerate(words) if word not in _BEFORE_A_VERB and word != "do"), None)
    if opening is None:
        return None
    if _is_order(words, opening):
        return 0
    if words[0] in ("i", "we", "you", "they", "he", "she", "it"):
        return 1
    end = next((at for at, word in enumerate(words) if at and grammar.ROLES.get(word) == "when"), len(words))
    auxiliary = next((at for at in range(1, end) if words[at] not in _BEFORE_A_VERB and _is_auxiliary(tokens, at)), 0)
    if auxiliary:
        return auxiliary
    score, at = max(((_verb_score(tokens, at), -at) for at in range(1, end - 1)), default=(0, 0))
    if score >= 3:
        return -at
    return 0 if words[0] in relations.VERBS and len(words) > 2 and not tokens[1].word.isdecimal() else None


def _is_order(words: list[str], at: int) -> bool:
    word, following = words[at], words[at + 1] if at + 1 < len(words) else ""
    if {"always", "never", "not", "please"} & set(words[:at]):
        return True
    if word in relations.VERBS and (following in grammar.DETERMINERS or following == "me"):
        return True
    return word in relations.ORDERS and not {"is", "are"} & set(words[at + 1 : at + 3])


def _reads_as_object(token: Token, after: Token) -> bool:
    """As in "run tests first" and "retry failed jobs"."""
    describes = relations.is_past(token.word) and after.kind == "word" and after.word not in grammar.ROLES
    return describes or relations.lemma(token.word) in relations.OFTEN_NOUNS


def _verb_score(tokens: list[Token], at: int) -> int:
    """How much a word looks like the verb. Most English verbs are nouns too, so its neighbours decide."""
    token, after = tokens[at], tokens[at + 1]
    before = next((t for t in reversed(tokens[:at]) if t.word not in _BEFORE_A_VERB), None)
    word = token.word
    if not before or token.kind != "word" or not word.isalpha() or word.endswith(("ing", "ss")):
        return 0
    if any(w in grammar.DETERMINERS or w in grammar.ROLES for w in (before.word, word)) or word in _BEFORE_A_VERB:
        return 0
    if at == 1 and before.word in relations.VERBS and _reads_as_object(token, after):
        return 0
    known = bool(relations.lemma(word))
    plural = before.word.endswith("s") and not before.word.endswith(("ss", "us"))
    if word.endswith("s"):
        agrees = not plural or before.kind == "name" or (known and at == 1)
    else:
        agrees = plural or relations.is_past(word)
    introduces = after.word in grammar.DETERMINERS or after.word in grammar.ROLES or after.kind != "word"
    seldom_a_noun = relations.lemma(word) in relations.ORDERS or word in grammar.PERFECT
    return (2 + 2 * known + introduces + seldom_a_noun) if agrees else 0
