"""Who gets in: a member's token or their provider's, within the limits, and never from another site's page."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from anyio import to_thread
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
from holdtrue.workspace.server import limits
from holdtrue.workspace.server.oidc import Provider
from holdtrue.workspace.server.options import Options


class MemberToken(AccessToken):
    member: InstanceOf[Member]


class Door:
    """It is the MCP SDK's token verifier, and the viewer's."""

    def __init__(self, members: Members, options: Options) -> None:
        self.members = members
        self.resource = f"{options.public_url}/mcp"
        self._options = options
        self._rate = limits.Rate(options.rate_limit)
        audiences = [options.audience] if options.audience else [self.resource, options.public_url]
        self._provider = Provider(options.issuer, audiences, insecure=options.insecure) if options.issuer else None

    async def verify_token(self, token: str) -> MemberToken | None:
        return await to_thread.run_sync(self._verified, token.strip())

    async def admit(self, request: Request, member: Member | None) -> Receive:
        """Hold a request to the limits, and return a way to receive its body."""
        origin = request.headers.get("origin")
        own_hosts = (request.headers.get("host", "").lower(), urlsplit(self._options.public_url).netloc)
        if origin is not None and origin.lower().partition("://")[2] not in own_hosts:
            step = "Behind a proxy, the operator should pass the Host header on, or set --public-url."
            raise HoldtrueError("foreign_origin", "The workspace answers only its own pages.", step)
        if member:
            self._rate.count(member)
        return await limits.bounded(request, self._options.size_limit)

    def for_tokens(self, app: ASGIApp, refusal: Callable[[HoldtrueError], Response]) -> ASGIApp:
        return _Bearers(self, app, refusal, describes_issuer=self._provider is not None)

    def _verified(self, token: str) -> MemberToken | None:
        member, expires = None, None
        if token.startswith(TOKEN_PREFIX):
            member = self.members.with_token(token)
            expires = _end_of(member.expires_at) if member and member.expires_at else None
        elif self._provider and (identity := self._provider.identify(token)):
            member, expires = self.members.with_identity(identity.subject, identity.email), identity.expires
        if member is None:
            return None
        # The token itself is left out, so that nothing further on can log it.
        return MemberToken(token="", client_id=member.id, scopes=[], expires_at=expires, member=member)


class _Bearers:
    """Lets a request with a member's token through to an application, and gives any other the SDK's 401."""

    def __init__(
        self, door: Door, app: ASGIApp, refusal: Callable[[HoldtrueError], Response], *, describes_issuer: bool
    ) -> None:
        metadata = build_resource_metadata_url(AnyHttpUrl(door.resource)) if describes_issuer else None
        self._door = door
        self._backend = BearerAuthBackend(door)
        self._app = RequireAuthMiddleware(app, [], metadata)
        self._refusal = refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            if found := await self._backend.authenticate(request):
                scope["auth"], scope["user"] = found
                receive = await self._door.admit(request, member_of(request))
        except HoldtrueError as error:
            await self._refusal(error)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def member_of(request: Request) -> Member:
    token: MemberToken = request.user.access_token
    return token.member


def _end_of(expiry: str) -> int:
    """A day is good until its end."""
    moment = datetime.fromisoformat(expiry).replace(tzinfo=UTC)
    return int(moment.timestamp() + (0 if "T" in expiry else timedelta(days=1).total_seconds()))
