"""What earlier recalls gave, read from the end of the usage ledger."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from holdtrue.guard import usage
from holdtrue.model.text import digest

_RECENT_BYTES = 64_000  # some hundreds of recalls
_RECENT_EVENTS = 12
_COUNTED_EVENTS = 150
_OFTEN = 3


def session_key(session: str) -> str:
    """The ledger holds no text of the caller's."""
    return digest(session)[:12]


class Habits:
    def __init__(self, home: str) -> None:
        self._home = home

    def primed(self, session: str) -> list[str]:
        """What this session's last few recalls found, the latest first."""
        events = self._having(f'"primes":"{session_key(session)}"')
        return list(dict.fromkeys(id for event in islice(events, 3) for id in event.get("good", ())))

    def companions(self, id: str) -> list[str]:
        """What was a good hit beside this one often, and in most of its recent recalls that had company."""
        groups = [good for event in self._having(json.dumps(id)) if id in (good := event.get("good", ())) and good[1:]]
        counts = Counter(other for group in groups for other in group if other != id)
        return [other for other, count in counts.most_common(2) if count >= max(_OFTEN, len(groups) / 2)]

    def needed(self) -> Counter[str]:
        """How often each memory was lately a good hit, or was shown for a prompt, a command or a failure."""
        recalled = (event.get("good", ()) for event in self._having('"good":["', _COUNTED_EVENTS))
        reminded = (event.get("ids", ()) for event in self._having('"event":"guard"', _COUNTED_EVENTS))
        return Counter(id for ids in (*recalled, *reminded) for id in ids)

    def _having(self, mark: str, most: int = _RECENT_EVENTS) -> Iterator[dict[str, Any]]:
        """The latest events with this in them. Searching the bytes spares parsing all the others."""
        recent, wanted = self._recent, mark.encode()
        end = len(recent)
        for _ in range(most):
            if (at := recent.rfind(wanted, 0, end)) < 0:
                return
            end = max(0, recent.rfind(b"\n", 0, at))
            with suppress(ValueError):
                stop = recent.find(b"\n", at)
                if isinstance(event := json.loads(recent[end : stop if stop > 0 else None]), dict):
                    yield event

    @cached_property
    def _recent(self) -> bytes:
        recent = b""
        for path in reversed(usage.ledger_paths(self._home)):
            if (room := _RECENT_BYTES - len(recent)) > 0:
                with suppress(OSError), open(path, "rb") as file:
                    file.seek(max(0, file.seek(0, os.SEEK_END) - room))
                    recent = file.read() + recent
        return recent
