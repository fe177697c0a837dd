"""Errors as HTTP answers."""

from starlette.responses import JSONResponse, Response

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
