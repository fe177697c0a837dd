"""Shortening a long text for the reader, without losing the lines in its middle that give a cause or a decision."""

import re
from itertools import islice

from holdtrue.guard.output import telling_lines
from holdtrue.model.text import one_line, shorten

# Words with which a cause, a decision or a rule is stated.
TELLING = re.compile(
    r"\b(?:because|caused?|reason|since|due to|turns out|the (?:issue|problem|bug|fix|trick)|fixed by|instead|rather"
    r"|decid|decision|agreed|settled|must|never|always|only|cannot|can't|doesn't|won't|requires?|workaround|remember)",
    re.I,
)
_MAY_BE_AN_ERROR = re.compile("err|exception|fail|fatal|panic|caus|cannot|unable|not found|no such|denied|refus")
_SKIMMED_LINES = 12
_GAP = "[…]"
_BREAK = re.compile(r"\n|(?<=[.!?。]) +")
_LONGEST_PIECE = 500  # characters of one sentence or line


def of_prose(text: str, room: int) -> str:
    text = re.sub(r"\n\s*\n", "\n", text.strip())
    if len(text) <= room:
        return text
    pieces = _distinct(_BREAK.split(text))
    signs = {at: count for at, piece in enumerate(pieces) if (count := len(TELLING.findall(piece)))}
    return _fitted(pieces, sorted(signs, key=lambda at: -signs[at]), room)


def skimmed(output: str) -> str:
    """The ends of a long output and the lines that may tell of an error, quickly, so that less has to be redacted.

    Lines stay whole, and an output with a key block is left as it is, since half of a secret would not be recognised.
    """
    lines = list(dict.fromkeys(output.split("\n")))
    if len(lines) <= 3 * _SKIMMED_LINES or "PRIVATE KEY" in output:
        return output
    middle = lines[_SKIMMED_LINES:-_SKIMMED_LINES]
    telling = islice((at for at, line in enumerate(middle) if _MAY_BE_AN_ERROR.search(line.lower())), _SKIMMED_LINES)
    kept = [line for at in telling for line in middle[max(at - 1, 0) : at + 2]]
    return "\n".join([*lines[:_SKIMMED_LINES], *kept, *lines[-_SKIMMED_LINES:]])


def of_output(text: str, room: int) -> str:
    pieces = _distinct(text.splitlines())
    if sum(map(len, pieces)) <= room:
        return "\n".join(pieces)
    starts = tuple(line[:80] for line in telling_lines("\n".join(pieces)))
    telling = [next((at for at, piece in enumerate(pieces) if piece.startswith(start)), 0) for start in starts]
    return _fitted(pieces, [*telling, *(at + 1 for at in telling if at + 1 < len(pieces))], room)


def _distinct(pieces: list[str]) -> list[str]:
    return [shorten(piece, _LONGEST_PIECE) for piece in dict.fromkeys(map(one_line, dict.fromkeys(pieces))) if piece]


def _fitted(pieces: list[str], telling: list[int], room: int) -> str:
    """Half of the room is for the telling pieces. The rest is filled from both ends."""
    kept: set[int] = set()
    used = 0
    from_the_ends = (at for step in range((len(pieces) + 1) // 2) for at in (step, len(pieces) - 1 - step))
    for places, limit in ((telling, room // 2), (from_the_ends, room)):
        for at in (at for at in places if at not in kept):
            if kept and used + len(pieces[at]) > limit:
                break
            kept.add(at)
            used += len(pieces[at]) + 1
    return "\n".join(pieces[at] if at == 0 or at - 1 in kept else f"{_GAP} {pieces[at]}" for at in sorted(kept))
