"""A first look at a text, cheap enough for every hit. It may say yes in vain, but never no to code."""

import re
from functools import lru_cache

from holdtrue.checks.kinds import FIGURE_WORDS, KINDS, SETTING_WORDS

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
_DIGIT = re.compile("[0-9]")
_PUNCTUATION = bytes.maketrans(b""".,;:!?()[]"'*-""", b" " * 14)
_KIND_OF = {word: listing for listing in KINDS.values() for word in listing.words.split()}


@lru_cache(maxsize=64)
def words_of(text: str) -> frozenset[str]:
    return frozenset(text.lower().encode(errors="replace").translate(_PUNCTUATION).decode().split())


def may_name_code(text: str) -> bool:
    """Whether it may name anything but a value in plain words."""
    if _SHAPES.search(text):
        return True
    cued = (_KIND_OF[word] for word in words_of(text).intersection(_KIND_OF))
    return any(re.search(listing.in_prose or listing.cue, text) for listing in cued)


def may_state_a_value(text: str) -> bool:
    return may_give_a_figure(text) or may_give_a_word(text)


def may_give_a_figure(text: str) -> bool:
    return not FIGURE_WORDS.isdisjoint(words_of(text)) or bool(_DIGIT.search(text))


def may_give_a_word(text: str) -> bool:
    """As "the log level is info" does."""
    return not SETTING_WORDS.isdisjoint(words_of(text))


def may_name_a_file(text: str) -> bool:
    """A source file has an ending or a folder."""
    return bool(re.search(r"\w\.[a-z]|\w/[\w*]|\w/(?!\S)|(?:write|read|path):", text))
