"""Reading past typing errors in the few words on which it depends whether a remark is heard as a rule."""

import re
from collections.abc import Iterator

_DECISIVE = "again always never remember forward future prefer instead decided everywhere whenever convention"
_WORD = re.compile(r"(?<![\w./-])[A-Za-z]{4,}(?![\w/-]|\.\w)")


def _slips_of(word: str) -> Iterator[str]:
    """With an inner letter dropped, doubled or swapped with the next. A wrong letter may make another word."""
    for at in range(1, len(word) - 1):
        before, letter, after = word[:at], word[at], word[at + 1 :]
        yield from (before + after, before + letter * 2 + after, before + after[0] + letter + after[1:])


_MEANT = {slip: word for word in _DECISIVE.split() for slip in _slips_of(word)}


def mended(sentence: str) -> str:
    """For the word rules alone. What is proposed stays as it was typed."""
    return _WORD.sub(lambda word: _MEANT.get(word[0].lower(), word[0]), sentence)
