"""A text as the word rules read it: each sentence's words, with whether it denies them and which values it retires."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

import Stemmer

from holdtrue.english import claim_words as vocabulary
from holdtrue.model.result import Frozen
from holdtrue.model.sentences import spans
from holdtrue.model.text import one_line

_TOKEN = re.compile(
    r"`[^`]{1,80}`|\[\[[^\]]{1,300}]]|[$€£~./-]{0,2}\w+(?:(?:[-./:@]+|,(?=\d{3}))\w+)*(?:\+\+|[#%/])?|[^\w\s\"'*.!“”`]"
)
_NUMBER = re.compile(r"[$€£v]?(-?\d[\d,]{0,20}(?:\.\d{1,9}){0,3})(?:st|nd|rd|th)?-?([a-z%]*)")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CALENDAR = {
    word: kind
    for kind, listed in (("day", vocabulary.DAYS), ("month", vocabulary.MONTHS), ("day part", vocabulary.DAY_PARTS))
    for word in listed.split()
}
_NUMBERS = {**{word: number for number, word in enumerate(vocabulary.NUMBER_WORDS)}, **vocabulary.LARGER_NUMBERS}
_PHRASES = {"pull-request", *(member for kind in vocabulary.KINDS for member in kind.members.split() if "-" in member)}
_EACH = ("every", "each", "a", "an")
_OPENERS = {*_EACH, *(phrase[:at] for phrase in _PHRASES for at, mark in enumerate(phrase) if mark == "-")}
_stemmer = Stemmer.Stemmer("english")

# The gates read the opening of a long text, so that a write's cost has a bound.
CHARACTERS_READ = 4_000
_PARTS_READ, _LONGEST = 30, 300
_PLAINER = tuple((re.compile(pattern, re.I), plain) for pattern, plain in vocabulary.PLAINER)
_ANY_TO_MAKE_PLAINER = re.compile("|".join(pattern for pattern, _ in vocabulary.PLAINER), re.I)
_CONJUNCTION = re.compile(r",? (?:and|but) ")
_NO_CLAIM = re.compile(r"`[^`]*`|\[\[[^\]]*]]|([<>{}\[\]→]|\?$)")  # markup or a question, outside code and links


class Token(NamedTuple):
    word: str  # in lower case
    key: str  # equal for all spellings and inflections
    kind: str = "word"  # or name, number, label, one of vocabulary.TIMES or one of vocabulary.MEASURES
    role: str = ""  # subject, object, or the role that a preposition gives it


@lru_cache(maxsize=20_000)
def key(word: str) -> str:
    word = vocabulary.SYNONYMS.get(word, word)
    if word in ("production", "staging", "development"):  # their stems are other words
        return word
    return str(_stemmer.stemWord(word)) if word.isalpha() else word


def keys_of(listed: str) -> frozenset[str]:
    return frozenset(map(key, listed.split()))


LIGHT, CHANGES, SOLE, MANY = map(keys_of, (vocabulary.LIGHT, vocabulary.CHANGES, vocabulary.SOLE, vocabulary.MANY))
_VERBS = LIGHT | CHANGES | SOLE | MANY | keys_of(vocabulary.OTHER_VERBS)
_KINDS = {member: (kind,) for kind in vocabulary.KINDS for member in keys_of(kind.members)}


def kinds_of(token: Token) -> tuple[vocabulary.ValueKind, ...]:
    return _KINDS.get(token.key, ())


def tokenize(clause: str) -> list[Token]:
    tokens: list[Token] = []
    for written in _TOKEN.findall(clause):
        token = _token(written, first=not tokens)
        while tokens and (joined := _join(tokens[-1], token)):
            token = joined
            tokens.pop()
        tokens.append(token)
    return tokens


@lru_cache(maxsize=20_000)
def _token(written: str, first: bool) -> Token:
    word = written.strip("`").casefold()
    if word.startswith("[["):  # one link or flag never rules out another
        return Token(word, word, "label")
    if word.startswith("-") and word.lstrip("-")[:1].isalpha():
        return Token(word, written.strip("`"), "label")  # -d is not -D
    if (day := word.removesuffix("s")) in _CALENDAR and (day not in ("may", "march") or written.istitle()):
        return Token(word, day, _CALENDAR[day])
    if word in vocabulary.FREQUENCIES:
        return _measure(word, 1, vocabulary.FREQUENCIES[word])._replace(kind="frequency")
    if word in ("once", "twice"):
        return _measure(word, 1 + (word == "twice"), "time")
    if word in _NUMBERS:
        return Token(word, str(_NUMBERS[word]), "number")
    if not word.isalpha() and (numeric := _numeric(word)):
        return numeric
    capitals = written[1:] != written[1:].lower() or (written[0].isupper() and not first and word != "i")
    code = written[0] == "`" or (len(word) > 1 and not word.replace("-", "").isalpha())
    return Token(word, key(word), "name" if capitals or code else "word")


def _numeric(word: str) -> Token | None:
    if _DATE.fullmatch(word):
        return Token(word, word, "date")
    if (clock := _CLOCK.fullmatch(word)) and (clock[2] or clock[3]):
        hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
        return Token(word, f"{hour}:{clock[2] or '00'}", "time")
    if not (number := _NUMBER.fullmatch(word)):
        return None
    digits, unit = number[1].replace(",", ""), number[2]
    if unit in ("", "k", "x"):
        return Token(word, digits + unit, "number")
    return _measure(word, float(digits), unit) if _unit(unit) and digits.count(".") < 2 else None


def _unit(word: str) -> tuple[str, float] | None:
    return vocabulary.UNITS.get(word) or vocabulary.UNITS.get(word.removesuffix("s"))


def _measure(word: str, amount: float, unit: str) -> Token:
    dimension, size = _unit(unit) or ("count", 1)
    return Token(word, f"{amount * size:.12g} {dimension}", dimension)


def _join(left: Token, right: Token) -> Token | None:
    """Two tokens that are one value: "30 seconds", "every hour", "2 pm", "GitHub Actions"."""
    if left.word not in _OPENERS and left.kind not in ("number", "time"):
        return None
    both = f"{left.word} {right.word}"
    if left.kind == "number":
        if right.word in ("am", "pm"):
            return _numeric(left.key + right.word)
        if _unit(right.word) and left.key.replace(".", "", 1).isdecimal():
            return _measure(both, float(left.key), right.word)
    elif left.kind == "time" and right.word in ("am", "pm"):
        return _numeric(left.key + right.word)
    elif left.word in _EACH:
        period = _measure(both, 1, right.word) if _unit(right.word) else right
        if period.kind == "duration":
            return period._replace(kind="duration" if left.word in ("a", "an") else "frequency")
    for last in (right.word, right.word.removesuffix("s")):
        if (phrase := f"{left.word}-{last}") in _PHRASES:
            return Token(phrase, phrase, left.kind)
    return None


class Assertion(Frozen):
    """One that asserts nothing, as code and asides don't, can only be repeated, and never contradicted."""

    terms: tuple[Token, ...]  # the words that carry meaning, each with the role that a preposition gives it
    asserts: bool = False
    frame: tuple[str, ...] = ()  # the other words, less fillers
    negated: bool = False
    retired: frozenset[str] = frozenset()  # values that it says no longer hold
    opens_with_a_name: bool = False

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)

    @cached_property
    def subject(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms if term.role == "subject")

    @cached_property
    def sorts(self) -> frozenset[str]:
        """What its values are called: pnpm is a package manager, and 10 MB is a size."""
        nouns = (kind.nouns for term in self.terms for kind in kinds_of(term))
        measures = (vocabulary.DIMENSIONS.get(term.kind, "") for term in self.terms)
        return frozenset(map(key, " ".join((*nouns, *measures)).split()))

    @cached_property
    def verb(self) -> Token | None:
        """Its first word after the subject, which is the verb unless that says too little to be kept."""
        return next((term for term in self.terms if term.role != "subject"), None)

    def has(self, verbs: frozenset[str]) -> bool:
        return not verbs.isdisjoint(map(key, self.frame)) or bool(self.verb and self.verb.key in verbs)


class Parsed(Frozen):
    claims: tuple[Assertion, ...]
    whole: bool  # nothing of the text was left unread
    keys: frozenset[str]
    opening: Assertion | None  # the first sentence as far as its first "and": "5% in production and all in staging"


@lru_cache(maxsize=2_000)
def read(text: str) -> Parsed:
    parts = list(islice(_parts(text[:CHARACTERS_READ].replace("’", "'")), _PARTS_READ + 1))
    made = (_claim(part) if asserts else _as_it_is(part) for part, asserts in parts[:_PARTS_READ])
    claims = tuple(claim for claim in made if claim.terms or claim.retired)
    first, *rest = _CONJUNCTION.split(parts[0][0], maxsplit=1) if parts and parts[0][1] else [""]
    whole = len(text) <= CHARACTERS_READ and len(parts) <= _PARTS_READ
    keys = frozenset().union(*(claim.keys | claim.retired for claim in claims))
    return Parsed(claims, whole, keys, _claim(first) if rest else None)


def verb_at(tokens: list[Token]) -> int:
    """Where the subject ends: at the first word that can only be part of the verb, or else looks like it."""
    said = [token.word for token in tokens]
    if not said or said[0] in vocabulary.SPEAKERS or said[0] in vocabulary.BEFORE_AN_ORDER:
        return 0
    end = next((at for at, word in enumerate(said) if vocabulary.ROLES.get(word) == "when"), len(said))
    if certain := next((at for at in range(1, end) if said[at] in vocabulary.AUXILIARIES), 0):
        return certain
    likely = (at for at in range(1, end) if tokens[at].key in _VERBS and said[at - 1] not in vocabulary.DETERMINERS)
    is_an_order = tokens[0].key in _VERBS and not said[0].endswith("s") and tokens[1:] and tokens[1].kind != "number"
    return 0 if is_an_order else next(likely, 0)


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """Each part of the text, and whether it asserts something. Code, headings, questions and asides do not."""
    for start, end in spans(text):
        if text[text.rfind("\n", 0, start) + 1 : end].lstrip().startswith(("#", "|", "```", "~~~")):
            yield text[start:end], False
            continue
        for statement in one_line(text[start:end]).split("; "):
            main, *asides = re.split(vocabulary.ASIDE, statement.rstrip(".;!"), maxsplit=1)
            plain = _plainly(main) if len(main) <= _LONGEST else ""
            yield (plain, True) if plain and not any(_NO_CLAIM.findall(plain)) else (main, False)
            yield from ((aside, False) for aside in asides)


def _plainly(sentence: str) -> str:
    for pattern, plain in _PLAINER if _ANY_TO_MAKE_PLAINER.search(sentence) else ():
        sentence = pattern.sub(plain, sentence)
    return sentence.strip()


def _as_it_is(text: str) -> Assertion:
    return Assertion(tuple(token for token in tokenize(text) if token.word not in ("the", "a", "an", ",")))


def _claim(sentence: str) -> Assertion:
    tokens = tokenize(sentence)
    verb = verb_at(tokens)
    is_a_habit = any(token.word in vocabulary.AUXILIARIES_OF_A_HABIT for token in tokens)
    is_a_change = any(token.key in CHANGES for token in tokens[verb:]) and not is_a_habit
    terms, frame, retired, negated = list[Token](), list[str](), set[str](), False
    role = "subject"
    for at, token in enumerate(tokens):
        role = "object" if at == verb else role
        is_a_light_verb = at >= verb and role == "object" and token.key in LIGHT | CHANGES
        is_small = token.kind == "word" and (token.word in vocabulary.SMALL or is_a_light_verb)
        if token.word in vocabulary.NEGATORS:
            negated = not negated
        elif is_small or token.word in vocabulary.DETERMINERS:
            frame += [] if token.word in vocabulary.FILLERS else [token.word]
            role = vocabulary.ROLES.get(token.word, role) if role != "when" and (at >= verb or not at) else role
        elif role == "instead" or (role == "from" and is_a_change):
            retired.add(token.key)
        else:
            is_what_changes = is_a_change and role == "object" and at > verb and not verb  # "we moved the cache to X"
            terms.append(_placed(tokens, at, "subject" if is_what_changes else role))
    is_named = 0 < verb <= 2 and sentence[0].isupper() and tokens[0].word not in vocabulary.SMALL
    return Assertion(tuple(terms), True, tuple(frame), negated, frozenset(retired), is_named)


def _placed(tokens: list[Token], at: int, role: str) -> Token:
    """A token with its role, and with the kind that the words beside it give it."""

    def is_a_word(at: int) -> bool:
        return 0 <= at < len(tokens) and tokens[at].kind == "word" and tokens[at].word not in vocabulary.SMALL

    token, before = tokens[at], tokens[at - 1]
    follows_a_noun = is_a_word(at - 1) and before.key not in _VERBS
    if token.kind == "number" and follows_a_noun and (role == "subject" or not is_a_word(at + 1)):
        is_a_value = before.word in vocabulary.PROPERTIES or (kinds_of(before) and role != "subject")
        token = token if is_a_value else token._replace(kind="label")  # "ticket 481" names a thing
    if token.word in vocabulary.SETTINGS and role == "in":
        role = "for"
    elif token.kind in vocabulary.MEASURES and role in ("for", "after"):
        role = "object"  # "kept for 30 days" gives a value, and no circumstance
    return token._replace(role=role)
