"""The terms that a question uses whatever it is about."""

from holdtrue.core.index.terms import terms
from holdtrue.english import common

EVERYDAY = frozenset(terms(common.IN_QUESTIONS))
TYPE_WORDS = {term: type for type, words in common.FOR_TYPES.items() for term in terms(words)}
