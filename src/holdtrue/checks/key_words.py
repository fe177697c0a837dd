"""The words of a tree's keys. Plain prose that has none of them states no value of the tree, whatever its figures.

Telling so takes neither git nor the readers of text. `key_survey` collects the words.
"""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from holdtrue.checks import first_look
from holdtrue.checks.cached_answers import Memo
from holdtrue.checks.subject import Subject

QUESTION = "key words"
_PORT = r"(?:on +|to +|:)\d{4,5}\b(?!\.\d)"  # "on 8080"


class KeyWords(NamedTuple):
    """Roots, by what their keys hold. The beginnings of each are there in capitals, as prose may split `loglevel`."""

    of_figures: frozenset[str]
    of_words: frozenset[str]

    def rule_out(self, subject: Subject) -> bool:
        text = f"{subject.text}\n{subject.title}"
        return subject.is_plain and not (
            (self.of_figures and first_look.may_give_a_figure(text) and _has_any(text, self.of_figures))
            or (self.of_words and first_look.may_give_a_word(text) and _has_any(text, self.of_words))
        )


def known(memo: Memo) -> KeyWords | None:
    """None until they have been collected at this commit."""
    answer = memo.known(QUESTION)
    return answer and parse(*answer)


@lru_cache(maxsize=4)
def parse(of_figures: str, of_words: str) -> KeyWords:
    return KeyWords(frozenset(of_figures.split()), frozenset(of_words.split()))


def _has_any(text: str, roots: frozenset[str]) -> bool:
    from holdtrue.english import key_words as words

    spelt = first_look.words_of(text)
    if not roots.isdisjoint(map(words.root, spelt)) or ("port" in roots and re.search(_PORT, text)):
        return True
    if "timeout" in roots and not spelt.isdisjoint(("out", "outs", "after")) and re.search(words.TIMES_OUT, text):
        return True
    if roots.isdisjoint(map(str.upper, spelt)):
        return False
    return any(a.upper() in roots and words.root(a + b) in roots for a, b in pairwise(words.parts(text)))
