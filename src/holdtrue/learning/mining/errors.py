"""A failure in one line, and the part of that line which will be the same next time."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from holdtrue.core.index.terms import terms
from holdtrue.guard.output import looks_failed, telling_lines
from holdtrue.model.text import shorten

_LONGEST_LINE, _MOST_WORDS, _FEWEST_IN_COMMON, _FEWEST_ALONE = 160, 12, 4, 3
# Words that differ from one run to the next: paths, places in a file, times, hashes, and what was redacted.
_VARIES = re.compile(r"[\\/]|\.\w{1,4}[:(]\d|\d\d:\d\d|\d{4}-\d\d|\b(?=[a-f]*\d)[\da-f]{7,}\b|0x[\da-f]|\[REDACTED")
_LABEL = re.compile(r"(?i)^(?:(?:fatal )?error:|fatal:|\[error]) (?=\S+ \S+ \S)")  # of no help, where enough follows it
# A line that names a failing test, or has only these words, says that something failed and not why.
_NAMES_A_TEST = re.compile(r"\W*FAIL(?:ED)?:? \S+(?: \(\S+\))?$")
_OF_ANY_FAILURE = "build code command elifecycle err error exception exit fail failure fatal npm status test went wrong"


def error_line(output: str) -> str:
    """The line that says most of what went wrong, from its first word that is no path or time."""
    telling = telling_lines(output)
    following = output.partition(telling[0])[2].splitlines()[:6] if telling else []
    line = next(filter(_says_why, (*telling, *following)), telling[0] if telling else "")
    words = line.strip().removeprefix("E ").split()
    start = next((at for at, word in enumerate(words) if not _VARIES.search(word)), 0)
    return shorten(" ".join(words[start:]), _LONGEST_LINE).rstrip(".")


def _says_why(line: str) -> bool:
    words = {term for term in terms(line) if not term.isdigit()}
    return bool(words.difference(terms(_OF_ANY_FAILURE))) and not _NAMES_A_TEST.match(line)


def lasting_part(line: str) -> str:
    """The run of words without a path or a time that best names the error."""
    runs: list[list[str]] = [[]]
    for word in line.removesuffix("…").split():
        if _VARIES.search(word):
            runs.append([])
        else:
            runs[-1].append(word)
        if word.endswith(".") and len(runs[-1]) >= _FEWEST_IN_COMMON:  # what follows is advice
            runs.append([])
    best = max(runs, key=lambda run: (len(run) > 2 and looks_failed(" ".join(run)), len(run)))
    is_too_little = len(best) < _FEWEST_ALONE and not looks_failed(" ".join(best))
    if is_too_little or not terms(" ".join(best)):  # "env file" and "to be" would be found in other output
        best = line.removesuffix("…").split()
    return _LABEL.sub("", " ".join(best[:_MOST_WORDS]).strip(" .,:;"))


def in_common(errors: Sequence[str]) -> list[str]:
    """The same errors, fewer of them: two that differ only in a name become the words that they share."""
    kept: list[list[str]] = []
    for words in map(str.split, errors):
        for at, other in enumerate(kept):
            start, _, size = SequenceMatcher(None, other, words, autojunk=False).find_longest_match()
            if size >= min(_FEWEST_IN_COMMON, len(other), len(words)):
                kept[at] = other[start : start + size]
                break
        else:
            kept.append(words)
    return [" ".join(words) for words in kept]
