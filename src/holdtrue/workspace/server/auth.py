"""Whose a request is, by a member's token or their provider's, and whether it keeps to the limits."""

import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import jwt
from anyio import CapacityLimiter, to_thread
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.routes import build_resource_metadata_url
from pydantic import AnyHttpUrl, InstanceOf
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from holdtrue.model.errors import HoldtrueError
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX
from holdtrue.workspace.members import Member, Members
from holdtrue.workspace.server import refusals
from holdtrue.workspace.server.oidc import Provider
from holdtrue.workspace.server.options import ServerOptions

_PROVIDER_THREADS = 16

SECONDS = 900


class MemberToken(AccessToken):
    member: InstanceOf[Member]


class Auth:
    """It is the MCP SDK's token verifier."""

    def __init__(self, members: Members, options: ServerOptions) -> None:
        self.members = members
        self.options = options
        self.resource = f"{options.public_url}/mcp"
        self.provider = Provider(options) if options.issuer else None
        self._rate = refusals.Rate(options.rate_limit)
        self._provider_threads = CapacityLimiter(_PROVIDER_THREADS)  # a slow provider keeps no other token waiting

    async def verify_token(self, token: str) -> MemberToken | None:
        if (token := token.strip()).startswith(TOKEN_PREFIX):
            member = await to_thread.run_sync(self._holder, token)
        else:
            member = await to_thread.run_sync(self._vouched_for, token, limiter=self._provider_threads)
        # The token itself is left out, so that nothing further on can log it.
        return MemberToken(token="", client_id=member.id, scopes=[], member=member) if member else None

    async def admit(self, request: Request, member: Member | None) -> Receive:
        """Hold a request to the limits, and return a way to receive its body."""
        origin = request.headers.get("origin")
        own_hosts = (request.headers.get("host", "").lower(), urlsplit(self.options.public_url).netloc)
        if origin is not None and origin.lower().partition("://")[2] not in own_hosts:
            step = "Behind a proxy, the operator should pass the Host header on, or set --public-url."
            raise HoldtrueError("foreign_origin", "The workspace answers only its own pages.", step)
        if member:
            self._rate.count(member.id)
        return await refusals.bounded(request, self.options.size_limit)

    def _holder(self, token: str) -> Member | None:
        return self.members.holder(self.members.credentials.find(token, "token", "access"))

    def _vouched_for(self, token: str) -> Member | None:
        audiences = [self.options.audience] if self.options.audience else [self.resource, self.options.public_url]
        identity = self.provider.identify(token, audiences) if self.provider else None
        return self.members.with_identity(identity.subject, identity.email) if identity else None


class TokenRequired:
    """Lets a request with a member's token through to an application, and gives any other the SDK's 401."""

    def __init__(self, auth: Auth, app: ASGIApp, refusal: Callable[[HoldtrueError], Response]) -> None:
        self._auth = auth
        self._backend = BearerAuthBackend(auth)
        self._app = RequireAuthMiddleware(app, [], build_resource_metadata_url(AnyHttpUrl(auth.resource)))
        self._refusal = refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            if found := await self._backend.authenticate(request):
                scope["auth"], scope["user"] = found
                receive = await self._auth.admit(request, member_of(request))
        except HoldtrueError as error:
            await self._refusal(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def member_of(request: Request) -> Member:
    token: MemberToken = request.user.access_token
    return token.member


class Signer:
    def __init__(self, secret: str) -> None:
        self._secret = secret

    def sign(self, purpose: str, values: dict[str, Any]) -> str:
        return jwt.encode({"aud": purpose, "exp": int(time.time()) + SECONDS, "values": values}, self._secret, "HS256")

    def read(self, purpose: str, signed: str) -> dict[str, Any] | None:
        """None if it is not ours, is too old, or was signed for another purpose."""
        try:
            return dict(
                jwt.decode(signed.encode(errors="replace"), self._secret, ["HS256"], audience=purpose)["values"]
            )
        except jwt.PyJWTError:
            return None
