"""What a client sent, before any of it is interpreted."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Payload:
    def __init__(self, fields: dict[str, Any]) -> None:
        self.payload = fields
        self.name = self.text("hook_event_name")

    def text(self, key: str) -> str:
        return as_text(self.payload.get(key))


def as_text(value: object) -> str:
    """A payload's field as text that a path may hold. Anything that is not a string counts as absent."""
    return value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else ""
