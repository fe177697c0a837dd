"""The words that say what a remark is about, in a form that survives inflection and most typing errors."""

import re
from functools import lru_cache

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
    yeah yes yet youre cool great k nice perfect ta thx each every find found pass usual usually"""
_COMMON = frozenset(form for word in _COMMON_WORDS.split() for form in forms(word))
# A small word is a name where it is set as code or stands alone, as in "no any in this code".
_USED_AS_A_NAME = re.compile(r"\b(?:no|as|use|using|an?) (any|var|with|self)(?=[`.,!?]|$| (?:in|here|again|type|cast))")
_SPELT_AS_A_NAME = re.compile(r"`[^`]+`|(?:@|--)[\w-]+|\w+(?:[a-z][A-Z]|[._]\w|::|\()[\w.:]*|(?<=[a-z,] )[A-Z]\w+")
_SIGNS = re.compile(r"(?<!\S)`?(%[a-z]|[=!]==?|import \*|select \*)(?!\w)")  # which no index takes for words


def subject(text: str) -> frozenset[int]:
    terms = [term for token in tokens(text) for term in forms(token) if term not in _COMMON and not term.isdigit()]
    return checksums(map(_outline, terms)) | keywords(text)


@lru_cache(maxsize=20_000)
def _outline(term: str) -> str:
    """The start of a word, the same with a letter doubled or two inner ones swapped."""
    if not term.isalpha() or len(term) < _LETTERS_COMPARED:
        return term
    start = re.sub(r"(.)\1", r"\1", term)[:_LETTERS_COMPARED]
    return start[0] + "".join(sorted(start[1:]))


def names(text: str) -> frozenset[int]:
    """The subject of the words that are spelt as code, or as a tool's name."""
    return subject(" ".join(_SPELT_AS_A_NAME.findall(text)))


def keywords(text: str) -> frozenset[int]:
    """The small words and signs of a programming language that a text speaks of."""
    return checksums(found for names in (_USED_AS_A_NAME, _SIGNS) for found in names.findall(text.lower()))
