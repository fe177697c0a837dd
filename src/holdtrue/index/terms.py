"""Text as search terms. The index and every query go through the same function."""

import re
import unicodedata

import Stemmer

# Words that say nothing of a text's subject.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being both but by can could d did do
    does doing don for from had has have having he her here hers him his how i if in into is it its just ll m me
    more most my no nor not of off on once only or other our ours out over own re s same she should so some such t
    than that the their theirs them then there these they this those through to too under until up us ve very was
    we were what when where which while who whom why will with would you your yours""".split()  # noqa: SIM905
)
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+(?:\+\+|#(?!\w))?)")
_ACCENT = re.compile("[\u0300-\u036f]")
_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_stemmer = Stemmer.Stemmer("english")


def terms(text: str) -> list[str]:
    """Stems of the words, parts of identifiers, and pairs of characters in scripts without spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    words: list[str] = []
    for run, word in _WORD.findall(text):
        if run:
            words += [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
            continue
        words.append(word.casefold()[:64])
        if not word[1:].islower() and len(parts := _HUMP.findall(word)) > 1:
            words += [part.lower() for part in parts]
    return list(_stemmer.stemWords([word for word in words if word not in STOP_WORDS]))
