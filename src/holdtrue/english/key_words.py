"""The words of keys and sentences, reduced so that `MAX_RETRIES` meets "attempts"."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
TIMES_OUT = r"(?i)\btim(?:e|es|ed|ing)[ -]outs?\b|\bgives? up after\b"  # says "timeout"
_ACRONYM_PLURAL = re.compile(r"(?<=[A-Z]{2})s(?![a-z])")  # JWTs
# Words that keys and people use for one thing. The first of each line stands for the rest.
_SYNONYMS = """
    retry attempt try tries
    replica instance pod copy
    database db
    postgres postgresql pg
    connection conn
    request req
    message msg
    max maximum most cap capped ceiling
    min minimum least floor
    ttl lifetime expire expiry expiration age valid last live retention retain keep kept
    interval every frequency period
    delay wait backoff sleep pause
    production prod
    development dev local locally
    staging stage
    config configuration conf cfg setting
    directory dir folder
    character char
    length len long
    number num count
    concurrency concurrent parallel parallelism
    memory mem ram
    cpu core
    log logging
    port listen expose
    host localhost publish
    timezone tz
    authentication auth
    environment env
"""
FIGURE_WORDS = frozenset(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million dozen single twice
    second minute hour day week year""".split()  # noqa: SIM905
)
# These are values, or name a setting whose value is a plain word.
SETTING_WORDS = frozenset(
    """true false enabled disabled off mode level region zone timezone locale backend driver provider strategy policy
    format engine algorithm model currency encoding serializer default defaults set""".split()  # noqa: SIM905
)


@cache
def _stemmer() -> Any:
    import Stemmer

    return Stemmer.Stemmer("english")


@cache
def _groups() -> dict[str, list[str]]:
    lines = [_stemmer().stemWords(line.split()) for line in _SYNONYMS.strip().split("\n")]
    return {stem: line for line in lines for stem in line}


@lru_cache(maxsize=20_000)
def root(word: str) -> str:
    """The same for a word's inflections and its synonyms."""
    own = stem(word)
    return _groups().get(own, [own])[0]


def stem(word: str) -> str:
    return str(_stemmer().stemWord(word.lower()))


def parts(name: str) -> list[str]:
    """The words of an identifier or a phrase, as they are spelt."""
    return [part.lower() for part in _PART.findall(_ACRONYM_PLURAL.sub("", name))]


@lru_cache(maxsize=20_000)
def roots(name: str) -> tuple[str, ...]:
    return tuple(map(root, parts(name)))


def named(words: str) -> frozenset[str]:
    return frozenset(map(root, words.split()))


def spellings(wanted: Iterable[str]) -> list[str]:
    """What to search files for, to find any form of these roots."""
    stems = {stem for word in wanted for stem in _groups().get(word, [word])}
    return sorted(stem.removesuffix("i") if len(stem) > 3 else stem for stem in stems)
