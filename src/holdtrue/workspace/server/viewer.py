"""The viewer for a team: the same pages, behind a sign-in, each drawn from the signed-in member's session."""

from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from holdtrue.content.pages.render import environment
from holdtrue.core.index.view import Entry
from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.web import app as laptop
from holdtrue.surfaces.web.security import HEADERS
from holdtrue.surfaces.web.visit import Rights, Site
from holdtrue.workspace import changes
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.members import Member
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.server import pages
from holdtrue.workspace.server.auth import Auth, Signer
from holdtrue.workspace.server.oauth import OAuth
from holdtrue.workspace.server.sign_in import SignIn

_SITES_KEPT = 32  # each holds one member's counts; the others' are worked out again


class _MembersRights(Rights):
    def __init__(self, session: MemberSession) -> None:
        self._session = session

    def has(self, role: str) -> bool:
        return self._session.who.has(role)

    def may_change(self, entry: Entry) -> bool:
        is_everywhere = entry.tree.shared and not entry.record.project
        return super().may_change(entry) and not (is_everywhere and self._session.who.projects)

    def may_move(self, entry: Entry) -> bool:
        is_theirs = not entry.tree.shared or changes.may_withdraw(self._session, entry.record.id, entry.record.author)
        return self.has("writer") and self.may_change(entry) and is_theirs


class TeamViewer:
    def __init__(self, workspace: Workspace, auth: Auth, oauth: OAuth, signer: Signer) -> None:
        templates = environment(Path(__file__).parent / "templates", laptop.TEMPLATES)
        self._auth = auth
        self._sign_in = SignIn(auth, signer, templates)
        self._pages = Starlette(routes=[*pages.member_routes, *pages.connect_routes(oauth), *laptop.routes()])

        @lru_cache(_SITES_KEPT)
        def site_of(member: Member) -> tuple[Site, MemberSession]:
            session = workspace.session(member, "viewer")
            return Site(session, "", templates, rights=_MembersRights(session)), session

        self._site_of = site_of

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({name: value for name, value in HEADERS.items() if name not in headers})
            await send(message)

        if scope["path"].startswith("/static/"):
            await self._pages(scope, receive, hardened)
            return
        try:
            response = await self._answer(Request(scope, receive))
        except HoldtrueError as error:
            response = self._sign_in.refusal(error)
        await response(scope, receive, hardened)

    async def _answer(self, request: Request) -> Response:
        member = await self._sign_in.member(request)
        request = Request(request.scope, await self._auth.admit(request, member))
        needs_origin = request.method not in ("GET", "HEAD") and request.url.path not in ("/sign-in", "/join")
        if needs_origin and "origin" not in request.headers:
            raise HoldtrueError("foreign_origin", "The workspace answers only its own pages.", "Use its forms.")
        if member and not self._sign_in.handles(request):
            return await self._page(request, member)
        return await self._sign_in.answer(request)

    def _address(self, request: Request) -> str:
        """Where members reach the workspace. One that listens everywhere, and was not told, goes by the request."""
        public_url = self._auth.options.public_url
        return str(request.base_url).rstrip("/") if urlsplit(public_url).hostname in ("0.0.0.0", "::") else public_url

    async def _page(self, request: Request, member: Member) -> Response:
        """Whatever the laptop's viewer answers, without the server's paths."""
        site, session = self._site_of(member)
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        given = {"address": self._address(request)}
        await self._pages({**request.scope, "path_params": given, "site": site}, request.receive, keep)
        start, *parts = messages
        body = b"".join(part["body"] for part in parts)
        headers = {name.decode(): value.decode() for name, value in start["headers"] if name != b"content-length"}
        is_image = headers.get("content-type", "").startswith("image/")
        return Response(body if is_image else session.without_server_paths(body.decode()), start["status"], headers)
