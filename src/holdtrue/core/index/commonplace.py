"""Words that any project's requests, commands and errors have."""

from holdtrue.core.index.terms import terms
from holdtrue.english.common import IN_ANY_PROJECT
from holdtrue.english.language import FOREIGN_STOP_WORDS

COMMONPLACE = frozenset(terms(IN_ANY_PROJECT))


def is_commonplace(term: str) -> bool:
    """In any language. Japanese writes its grammar in hiragana."""
    return term in COMMONPLACE or term in FOREIGN_STOP_WORDS or any("\u3040" < letter < "\u30a0" for letter in term)
