"""What a document seems to be about: the concepts, names and claims that `ingest` suggests writing down."""

import re
from collections import Counter

from holdtrue.english.memory_types import guess_type
from holdtrue.model.records import Record
from holdtrue.model.sentences import sentences
from holdtrue.model.text import one_line, shorten

# Headings that organise any document, and so name no concept of this one.
_GENERIC = re.compile(
    r"(?:introduction|overview|summary|abstract|(?:table of )?contents|background|context|status|conclusions?"
    r"|references|notes?|appendix.*|examples?|index|see also|acknowledge?ments|license|decision|consequences)$",
    re.I,
)
_NUMBERING = re.compile(r"^(?:page \d+(?:, |$))?(?:[\d.]+\s+)?")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][\w+#]{2,}(?: [A-Z][\w+#]+){0,2}")  # capitalised in mid-sentence
_OBLIGATION = re.compile(r"\bmust\b|^(?:We (?:\w+ )?)?(?:never|always)\b", re.I)
_NAMES_WEIGHED = 20


def concepts(sections: list[Record]) -> list[str]:
    """The headings with most text under them."""
    sizes: Counter[str] = Counter()
    for section in sections:
        sizes[shorten(_NUMBERING.sub("", section.heading.partition(" > ")[0]), 80)] += len(section.text)
    return [heading for heading, _ in sizes.most_common() if heading and not _GENERIC.match(heading)]


def entities(text: str) -> list[str]:
    """The names that recur, and that are never written as ordinary words."""
    names = Counter(_NAME.findall(text)).most_common(_NAMES_WEIGHED)
    return [name for name, count in names if count > 1 and f" {name.lower()} " not in text]


def claims(text: str) -> list[str]:
    """Sentences that state a decision, then those that state an obligation."""
    unwrapped = re.sub(r"(?<!\n)\n(?!\s*(?:\n|[-*•] ))", " ", text)  # a PDF's lines end anywhere
    whole = [
        s for s in map(one_line, sentences(unwrapped)) if 25 <= len(s) <= 240 and s[0].isupper() and s.endswith(".")
    ]
    return [s for s in whole if guess_type(s) == "decision"] + [s for s in whole if _OBLIGATION.search(s)]
