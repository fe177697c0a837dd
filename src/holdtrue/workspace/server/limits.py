"""How much a member may send: bytes in a request, and requests in a minute."""

import math
import time

from starlette.requests import Request
from starlette.types import Message, Receive

from holdtrue.model.errors import HoldtrueError
from holdtrue.workspace.server.refusals import RateError

_MINUTE = 60.0


class Rate:
    """Each member has a minute's requests in hand, which come back at an even pace."""

    def __init__(self, a_minute: int) -> None:
        self._a_minute = a_minute
        self._full_at: dict[str, float] = {}  # when a member has them all again; the least recently active first

    def count(self, who: str) -> None:
        if not self._a_minute:
            return
        now = time.monotonic()
        full_at = max(self._full_at.get(who, now), now) + _MINUTE / self._a_minute
        if full_at > now + _MINUTE + 1e-6:
            raise RateError(self._a_minute, math.ceil(full_at - now - _MINUTE))
        self._full_at.pop(who, None)
        self._full_at[who] = full_at
        while self._full_at[idlest := next(iter(self._full_at))] < now:
            del self._full_at[idlest]


async def bounded(request: Request, limit: int) -> Receive:
    """Read a request's body unless it is over the limit, and return a way to receive it again."""
    body, declared = bytearray(), request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise _too_large(limit)
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise _too_large(limit)
    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return receive


def _too_large(limit: int) -> HoldtrueError:
    return HoldtrueError("too_large", f"The request is over the limit of {limit:,} bytes.", "Shorten or split it.")
