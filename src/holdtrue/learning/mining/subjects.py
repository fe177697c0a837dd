"""The words that say what a remark is about, in a form that survives inflection and a slip late in a word."""

import re

from holdtrue.index.terms import forms, tokens
from holdtrue.learning.mining.findings import checksums

_LETTERS_COMPARED = 5
# Words that any exchange with an agent is full of, so that sharing one shows nothing.
_COMMON_WORDS = """actually add ago already always another anyway anything around ask back bad before better bit broke
    call cant case change check code come delete didnt different doesnt done dont drop else even ever everything
    everywhere fail file fine first fix forget get give go good hmm im instead isnt ive keep know last leave let like
    line look make mean miss move much must need never new next nope nothing ok okay one ones please pls plz put quit
    rather really remember remove repo project revert right run say second see sorry start still stop stuff sure take
    tell thanks thats theres thing think time today try ugh undo use wait want way week whole wont work write wrong
    yeah yes yet youre"""
_COMMON = frozenset(form for word in _COMMON_WORDS.split() for form in forms(word))
# A small word is a name where it is set as code or stands alone, as in "no any in this code".
_USED_AS_A_NAME = re.compile(r"\b(?:no|as|use|using|an?) (any|var|with|self)(?=[`.,!?]|$| (?:in|here|again|type|cast))")


def subject(text: str) -> frozenset[int]:
    terms = [term for token in tokens(text) for term in forms(token) if term not in _COMMON and not term.isdigit()]
    shortened = (term[:_LETTERS_COMPARED] if term.isalpha() else term for term in terms)
    return checksums(shortened) | keywords(text)


def keywords(text: str) -> frozenset[int]:
    """The small words of a programming language that a text speaks of."""
    return checksums(_USED_AS_A_NAME.findall(text.lower()))
