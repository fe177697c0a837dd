"""A first look at a text's words. It is ten times quicker than reading its claims, and often enough."""

from functools import lru_cache

from holdtrue.index.terms import terms
from holdtrue.model.sentences import sentences
from holdtrue.writing.gates.claims.grammar import SYNONYMS
from holdtrue.writing.gates.claims.reading import CHARACTERS_READ, read
from holdtrue.writing.gates.claims.tokens import kinds_of, tokenize

_SEARCHED_CHARACTERS = 1_000
_SEARCHED_CLAIMS = 3
_SHORT = 5  # words; a longer sentence must share two with another to be about the same thing


def search_terms(text: str) -> list[str]:
    return [*terms(text[:_SEARCHED_CHARACTERS]), *_terms_of_rivals(text)]


def may_clash(new: str, old: str) -> bool:
    """Whether the word rules could find a repeat or a conflict. A sentence that both texts have is no conflict."""
    ours, theirs = _sentences(new), _sentences(old)
    only_ours = [_terms(sentence).union(_terms_of_rivals(new)) for sentence in ours - theirs]
    only_theirs = [_terms(sentence) for sentence in theirs - ours]
    if not (only_ours and only_theirs):
        return True
    return any(len(a & b) >= (1 if min(len(a), len(b)) <= _SHORT else 2) for a in only_ours for b in only_theirs)


@lru_cache(maxsize=64)
def _sentences(text: str) -> frozenset[str]:
    return frozenset(sentences(text[:CHARACTERS_READ]))


@lru_cache(maxsize=256)
def _terms(sentence: str) -> frozenset[str]:
    return frozenset(terms(sentence))


@lru_cache(maxsize=64)
def _terms_of_rivals(text: str) -> tuple[str, ...]:
    """What a duplicate or a rival may have and this text lacks: usual spellings, and competing tools."""
    tokens = tokenize(text[:_SEARCHED_CHARACTERS])
    words = [SYNONYMS[token.word] for token in tokens if token.word in SYNONYMS]
    if any(map(kinds_of, tokens)):
        bare = [term for claim in read(text).claims[:_SEARCHED_CLAIMS] if not claim.subject for term in claim.terms]
        words += [kind.members for term in bare for kind in kinds_of(term) if kind.exclusive]
    return tuple(terms(" ".join(words)))
