"""Words that any project's requests, commands and errors have."""

from holdtrue.index.terms import terms
from holdtrue.model.language import FOREIGN_STOP_WORDS

# A store of fifty memories can't tell that these are common: each may be in only one of them.
COMMONPLACE = frozenset(
    terms(
        """able add already always anything app back bad better big call change check class code come command create
        current data default delete different directory done each else error even every exception exit expected
        explain fail failure fatal feel file find first fix folder found function get give go good got happen help
        instead just keep know last let lib like line list little long look lot main make many maybe mean message
        method might module move much must name need never new next nice now number ok okay old one open output
        please problem project put py quick read really remove result return right run say script see set short show
        small something src start still stuff sure take tell test text thanks thing think time tmp try two type
        update use user value version want warning way well without work write wrong yes"""
    )
)


def is_commonplace(term: str) -> bool:
    """In any language. Japanese writes its grammar in hiragana."""
    return term in COMMONPLACE or term in FOREIGN_STOP_WORDS or any("\u3040" < letter < "\u30a0" for letter in term)
