"""How much a member may send, and errors as HTTP answers."""

import math
import time

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message, Receive

from holdtrue.model.errors import HoldtrueError

_JSON_RPC_SERVER_ERROR = -32000
STATUSES = {
    **dict.fromkeys(("role_too_low", "project_not_allowed", "user_only", "not_the_author", "foreign_origin"), 403),
    **dict.fromkeys(("database_unavailable", "database_refused", "issuer_unavailable", "newer_format", "busy"), 503),
    **dict.fromkeys(("internal", "io", "disk_full"), 500),
    "outdated": 409,
    "too_large": 413,
    "rate_limited": 429,
}

_MINUTE = 60.0


class RateError(HoldtrueError):
    def __init__(self, a_minute: int, wait: int) -> None:
        cause = f"The limit is {a_minute:,} requests a minute. Nothing was done."
        super().__init__("rate_limited", cause, f"Try again in {wait} s.")
        self.wait = wait


def headers_for(error: HoldtrueError) -> dict[str, str]:
    return {"retry-after": str(error.wait)} if isinstance(error, RateError) else {}


def as_json(error: HoldtrueError) -> Response:
    return JSONResponse(error.to_json(), STATUSES.get(error.code, 400), headers_for(error))


def as_json_rpc(error: HoldtrueError) -> Response:
    """In this form an MCP client shows the message, and not just the status."""
    fault = {"code": _JSON_RPC_SERVER_ERROR, "message": str(error), "data": error.to_json()}
    body = {"jsonrpc": "2.0", "id": None, "error": fault}
    return JSONResponse(body, STATUSES.get(error.code, 400), headers_for(error))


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
