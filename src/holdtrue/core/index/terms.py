"""Text as search terms. The index and every query go through the same functions."""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

import Stemmer

from holdtrue.english.common_words import FOREIGN_STOP_WORDS, IN_ANY_PROJECT

# Words that say nothing of a text's subject.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being both but by can could d did do
    does doing don for from had has have having he her here hers him his how i if in into is it its just ll m me
    more most my no nor not of off on once only or other our ours out over own re s same she should so some such t
    than that the their theirs them then there these they this those through to too under until up us ve very was
    we were what when where which while who whom why will with would you your yours""".split()  # noqa: SIM905
)
_JAPANESE_GRAMMAR = ("して", "する", "した", "です", "ます", "てく", "でく", "くだ", "ださ", "さい", "にし", "をし")
_ACRONYMS = ("IT", "US", "WHO")  # in capitals, these are subjects after all
# English inflections that a stemmer can't undo. Forms that are words in their own right (left, saw) are left out.
_IRREGULAR = dict(
    pair.split(":")
    for pair in """ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break brought:bring
    built:build came:come caught:catch children:child chose:choose chosen:choose drawn:draw drew:draw driven:drive
    drove:drive eaten:eat fell:fall felt:feel flew:fly flown:fly forgot:forget forgotten:forget found:find
    froze:freeze frozen:freeze gave:give given:give goes:go gone:go got:get gotten:get grew:grow grown:grow
    heard:hear held:hold hid:hide hidden:hide indices:index kept:keep knew:know known:know learnt:learn led:lead
    lost:lose made:make meant:mean men:man met:meet paid:pay ran:run rebuilt:rebuild rewritten:rewrite
    rewrote:rewrite rode:ride said:say sang:sing seen:see sent:send shown:show slept:sleep sold:sell spent:spend
    spoke:speak swam:swim taken:take taught:teach thought:think threw:throw thrown:throw told:tell took:take
    understood:understand went:go women:woman won:win wore:wear written:write wrote:write""".split()  # noqa: SIM905
)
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
        return () if word in STOP_WORDS and token not in _ACRONYMS else (_stem(word),)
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
    return str(_stemmer.stemWord(_IRREGULAR.get(word, word[:_LONGEST])))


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
