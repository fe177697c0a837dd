"""One thing found in one conversation, and the trace that it leaves for later runs."""

import zlib
from collections.abc import Iterable

from holdtrue.model.frozen import frozen

STATEMENT, CORRECTION, FIX = "statement", "correction", "fix"
WORTH_PROPOSING = 0.5
FEW_WORDS = 3  # of a subject, which is then all in focus
# The worth of a reply that ...
IS_OF_THIS_PIECE, IS_TERSE, OBJECTS, SPEAKS_OF_THE_WAY_HERE, IS_SAID_AGAIN = 0.15, 0.2, 0.3, 0.42, 0.55
# The chance of being lasting from which a remark is proposed: if it is repeated, and if it is not.
MAY_LAST, LASTS = 0.35, 0.7


@frozen(kw_only=True)
class Trace:
    """Enough of a finding to tell its repeats, and none of its words. Only this is kept between runs."""

    kind: str
    key: str  # the same for the same text, or for a fix with the same remedy
    worth: float  # how likely it is to be worth keeping, if it is never seen again
    lasting: float = 0  # of a remark that is not worded as a rule: the chance, by its form, that it is one
    clarity: float = 0  # how well its text stands alone, among its repeats
    subject: frozenset[int] = frozenset()  # checksums of the words that say what it is about
    focus: frozenset[int] = frozenset()  # of those, the ones that it asks for or objects to
    conceded: frozenset[int] = frozenset()  # if the agent owned up: the subject in its words and the person's
    answered: frozenset[int] = frozenset()  # of a correction: the subject of the agent's reply
    at: str = ""
    record: str = ""
    turn: str = ""  # a digest of the turn that it was typed in, so that a purge can follow it there


@frozen(kw_only=True)
class Finding:
    trace: Trace
    text: str  # as it would be proposed
    quote: str  # the evidence
    type: str
    personal: bool = False  # about the person, so it holds in any project
    error: str = ""  # of a fix: the words by which the failure will be recognised


def checksums(words: Iterable[str]) -> frozenset[int]:
    return frozenset(zlib.crc32(word.encode()) for word in words)
