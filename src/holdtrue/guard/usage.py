"""The usage ledger: which memories reached an agent. Never a query, an answer or conversation text.

It is a ring of two JSON Lines files. An event is one appending write, so it needs no lock.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Sequence

from holdtrue.model.home import state_path, switched_off

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HALF_RING_BYTES = 1_000_000
EDGE_WORDS = 3  # enough of a text's start or end to recognise what is left of it after a cut


def ledger_paths(home: str) -> tuple[str, str]:
    """The older half of the ring, then the newer."""
    return state_path(home, "usage.1.jsonl"), state_path(home, "usage.jsonl")


def record(home: str, event: str, **details: object) -> None:
    """Note an event. A ledger that can't be written never fails the work it describes."""
    if switched_off("USAGE"):
        return
    older, newer = ledger_paths(home)
    known = {key: value for key, value in details.items() if value not in (None, "")}
    # The leading line end keeps this event apart from one that a full disk cut short.
    line = "\n" + json.dumps({"at": round(time.time(), 3), "event": event, **known}, separators=(",", ":"))
    try:
        with open(newer, "ab", buffering=0) as file:
            file.write(line.encode())
            full = file.tell() > HALF_RING_BYTES
        if full and os.path.getsize(newer) > HALF_RING_BYTES:
            os.replace(newer, older)
    except OSError:
        pass


def events(home: str) -> Iterator[dict[str, Any]]:
    """Every event in the ring, oldest first."""
    for path in ledger_paths(home):
        try:
            with open(path, "rb") as file:
                lines = file.readlines()
        except OSError:
            continue
        for line in lines:
            try:
                event = json.loads(line)
            except ValueError:
                continue
            if isinstance(event, dict) and "at" in event and "event" in event:
                yield event


def fingerprint(text: str) -> dict[str, Any]:
    """What a receipt needs to find an injected text in a transcript. It holds checksums, and none of the text."""
    found = words(text)
    head, tail = checksum(found[:EDGE_WORDS]), checksum(found[-EDGE_WORDS:])
    return {"fingerprint": {"words": len(found), "all": checksum(found), "head": head, "tail": tail}}


def words(text: str) -> list[str]:
    """A text apart from what clients change on the way: white space, and the escaping of angle brackets."""
    return text.replace("&lt;", "<").replace("&gt;", ">").split()


def checksum(words: Sequence[str]) -> int:
    import zlib

    return zlib.crc32(" ".join(words).encode(errors="replace"))
