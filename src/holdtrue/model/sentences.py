"""Splitting text into sentences. Every feature uses this one, so that they agree.

The patterns are compiled on first use, since a hook that loads this module may never need them.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

# A full stop after one of these ends no sentence.
_ABBREVIATIONS = (
    r"(?i)(?<![\w./-])(?:e\.g|i\.e|a\.k\.a|w\.r\.t|vs|cf|viz|approx|incl|excl|esp|resp|dr|mr|mrs|ms|z\.b)\Z"
)
# A full stop after one of these ends a sentence only if a capital follows.
_MAY_CLOSE = r"(?i)(?<![\w./-])(?:etc|al|inc|ltd|no|max|min|fig|[ap]\.m|u\.s|\.\.)\Z"
# Code and links are skipped whole. What is left is a stop, with the quotes or emphasis that it closes.
_STOP = r"""``[^\n]{1,300}?``|`[^`\n]{1,300}`|\[\[[^\]\n]{1,300}]]|(?P<stop>[.!?]["'”’)\]*_]{0,3}(?=\s)|[。！？])"""
_FENCED = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*|\Z)"
_MARKER = r"\s*(?:(?:[-*+•]|\d{1,3}[.)]|#{1,6})\s+(?:\[[ xX]\]\s+)?|>\s*)+"  # of a list item, a heading or a quote
_ASSERTED_CHARS, _LONGEST_ASSERTION = 4_000, 300
_WRAPPED_AT = 60  # a line this long that ends without a stop goes on in the next


def sentences(text: str) -> list[str]:
    """Each sentence, without its list or heading marker. A block of code is one, with its fences."""
    return [text[start:end] for start, end in spans(text)]


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends."""
    at = 0
    for code in re.finditer(_FENCED, text) if "```" in text or "~~~" in text else ():
        yield from _prose_spans(text, at, code.start())
        yield code.start(1), code.start() + len(code[0].rstrip())
        at = code.end()
    yield from _prose_spans(text, at, len(text))


def sentence_ends(prose: str) -> Iterator[int]:
    """The place after each stop that ends a sentence, for a caller that has already cut its text into lines."""
    for match in re.finditer(_STOP, prose):
        if match["stop"] and _ends_a_sentence(prose, match):
            yield match.end()


def _ends_a_sentence(prose: str, stop: re.Match[str]) -> bool:
    if not stop[0].startswith("."):
        return True
    before = prose[max(stop.start() - 8, 0) : stop.start()]
    if re.search(r"\d\s?ms\Z", before):  # milliseconds, and not a title
        return True
    is_a_folder = before.endswith(" ")  # as in `docker build .`
    if is_a_folder or re.search(_MAY_CLOSE, before):
        return prose[stop.end() : stop.end() + 8].lstrip()[:1].isupper()
    return not re.search(_ABBREVIATIONS, before)


def assertions(text: str) -> Iterator[str]:
    """Each sentence, or each side of a semicolon, cut to a length. Code and questions assert nothing."""
    prose = (s for s in sentences(text[:_ASSERTED_CHARS]) if not s.startswith(("```", "~~~")) and not s.endswith("?"))
    return (part[:_LONGEST_ASSERTION] for sentence in prose for part in sentence.split("; "))


def _prose_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for opening, closing in _unwrapped_lines(text, start, end):
        line = text[opening:closing]
        for first, last in pairwise((0, *sentence_ends(line), len(line))):
            piece = line[first:last]
            if piece.strip():
                yield opening + last - len(piece.lstrip()), opening + first + len(piece.rstrip())


def _unwrapped_lines(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The lines after their markers, each joined with those that only continue it."""
    lines: list[tuple[int, int]] = []
    previous = ""
    for line in text[start:end].split("\n"):
        marker = re.match(_MARKER, line)
        if not marker and _continues(previous.strip(), line.strip()):
            lines[-1] = (lines[-1][0], start + len(line))
        else:
            lines.append((start + (marker.end() if marker else 0), start + len(line)))
        previous, start = line, start + len(line) + 1
    return lines


def _continues(previous: str, line: str) -> bool:
    if not (previous and line) or previous.startswith(("#", "|")) or line.startswith("|"):
        return False
    return previous.endswith(",") or (
        len(previous) >= _WRAPPED_AT and not previous.endswith(":") and not line[0].isupper()
    )
