"""The viewer for a team: the same pages, behind a sign-in, each drawn from the signed-in member's session."""

import time
from functools import lru_cache
from pathlib import Path
from urllib.parse import parse_qsl

from anyio import to_thread
from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Message, Receive, Scope, Send

from holdtrue.model.errors import HoldtrueError
from holdtrue.pages.render import environment
from holdtrue.web import app as laptop
from holdtrue.web.security import HEADERS
from holdtrue.web.visit import Site
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.members import Member
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.server import member_pages, refusals
from holdtrue.workspace.server.door import Door

COOKIE = "holdtrue_workspace"
_VISIT_SECONDS = 12 * 3600
_SITES_KEPT = 32  # each holds one member's counts; the others' are worked out again


class Viewer:
    def __init__(self, workspace: Workspace, door: Door) -> None:
        self._door = door
        self._templates = environment(Path(__file__).parent / "templates", laptop.TEMPLATES)
        self._pages = Starlette(routes=[*member_pages.routes, *laptop.routes()])

        @lru_cache(_SITES_KEPT)
        def site_of(member: Member) -> tuple[Site, MemberSession]:
            session = workspace.session(member, "viewer")
            return Site(session, "", self._templates), session

        self._site_of = site_of

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["path"].startswith("/static/"):
            await self._pages(scope, receive, hardened)
            return
        try:
            response = await self._answer(Request(scope, receive))
        except HoldtrueError as error:
            response = self._sign_in_page(refusals.STATUSES.get(error.code, 400), error, offers_form=False)
        await response(scope, receive, hardened)

    async def _answer(self, request: Request) -> Response:
        secret = request.cookies.get(COOKIE, "")
        member = await to_thread.run_sync(self._door.members.signed_in, secret) if secret else None
        request = Request(request.scope, await self._door.admit(request, member))
        posted = request.url.path if request.method == "POST" else ""
        if request.method not in ("GET", "HEAD") and "origin" not in request.headers and posted != "/sign-in":
            raise HoldtrueError("foreign_origin", "The workspace answers only its own pages.", "Use its forms.")
        if posted == "/sign-in":
            return await self._sign_in(request)
        if posted == "/sign-out":
            return await self._sign_out(secret)
        if not member:
            return self._sign_in_page(401)
        return RedirectResponse("/", 303) if request.url.path == "/sign-in" else await self._page(request, member)

    async def _sign_in(self, request: Request) -> Response:
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        token = await self._door.verify_token(form.get("token", ""))
        if not token:
            cause = "That token is wrong, has expired, or was replaced."
            return self._sign_in_page(401, HoldtrueError("bad_token", cause, "Ask an admin for a new one."))
        ends = int(time.time()) + _VISIT_SECONDS
        secret = await to_thread.run_sync(self._door.members.sign_in, token.member, min(ends, token.expires_at or ends))
        response = RedirectResponse("/", 303)
        is_https = request.headers.get("origin", "").startswith("https:")  # a proxy hides the scheme, but not this
        response.set_cookie(COOKIE, secret, _VISIT_SECONDS, secure=is_https, httponly=True, samesite="lax")
        return response

    async def _sign_out(self, secret: str) -> Response:
        await to_thread.run_sync(self._door.members.sign_out, secret)
        response = RedirectResponse("/sign-in", 303)
        response.delete_cookie(COOKIE)
        return response

    def _sign_in_page(self, status: int, error: HoldtrueError | None = None, *, offers_form: bool = True) -> Response:
        page = self._templates.get_template("sign_in.html")
        html = page.render(site="Holdtrue", root="", error=error, offers_form=offers_form)
        return HTMLResponse(html, status, refusals.headers_for(error) if error else None)

    async def _page(self, request: Request, member: Member) -> Response:
        """Whatever the laptop's viewer answers, without the server's paths."""
        site, session = self._site_of(member)
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        with session.confined():
            await self._pages({**request.scope, "path_params": {}, "site": site}, request.receive, keep)
        start, *parts = messages
        body = b"".join(part["body"] for part in parts)
        headers = {name.decode(): value.decode() for name, value in start["headers"] if name != b"content-length"}
        is_image = headers.get("content-type", "").startswith("image/")
        return Response(body if is_image else session.without_server_paths(body.decode()), start["status"], headers)
