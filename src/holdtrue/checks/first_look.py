"""A first look at a text, cheap enough for every hit. It may say yes in vain, but never no to code."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from holdtrue.checks.kinds import KINDS
from holdtrue.core.store.baselines import Baseline
from holdtrue.english import key_words as words

KEY_WORDS = "key words"  # the question under which they are cached
# What prose lacks. Each shape is found by its rarest character, and then told by what lies around that.
_SHAPES = re.compile(
    r"""[`/\\_$(.=@~A-Z0-9-] (?:
        (?<=[`/\\_$]) | (?<=~)~~                     # a span, a path, snake_case, $NAME, a fence
      | (?<=[\w\]]\() | (?<=\w[=@])                  # a call, a link, a=b, a@1
      | (?<=\.)[^\W\d] | (?<=[a-z][A-Z])             # a.b, .name, camelCase
      | (?<=[A-Za-z]\d) | (?<=[A-Za-z][.:-]\d) | (?<=[a-z]:\ \d)  # net6, eu-west-1, replicas: 3
      | (?<=[a-z]-)[a-z]+-[a-z]+\ is\b               # auto-offset-reset is
    )""",
    re.VERBOSE,
)
_PUNCTUATION = bytes.maketrans(b""".,;:!?()[]"'*-""", b" " * 14)
_KIND_OF = {word: kind for kind in KINDS.values() for word in kind.words.split()}
_PORT = r"(?:on +|to +|:)\d{4,5}\b(?!\.\d)"  # "on 8080"


class Subject(NamedTuple):
    """A text to be checked, with the other fields of its record that can name code."""

    text: str
    anchors: Sequence[str] = ()
    keys: Sequence[str] = ()  # what this repository answers to in an anchor
    anchors_only: bool = False  # and evidence
    folder: str = ""  # where a document lies in the repository
    title: str = ""
    when: str = ""  # cues, one to a line
    enforce: str = ""  # rules, one to a line
    is_plain: bool = False  # nothing in it can be checked but a value in plain words
    is_long_note: bool = False  # a record with many sentences, in which most figures are incidental
    evidence: Sequence[str] = ()
    baseline: Baseline | None = None  # a whole document has none

    @property
    def question(self) -> str:
        labels = (f"{self.anchors_only} {self.is_long_note}", self.folder, self.title, self.when, self.enforce)
        basis = (*self.keys, *self.anchors, *self.evidence, str(self.baseline and vars(self.baseline)))
        return "\0".join(("text", *labels, *basis, self.text))


class KeyWords(NamedTuple):
    """The roots of a tree's keys, by what the keys hold. Plain prose that has none of them states no value of the tree.

    The beginnings of each are there in capitals, as prose may split `loglevel`. repository_settings.py collects them.
    """

    of_figures: frozenset[str]
    of_words: frozenset[str]

    def rule_out(self, subject: Subject) -> bool:
        text = f"{subject.text}\n{subject.title}"
        return subject.is_plain and not (
            (self.of_figures and _may_give_a_figure(text) and _has_any(text, self.of_figures))
            or (self.of_words and _may_give_a_word(text) and _has_any(text, self.of_words))
        )


@lru_cache(maxsize=4)
def key_words(of_figures: str, of_words: str) -> KeyWords:
    return KeyWords(frozenset(of_figures.split()), frozenset(of_words.split()))


def may_name_code(text: str) -> bool:
    """Whether it may name anything but a value in plain words."""
    if _SHAPES.search(text):
        return True
    cued = (_KIND_OF[word] for word in _words_of(text).intersection(_KIND_OF))
    return any(re.search(kind.in_prose or kind.cue, text) for kind in cued)


def may_name_a_file(text: str) -> bool:
    """A source file has an ending or a folder."""
    return bool(re.search(r"\w\.[a-z]|\w/[\w*]|\w/(?!\S)|(?:write|read|path):", text))


def may_state_a_value(text: str) -> bool:
    return _may_give_a_figure(text) or _may_give_a_word(text)


def _may_give_a_figure(text: str) -> bool:
    return not words.FIGURE_WORDS.isdisjoint(_words_of(text)) or bool(re.search("[0-9]", text))


def _may_give_a_word(text: str) -> bool:
    """As "the log level is info" does."""
    return not words.SETTING_WORDS.isdisjoint(_words_of(text))


@lru_cache(maxsize=64)
def _words_of(text: str) -> frozenset[str]:
    return frozenset(text.lower().encode(errors="replace").translate(_PUNCTUATION).decode().split())


def _has_any(text: str, roots: frozenset[str]) -> bool:
    spelt = _words_of(text)
    if not roots.isdisjoint(map(words.root, spelt)) or ("port" in roots and re.search(_PORT, text)):
        return True
    if "timeout" in roots and not spelt.isdisjoint(("out", "outs", "after")) and re.search(words.TIMES_OUT, text):
        return True
    if roots.isdisjoint(map(str.upper, spelt)):
        return False
    return any(a.upper() in roots and words.root(a + b) in roots for a, b in pairwise(words.parts(text)))
