"""A first look at a text, cheap enough for every hit. It may say yes in vain, but never no to code."""

import re

# Punctuation or case that prose lacks: a span, a path, a link, snake_case, a call, $NAME, a.b, .name, camelCase.
# A digit may be a value.
_SHAPES = re.compile(r"[`/\\_$]|[\w\]]\(|\.\w|[a-z][A-Z]|\w[=@]|\d")
# Words that state a value, or name a setting whose value is a plain word.
VALUE_WORDS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million dozen
    single twice second minute hour day week year true false enabled disabled off mode level region zone timezone
    locale backend driver provider strategy policy format engine algorithm model currency encoding serializer
    default defaults set""".split()  # noqa: SIM905
# Every plain word that some kind of reference can start from.
_WORDS = frozenset(
    """make just npm pnpm yarn bun poetry uv pdm pipenv pip cargo python python3 node nodejs go golang rust java jdk
    ruby makefile dockerfile justfile gemfile procfile jenkinsfile use uses using depend depends rely relies
    dependency library package crate function method class struct interface trait enum script target recipe
    chose variable var env export constant helper decorator component hook""".split()  # noqa: SIM905
).union(VALUE_WORDS)
_PUNCTUATION = str.maketrans(dict.fromkeys(".,;:!?()[]\"'*-", " "))


def may_name_code(text: str) -> bool:
    return not _WORDS.isdisjoint(text.lower().translate(_PUNCTUATION).split()) or bool(_SHAPES.search(text))


def may_name_a_file(text: str) -> bool:
    """A source file has an ending or a folder."""
    return bool(re.search(r"\w\.[a-z]|\w/[\w*]|\w/(?!\S)|(?:write|read|path):", text))
