"""Who may talk to the viewer: the holder of its token, through its own host and from its own pages."""

import secrets
from dataclasses import field

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from holdtrue.model.result import Frozen

ADDRESS = "127.0.0.1"
_COOKIE = "holdtrue"
HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",  # with "no-referrer", our own forms would send `Origin: null`
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class ViewerAccess(Frozen):
    """The secrets of one run of the viewer.

    Browsers send a host's cookies to every port on it. So pages live under a random `root`, and the
    cookie is limited to that path: another local server never receives it.
    """

    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    root: str = field(default_factory=lambda: f"/{secrets.token_hex(6)}")

    @property
    def url(self) -> str:
        return f"http://{ADDRESS}:{self.port}/?token={self.token}"

    @property
    def hosts(self) -> set[str]:
        names = {ADDRESS, "localhost"}
        return {f"{name}:{self.port}" for name in names} | (names if self.port == 80 else set())

    def accepts(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(errors="replace"), self.token.encode())


class Gate:
    """Refuses a request before any route sees it, and hardens every response."""

    def __init__(self, app: ASGIApp, access: ViewerAccess) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, access = Request(scope), self._access
        shows_token = access.accepts(request.query_params.get("token", ""))
        refusal = self._refusal(request, shows_token)

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if shows_token and not refusal:
                    headers["set-cookie"] = f"{_COOKIE}={access.token}; Path={access.root}; HttpOnly; SameSite=Strict"
            await send(message)

        path = scope["path"].removeprefix(access.root) or "/"
        await (refusal or self._app)({**scope, "path": path}, receive, hardened)

    def _refusal(self, request: Request, shows_token: bool) -> PlainTextResponse | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if host not in self._access.hosts:
            return _refuse(403, "The viewer answers only at its loopback address.")
        if origin not in (None, f"http://{host}"):
            return _refuse(403, "The viewer answers only its own pages.")
        if shows_token:
            return None
        if not self._access.accepts(request.cookies.get(_COOKIE, "")):
            return _refuse(401, "This needs the viewer's token, which is new at every start.")
        # A cookie alone doesn't show who is asking: a page on another port counts as the same site.
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if foreign or (request.method not in ("GET", "HEAD") and not origin):
            return _refuse(403, "The viewer answers only its own pages.")
        return None


def _refuse(status: int, cause: str) -> PlainTextResponse:
    return PlainTextResponse(f"{cause} Open the address that `holdtrue serve` printed.\n", status)
