"""The words of keys and sentences, reduced so that `MAX_RETRIES` meets "attempts"."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from holdtrue.english.quantities import SHARE, SIZE, TIME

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


# These name nothing, so no key is looked for under them.
FILLER = named(
    """a an the this that these those it its we our us i my you your they their them there here is are be been being
    has have had do does did will would should must can may of to in on at by for from with as into over under up out
    off per and or but so if then than when while which who what where how all any each both some only just also still
    now currently always about around exactly before after between within through via see set use run get go put make
    went take give hold stay come say define declare configure pin allow need want send serve start sit mean read accept
    happen leave raise lower increase reduce bump change decide agree choose chose right s t
    was were got down recently finally switch upgrade downgrade update move turn tune double halve extend shorten cut"""
)
# A key may have these where a sentence leaves them out: "3 retries" for MAX_RETRY_COUNT.
AMOUNTS = named("max size limit number length amount total n capacity threshold budget")
IMPLIED = AMOUNTS | named("default value enable enabled flag tag name initial")
# A value with a unit is about a key only if that key measures the same thing. The unit then implies these words.
MEASURED_IN = {
    TIME: named("timeout ttl interval delay duration time window grace deadline keepalive cooldown debounce idle"),
    SIZE: named("size limit max length memory storage buffer disk heap quota budget body"),
    SHARE: named("rate ratio fraction share threshold coverage utilization probability factor fail target"),
}
# Any project may call itself, or its main process, by these. They don't set one setting apart from another.
THIS_PROJECT = named(
    """app application service server web site api http https backend frontend client request call project repo tier
    deployment process container image production development global current main whole hard overall general standard
    outbound outgoing incoming network kubernetes k8s docker compose helm code config file key constant option
    variable environment public spec template metadata data tool export module const resource script self init job
    host pod"""
)
FRONT_ROLES = named("web api app frontend backend site")
OTHER_ROLES = named("worker cron scheduler database postgres mysql redis cache queue broker admin proxy metrics")
STAGES = named("production development staging test ci preview qa sandbox canary")
