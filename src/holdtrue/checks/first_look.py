"""A first look at a text, cheap enough for every hit. It may say yes in vain, but never no to code."""

import re

from holdtrue.checks.kinds import KINDS

# Punctuation or case that prose lacks: a span, a path, a link, snake_case, a call, $NAME, a.b, .name, camelCase.
# A digit may be a value.
_SHAPES = re.compile(r"[`/\\_$]|[\w\]]\(|\.\w|[a-z][A-Z]|\w[=@]|\d")
_WORDS = frozenset(word for listing in KINDS.values() for word in listing.words.split())
_PUNCTUATION = str.maketrans(dict.fromkeys(".,;:!?()[]\"'*-", " "))


def may_name_code(text: str) -> bool:
    return not _WORDS.isdisjoint(text.lower().translate(_PUNCTUATION).split()) or bool(_SHAPES.search(text))


def may_name_a_file(text: str) -> bool:
    """A source file has an ending or a folder."""
    return bool(re.search(r"\w\.[a-z]|\w/[\w*]|\w/(?!\S)|(?:write|read|path):", text))
