"""Text as search terms. The index and every query go through the same functions."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

from holdtrue.english.common_words import FOREIGN_STOP_WORDS, IN_ANY_PROJECT
from holdtrue.english.search_words import ACRONYMS, IRREGULAR, STOP_WORDS

_JAPANESE_GRAMMAR = ("して", "する", "した", "です", "ます", "てく", "でく", "くだ", "ださ", "さい", "にし", "をし")
# Scripts without spaces, and Hangul, whose particles cling to its words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_PLAIN_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[._/-]+[A-Za-z0-9]+){0,12}(?:\+\+|#(?!\w))?")
# Compiled on first use, since these classes take milliseconds. Indic vowel signs are not letters to `\w`.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0981-\u0dff])"
_TOKEN = rf"[{_UNSPACED}]+|{_LETTER}+(?:[._/-]+{_LETTER}+){{0,12}}(?:\+\+|#(?!\w))?|[\U0001f300-\U0001faff]"
_ACCENT = "[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]"
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_TYPOGRAPHY = str.maketrans("", "", "–—‘’“”→•")  # alone, these don't call for the slower pattern
_STROKES = str.maketrans({"đ": "d", "ø": "o", "ł": "l", "ı": "i", "æ": "ae", "œ": "oe"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_STEMMED_SCRIPTS = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}
_LONGEST = 64
_stemmer = Stemmer.Stemmer("english")


def terms(text: str) -> list[str]:
    """Stems of the words, identifiers with their parts, and pairs of characters in scripts without spaces."""
    return list(chain.from_iterable(map(forms, tokens(text))))


def tokens(text: str) -> list[str]:
    """Words, identifiers and runs of unspaced script, as written."""
    if text.isascii() or text.translate(_TYPOGRAPHY).isascii():
        return _PLAIN_TOKEN.findall(text)
    return re.findall(_TOKEN, unicodedata.normalize("NFKC", text))


def is_unspaced(token: str) -> bool:
    return not token.isascii() and re.match(f"[{_UNSPACED}]", token) is not None


@lru_cache(maxsize=20_000)
def forms(token: str) -> tuple[str, ...]:
    """A token's terms: the whole of it, then its parts and other spellings."""
    word = token.casefold()
    if token.isascii() and token.isalnum() and (token[1:] == word[1:] or token.isupper()):
        return () if word in STOP_WORDS and token not in ACRONYMS else (_stem(word),)
    if is_unspaced(token):
        pairs = (token[start : start + 2] for start in range(max(len(token) - 1, 1)))
        return tuple(pair for pair in pairs if pair not in _JAPANESE_GRAMMAR)
    # With its joints gone, `bar_baz` is the same term as `barBaz`, and `e-mail` as `email`.
    spellings = [re.sub("[_-]", "", piece) for piece in (word, *re.split("[./]", word))]
    for part in re.split("[._/-]", token):
        spellings.append(part.casefold())
        if part.isascii() and len(humps := _HUMP.findall(part)) > 1:
            spellings += [hump.lower() for hump in humps]
    if not token.isascii():
        spellings = [_unaccented(s) for each in map(_native_stem, spellings) for s in (each, each.translate(_UMLAUTS))]
    return tuple(dict.fromkeys(_stem(spelling) for spelling in spellings if spelling and spelling not in STOP_WORDS))


def _stem(word: str) -> str:
    return str(_stemmer.stemWord(IRREGULAR.get(word, word[:_LONGEST])))


def _native_stem(word: str) -> str:
    """The stem of a word in a script that tells its language. A stop word stays whole, so that it is known as one."""
    language = _STEMMED_SCRIPTS.get(unicodedata.name(word[-1], "").partition(" ")[0]) if word else None
    return str(Stemmer.Stemmer(language).stemWord(word)) if language and word not in FOREIGN_STOP_WORDS else word


def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFC", re.sub(_ACCENT, "", unicodedata.normalize("NFD", word))).translate(_STROKES)


COMMONPLACE = frozenset(terms(IN_ANY_PROJECT))


def is_commonplace(term: str) -> bool:
    """In any language. Japanese writes its grammar in hiragana."""
    return term in COMMONPLACE or term in FOREIGN_STOP_WORDS or any("\u3040" < letter < "\u30a0" for letter in term)
