"""What a job gives the reader to read, and where in it a quote stands."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result

# Who said a passage, the most trusted first. Nobody answers for the last two, and a frame is our own wording.
USER, COMMIT, AGENT, PASTE, OUTPUT, FRAME = SPEAKERS = ("user", "commit", "agent", "paste", "output", "frame")
_SHORTEST_QUOTE = 6  # bytes, white space aside; a shorter one stands anywhere


@frozen(kw_only=True)
class Passage(Result):
    text: str  # past the secret gate
    speaker: str = FRAME
    label: str = ""  # opens its line. Without one, it goes on from the passage before
    at: str = ""
    client: str = ""
    source: str = ""  # the conversation's id, or the commit's
    topic: int | None = None  # of a failure or a request: a checksum that is the same when it recurs
    about: str = ""  # in a job with several notes, the one that it bears on
    place: str = ""  # of lines of code, as a citation


def rendered(passages: Sequence[Passage]) -> str:
    """Only a label starts a line, so that no text can pose as another speaker's."""
    return "".join(_opening(each) + "\n ".join(each.text.split("\n")) for each in passages).strip()


def tokens(text: str) -> int:
    return (len(text.encode(errors="replace")) + 3) // 4


def find(quote: str, passages: Sequence[Passage]) -> Passage | None:
    """The passage that a quote stands in, white space aside.

    A quote that runs over several is trusted as the least of them. Of several places, the most trusted counts, and
    then the latest.
    """
    wanted = _squeezed(quote)
    if len(wanted.encode(errors="replace")) < _SHORTEST_QUOTE:
        return None
    texts = [_squeezed(_opening(each) + each.text) for each in passages]
    ends = list(accumulate(map(len, texts)))
    places = [
        max(passages[bisect_right(ends, start) : bisect_right(ends, start + len(wanted) - 1) + 1], key=_distrust)
        for start in _starts(wanted, "".join(texts))
    ]
    best = max(places, key=lambda each: (-_distrust(each), each.at), default=None)
    return best if best and best.speaker != FRAME else None


def _starts(wanted: str, whole: str) -> Iterator[int]:
    start = whole.find(wanted)
    while start >= 0:
        yield start
        start = whole.find(wanted, start + len(wanted))


def _distrust(passage: Passage) -> int:
    return SPEAKERS.index(passage.speaker)


def _opening(passage: Passage) -> str:
    return f"\n{passage.label} " if passage.label else ""


def _squeezed(text: str) -> str:
    return "".join(text.split())
