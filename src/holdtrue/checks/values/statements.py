"""The values that a sentence states, each with the words that say what it is the value of."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.paths import is_path, paths_in
from holdtrue.english import key_words as words
from holdtrue.english import quantities, value_words
from holdtrue.english.assertions import names_a_feature
from holdtrue.english.value_words import FILLER, SETTING_NOUNS, STAGES
from holdtrue.model.limits import TITLE_CHARS

_MOST = 12  # values of one sentence; more is a table of data
_MANY_FIGURES, _MANY_WORDS = 4, 18  # in a paragraph and in a sentence, from which a figure may be incidental
_REACH = 160  # characters on either side of a value

_TOKEN = r"[A-Za-z\d](?:[\w.+/-]{0,60}[A-Za-z\d])?"
_VALUE = re.compile(
    r"(?:(?<=localhost:)|(?<=\d\.\d\.\d:))(?P<port>\d{2,5})\b"
    # A number or a version, but not a date, a time of day, a ticket or a piece of a name.
    r"|(?<![\w.#/+-])(?<!\d[:,])(?!(?<=\$)\d\b(?!\.\d))(?:(?P<version>v?\d+(?:\.\d+){2}(?:-[a-z][\w.]*\w)?|v\d+(?:\.\d+)?|\d+(?:\.\d+)?(?:\.x"
    rf"|-(?:alpine|slim|bookworm|bullseye|jammy|management)[\w.-]*(?<!\.)))|{quantities.QUANTITY})(?![\w/]|[.:,-]\d)"
    # A word: one that is given to a key, quoted, or has digits in it, as eu-west-1 has.
    rf"|(?:\w ?= ?|\w: |\w`? (?:is|are|to|as|in|on|at|the|uses?) (?=[`\"'])|\b(?:set|defaults?) to "
    rf"|\bat (?=[a-z]+ level\b)|\b(?:{SETTING_NOUNS}) (?:from \S+ )?to (?=\S+\s*$)"
    rf"|(?:\b(?:{SETTING_NOUNS})|\w`|[A-Z\d]{{2}}|(?:_|-[a-z]{{2,20}}-)[a-z]{{2,20}}) is (?!set |the |an? ))"
    rf"[`\"']{{0,3}}(?P<given>(?=[A-Za-z])(?!v\d)(?!(?i:{quantities.IN_WORDS})\b){_TOKEN})(?![\w(]|[=:]\S|`?: )"
    r"|\b(?:is|are|stays?|turned|switched) "
    r"(?P<switch>true|false|enabled|disabled|(?:on|off)(?=\W*$|,| (?:in|by|for)\b))\b"
    r"|(?<![\w./-])(?P<coded>[a-z][a-z.-]{0,30}\d(?:[\w.-]{0,30}\w)?|ES20\d\d)(?![\w/(]|`? ?[=:])"
)
# Words that lead from a name to its value.
_LINK = (
    r"""(?:[\s`"'*(:=@^~>|$€£]|\b(?:is|are|at|of|to|on|as|set|pinned|stays?|defaults?|by|currently|now|still|equals"""
    r"|version|(?:from )?v?\d[\w.]*(?: \w+)?(?= to )|(?<!-)(?:up|down)|(?:in|from) `?[\w/-]*\.[\w.]+)\b)*"
)
_NAME_BEFORE = re.compile(rf"(?:([A-Za-z][\w.]*) )??(`?)((?:@[\w-]+/)?[A-Za-z_][\w./-]*?)(?<![./])\b({_LINK})$")
_NAME_AFTER = re.compile(r" of `?((?:@[\w-]+/)?[A-Za-z][\w.-]*\w)")
_LOOKS_LIKE_A_KEY = re.compile(r"[A-Za-z\d]_[A-Za-z\d]|^[a-z]{2,}[A-Z]")

# The number of a list item or a heading.
_NUMBERING = re.compile(r"[\s#>*_]*(?:\d{1,3}[.)]|(?<=# )\d+(?:\.\d+)+)(?!\S)")
# A command or a call shows a way to use something, and not its setting.
_COMMAND = re.compile(r"`(?:(?:[^`]* )?--?[a-z][^`]*|\w+=\S+ [^`]+)`|\w\([^()]*[=:][^()]*")


class StatedValue(NamedTuple):
    """Its lists of words are of roots, but for `stems`."""

    value: str  # as it is written
    is_word: bool  # neither a number nor a version
    is_firm: bool  # said of how things are, and not advised or supposed
    is_outcome: bool  # what a change left, as in "we raised it to 500"
    is_in_passing: bool  # one of many figures, or among many words
    key: str  # the name that it is given to, if that is written as code
    linked: str  # the word that leads straight to it, as "timeout" in "the timeout is 30s"
    packages: list[str]  # what it may be the version of
    near: list[str]  # the words of its own part of the sentence
    stems: list[str]  # those words, with no synonym standing for another
    counted: list[str]  # "web replicas" in "three web replicas"
    owners: list[str]  # whose value it is: "Storybook" in "Storybook runs on port 6006"
    proper: list[str]  # those owners that are names
    around: list[str]  # the words of its paragraph and heading
    files: list[str]  # that its sentence names
    files_around: list[str]  # that the rest of its paragraph names


def find(claim: CodeClaim) -> Iterator[tuple[int, StatedValue]]:
    """Each statement, and where its value starts."""
    text = claim.text.replace("\n", " ")
    numbering = _NUMBERING.match(text)
    first = numbering.end() if numbering else 0
    if claim.is_outcome and " to " in text:
        first = text.index(" to ") + len(" to")
    matches = _VALUE.finditer(text) if claim.paragraph else ()
    found = [match for match in matches if _span(match)[0] >= first and _is_a_value(match)]
    spans = [_span(match) for match in found]
    for at, (start, end) in enumerate(spans if len(spans) <= _MOST else ()):
        is_another = value_words.NOT_THE_VALUE.search(text, max(start - 12, first), start)
        if is_another or value_words.OPEN_ENDED.match(text, end):
            continue
        left = _left_edge(text, spans[at - 1][1] if at else 0, start)
        right = _right_edge(text, end, spans[at + 1][0] if at + 1 < len(spans) else len(text))
        yield start, _statement(claim._replace(text=text, topic=claim.topic[:TITLE_CHARS]), found[at], left, right)


def _span(match: re.Match[str]) -> tuple[int, int]:
    return match.span(next((group for group in ("given", "switch") if match[group]), 0))


def _is_a_value(match: re.Match[str]) -> bool:
    word = match["given"] or match["coded"]
    if match["given"] and match.string[match.start("given") - 2 :].startswith(": "):
        ends_there = re.match(r"[`,.;)]|\s*$| (?:in|for|and)\b", match.string[match.end() :])
        return bool(ends_there) and not is_path(word.rpartition("/")[2])
    if match["given"] and match[0].endswith(f" is {word}") and _reads_on(word, match.string[match.end() :][:40]):
        return False
    return not word or not (is_path(word.rpartition("/")[2]) or _LOOKS_LIKE_A_KEY.search(word))


def _reads_on(word: str, after: str) -> bool:
    """Whether a word after "is" only starts a phrase, as in "the API is rate limited" or "the pool is capped at"."""
    following = re.match(r" ([a-z]+)", after)
    if not word.isalpha() or not following or value_words.CLAUSE_END.match(following[1]):
        return False
    return words.root(following[1]) not in FILLER or (word.endswith("ed") and not word.endswith("abled"))


def _left_edge(text: str, previous: int, start: int) -> int:
    reach = max(previous, start - _REACH)
    stops = list(value_words.CLAUSE_END.finditer(text, reach, start))
    stops += value_words.BETWEEN_VALUES.finditer(text, reach, start) if previous else ()
    return max((stop.end() for stop in stops), default=reach)


def _right_edge(text: str, end: int, following: int) -> int:
    reach = min(following, end + _REACH)
    stop = value_words.CLAUSE_END.search(text, end, reach)
    between = value_words.BETWEEN_VALUES.search(text, end, reach) if following < len(text) else None
    return min((match.start() for match in (stop, between) if match), default=reach)


def _statement(claim: CodeClaim, match: re.Match[str], left: int, right: int) -> StatedValue:
    text, (start, end) = claim.text, _span(match)
    is_word = bool(match["given"] or match["switch"] or match["coded"])
    before, after = _plain(text[left:start]), _plain(text[end:right])
    name = _NAME_BEFORE.search(text, max(start - 100, 0), start)
    key = _key(name) if name else ""
    is_bare_number = bool(match["number"] and not match["unit"])
    counted = _noun_phrase(after) if is_bare_number and not key else []
    near = _content(f"{before} {after}")
    may_be_a_port = is_bare_number and re.fullmatch(r"\d{4,5}", match[0])
    if match["port"] or (may_be_a_port and re.search(r"(?:\bon|\s:|\b(?:mapped|bound|forwarded) to)[ `]*$", before)):
        near.append(words.root("port"))
    if counted and re.match(r"(?: \w+){1,2} per (?!second|minute|hour|day)", after):  # "50 items per page"
        near.append(words.root("size"))
    if set(_content(before)) <= words.named("default value"):  # "Default: 30" or "It is 30" is about its heading
        near += _content(claim.topic)
        key = key or next(iter(re.findall(r"`([A-Za-z_][\w.]*)`", claim.topic)), "")
    in_a_command = any(span.start() < start < span.end() for span in _COMMAND.finditer(text))
    named = _files(text)
    words_around, files_around = _surroundings(claim.topic, claim.paragraph[:2_000])
    return StatedValue(
        value=text[start:end],
        is_word=is_word,
        is_firm=not in_a_command and (claim.is_outcome or _says_how_things_are(text, start)),
        is_outcome=claim.is_outcome,
        is_in_passing=_is_in_passing(claim),
        key=key,
        linked=words.roots(name[3])[-1] if name and words.roots(name[3]) else "",
        packages=[] if is_word or match["unit"] else _packages(text, name, start, end),
        near=list(dict.fromkeys(near)),
        stems=list(dict.fromkeys(map(words.stem, words.parts(f"{before} {after}")))),
        counted=_content(" ".join(counted)),
        owners=_content(" ".join((*_subject(before), *counted[:-1]))),
        proper=_proper(f"{before}0{after}"),
        around=list(words_around),
        files=named,
        files_around=[path for path in files_around if path not in named],
    )


def _says_how_things_are(text: str, start: int) -> bool:
    return not (value_words.ADVICE.search(text[max(start - _REACH, 0) : start]) or value_words.OCCASION.search(text))


def _is_in_passing(claim: CodeClaim) -> bool:
    figures = re.findall(r"(?<!\S)\d", claim.paragraph[:2_000])
    return claim.is_in_a_long_note or len(figures) >= _MANY_FIGURES or len(claim.text.split()) >= _MANY_WORDS


@lru_cache(maxsize=1)  # a paragraph's statements are read one after another
def _surroundings(topic: str, paragraph: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words and the files of a paragraph and its heading."""
    return tuple(dict.fromkeys(_content(_plain(f"{topic} {paragraph}")))), tuple(_files(f"{topic}\n{paragraph}"))


def _plain(prose: str) -> str:
    """Without its paths, and with phrases that a key spells as one word."""
    prose = re.sub(r"\S*\w[./]\w\S*", lambda word: "" if is_path(word[0].strip("`\"'(),.:;")) else word[0], prose)
    prose = re.sub(words.TIMES_OUT, "timeout", prose)
    prose = re.sub(r"\b[A-Z][a-z]+[A-Z]{2,3}\b", lambda name: name[0].capitalize(), prose)  # MySQL
    return re.sub(r"(?i)\bup to\b", "max", prose)


def _content(prose: str) -> list[str]:
    """Its telling words, and each pair of them run together, since a key may be `loglevel` or `keepalive`."""
    spelt = words.parts(prose)
    telling = [root for root in map(words.root, spelt) if root not in FILLER and len(root) > 1]
    pairs = (a + b for a, b in pairwise(spelt) if {words.root(a), words.root(b)} <= {*telling})
    return telling + [f"+{words.root(pair)}" for pair in pairs]


def _key(name: re.Match[str]) -> str:
    _, quote, word, link = name.groups()
    is_assigned = link.strip(" `\"'") in ("=", ":") and (quote or "=" in link or word.islower())
    is_code = is_assigned or _LOOKS_LIKE_A_KEY.search(word) or (quote and link.startswith("`"))
    return word if is_code and not is_path(word) and word.lower() not in ("default", "localhost") else ""


def _packages(text: str, name: re.Match[str] | None, start: int, end: int) -> list[str]:
    if after := _NAME_AFTER.match(text, end):
        return [after[1]]
    if not name or not re.match(r"v?\d", text[start:]) or names_a_feature(text, name.start(3), end):
        return []
    before, last = name[1], name[3]
    if before and last.lower() in ("image", "dependency", "package", "library", "sdk", "gem", "crate"):
        return [before]
    return [last, f"{before} {last}"] if before else [last]  # "React Router 6"


def _noun_phrase(after: str) -> list[str]:
    """The words after a number, up to the plural that it counts."""
    phrase = []
    for word in match[0].split() if (match := re.match(r"(?:[ -]`?[A-Za-z][\w-]*`?){1,3}", after)) else ():
        if words.root(word) in FILLER:
            break
        phrase.append(word)
        if _is_plural(word):
            break
    return phrase


def _subject(before: str) -> list[str]:
    """The singular nouns of the clause. Plurals ("uploads time out") say what a setting is for, not whose it is."""
    clause = re.split(r"[,:] |\b(?i:we|it|i) +(?:\w+ly |always |only |still )?\w+", before.rstrip(": `"))[-1]
    spelt = re.findall(r"[A-Za-z][A-Za-z\d_]*", clause)
    nouns = (word for previous, word in pairwise(["", *spelt]) if not _is_plural(previous) or word[0].isupper())
    return [word for word in nouns if not _is_plural(word) and not word.endswith(("ed", "ing", "ly"))]


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.lower().endswith(("ss", "is", "us", "postgres", "as", "its", "aws"))


def _proper(part: str) -> list[str]:
    """Capitalised words that don't merely open the sentence, possessives, whoever acts on "us", and stages."""
    names = re.findall(r"(?<=[a-z,] )[A-Z][a-z]\w+|(?:\w+ )?\w+(?=['’]s )|[A-Z]\w+(?= \w+s (?:us|our)\b)", part)
    stages = [root for root in words.roots(part) if root in STAGES]
    return [root for root in (*words.roots(" ".join(names)), *stages) if root not in FILLER]


def _files(text: str) -> list[str]:
    return list(dict.fromkeys(reference.name for reference in paths_in(CodeClaim(text, 0))))[:6]
