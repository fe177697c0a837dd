"""Judging whether what a hook sent reached the model, from its fingerprint and the transcript."""

import re
from collections.abc import Sequence
from typing import Any

from holdtrue.guard.usage import EDGE_WORDS, checksum, words

Fingerprint = dict[str, Any]

_WRAPPER = re.compile(r"</?(?:system-reminder|persisted-output)>")


def judge(sent: Sequence[Fingerprint], received: Sequence[str]) -> list[str]:
    """`whole`, `truncated` or `missing` for each text sent. A text received vouches for only one of them."""
    verdicts = ["missing"] * len(sent)
    unclaimed = [_Received(text) for text in received]
    for verdict, claim in (("whole", _Received.claim_whole), ("truncated", _Received.claim_part)):
        for number, fingerprint in enumerate(sent):
            if verdicts[number] == "missing" and any(claim(text, fingerprint) for text in unclaimed):
                verdicts[number] = verdict
    return verdicts


class _Received:
    """A text that the model got. A client may have joined several hooks' texts into one."""

    def __init__(self, text: str) -> None:
        self.words = words(_WRAPPER.sub(" ", text))
        self.claimed: set[int] = set()
        self._starts: dict[int, dict[int, list[int]]] = {}

    def claim_whole(self, fingerprint: Fingerprint) -> bool:
        """Every word must be there: Codex cuts the middle, so a start and an end prove nothing."""
        length = fingerprint["words"]
        for start in self._find(fingerprint, "head"):
            if checksum(self.words[start : start + length]) == fingerprint["all"]:
                self.claimed.update(range(start, start + length))
                return True
        return False

    def claim_part(self, fingerprint: Fingerprint) -> bool:
        if found := self._find(fingerprint, "head") or self._find(fingerprint, "tail"):
            self.claimed.update(range(len(self.words)))
        return bool(found)

    def _find(self, fingerprint: Fingerprint, edge: str) -> list[int]:
        width = min(EDGE_WORDS, fingerprint["words"])
        if width not in self._starts:
            starts = self._starts[width] = {}
            for start in range(len(self.words) - width + 1):
                starts.setdefault(checksum(self.words[start : start + width]), []).append(start)
        return [start for start in self._starts[width].get(fingerprint[edge], ()) if start not in self.claimed]
