"""Sentences that tell of a change, and so of the value that it left: "we bumped the batch size to 500"."""

import re

_VERBS = (
    "bumped|raised|increased|upped|doubled|extended|lowered|reduced|decreased|dropped|cut|halved|shortened|changed"
    "|switched|moved|migrated|upgraded|downgraded|updated|scaled|turned|tuned"
)
_CHANGE = re.compile(
    r"(?:^\W*(?!cut\b)|\b(?:we|i)(?:['’]ve| have)? |\b(?:was|were|got|(?:has|have) been) )"
    rf"(?:just |recently |finally |also |now )?(?:{_VERBS})\b(?=[^,]{{0,120}}? to \S)"
)
_TAIL = re.compile(r",(?!\d)|\(| [—–-] |\b(?:because|since|after|when|so|as|and|to (?=[a-z]+ [a-z]))\b")
# The change was only supposed, or did not last.
_SUPPOSED = re.compile(r"\b(?:if|when|whenever|unless|once|until|before|at first|initially)\b")
_UNDONE = re.compile(
    r"\b(?:then|later|again|but|until|revert\w*|undid|rolled|back|briefly|temporar\w+|during|for (?:a|an|the|one) "
    r"(?:\w+ )?(?:hour|day|night|week|weekend|while|test|demo|migration))\b"
)


def told(masked: str) -> tuple[range, int] | None:
    """Where the words for the change are in a lower-case sentence, and where what it says of the new value ends."""
    change = _CHANGE.search(masked)
    if not change or _SUPPOSED.search(masked, 0, change.end()):
        return None
    value = masked.index(" to ", change.end()) + len(" to ")
    tail = _TAIL.search(masked, value)
    return None if _UNDONE.search(masked, value) else (range(*change.span()), tail.start() if tail else len(masked))
