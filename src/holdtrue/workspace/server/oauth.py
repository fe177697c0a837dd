"""The workspace as an OAuth server, for chat clients. The MCP SDK speaks the protocol, and this keeps its books.

A client registers itself and sends the member to the consent page. What it gets then is an agent's token.
"""

import logging
import time
from typing import Any

from anyio import to_thread
from mcp.server.auth.provider import (
    AccessToken,
    AuthorizationCode,
    AuthorizationParams,
    AuthorizeError,
    OAuthAuthorizationServerProvider,
    RefreshToken,
    RegistrationError,
    TokenError,
)
from mcp.server.auth.routes import create_auth_routes, create_protected_resource_routes
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.shared.auth import OAuthClientInformationFull as Client
from mcp.shared.auth import OAuthToken
from pydantic import AnyHttpUrl, AnyUrl
from starlette.routing import Route

from holdtrue.model import dates
from holdtrue.model.records import new_id
from holdtrue.model.text import inert, one_line, shorten
from holdtrue.sharing.workspace_wire import is_loopback
from holdtrue.workspace.credentials import Credential, Kind
from holdtrue.workspace.members import SCOPES, Member
from holdtrue.workspace.server import refusals
from holdtrue.workspace.server.auth import Auth, Signer

_CODE_SECONDS = 300
_ACCESS_SECONDS = 3600
_REFRESH_SECONDS = 30 * 24 * 3600
_UNUSED_CLIENT_SECONDS = 24 * 3600  # anybody may register one, so it lasts only once a member has consented to it
_CLIENT_BYTES = 10_000
_REGISTRATIONS_A_MINUTE = 60
_NOT_FOR_REDIRECTS = ("javascript", "data", "vbscript", "file", "blob")
_log = logging.getLogger(__name__)


class OAuth(OAuthAuthorizationServerProvider[AuthorizationCode, RefreshToken, AccessToken]):
    def __init__(self, auth: Auth, signer: Signer) -> None:
        self._auth, self._signer = auth, signer
        self._credentials = auth.members.credentials
        self._registrations = refusals.Rate(_REGISTRATIONS_A_MINUTE)
        address = AnyHttpUrl(auth.options.public_url)
        self.is_offered = address.scheme == "https" or address.host in ("localhost", "127.0.0.1", "[::1]")

    def routes(self) -> list[Route]:
        """A client takes the first server that is named. The provider is that one, unless people sign in through us."""
        options = self._auth.options
        ours = [_as_written(options.public_url)] if self.is_offered else []
        theirs = [_as_written(options.issuer)] if options.issuer else []
        servers = [*ours, *theirs] if options.client_id else theirs or ours
        scopes = list(SCOPES) if servers[:1] == ours else None
        resource = _as_written(self._auth.resource)
        described = create_protected_resource_routes(resource, servers, scopes, "Holdtrue") if servers else []
        if not ours:
            _log.warning("Chat clients can't connect by OAuth until --public-url gives an https address.")
            return described
        registration = ClientRegistrationOptions(enabled=True)
        return [*described, *create_auth_routes(self, ours[0], None, registration, RevocationOptions(enabled=True))]

    # Clients

    async def register_client(self, client_info: Client) -> None:
        self._registrations.count("anybody")
        if not all(map(_is_safe_redirect, client_info.redirect_uris or ())):
            raise RegistrationError("invalid_redirect_uri", "Use https, loopback or an app's scheme, with no fragment.")
        if len(client_info.model_dump_json()) > _CLIENT_BYTES:
            raise RegistrationError("invalid_client_metadata", f"The limit is {_CLIENT_BYTES:,} bytes.")
        # Clients often register with scopes of their own habit, and then ask for those that we name.
        client_info.scope = " ".join((*SCOPES, "offline_access"))
        name = shorten(inert(one_line(client_info.client_name or "")), 60) or "An unnamed client"
        details = client_info.model_dump(mode="json", exclude_none=True)
        client = Credential(new_id(), "", "client", name, dates.now(), _after(_UNUSED_CLIENT_SECONDS), details)
        await to_thread.run_sync(self._credentials.keep, client_info.client_id, client)

    async def get_client(self, client_id: str) -> Client | None:
        found = await to_thread.run_sync(self._credentials.find, client_id, "client")
        return Client.model_validate(found.details) if found else None

    # Consent

    async def authorize(self, client: Client, params: AuthorizationParams) -> str:
        public_url = self._auth.options.public_url
        if params.resource and params.resource.rstrip("/").removesuffix("/mcp").lower() != public_url.lower():
            raise AuthorizeError("invalid_target", f"This server gives tokens for {self._auth.resource} only.")
        scopes = [scope for scope in SCOPES if scope in (params.scopes or ())] or list(SCOPES)
        asked = {**params.model_dump(mode="json"), "scopes": scopes, "client_id": client.client_id}
        return f"{public_url}/consent?request={self._signer.sign('consent', asked)}"

    def asked(self, request: str) -> tuple[str, dict[str, Any]] | None:
        """The client's name and what it asks for, from the address that `authorize` gave."""
        asked = self._signer.read("consent", request)
        client = self._credentials.find(asked["client_id"], "client") if asked else None
        return (client.name, asked) if client and asked else None

    def consent(self, member: Member, name: str, asked: dict[str, Any]) -> str:
        """The code that the client exchanges for its tokens."""
        self._credentials.make_lasting(asked["client_id"])
        return self._credentials.issue(member.id, "code", name=name, ends=_after(_CODE_SECONDS), **asked)

    # Tokens

    async def load_authorization_code(self, client: Client, authorization_code: str) -> AuthorizationCode | None:
        found = await to_thread.run_sync(self._unspent, authorization_code, "code")
        return AuthorizationCode(code=authorization_code, expires_at=found.ends, **found.details) if found else None

    async def load_refresh_token(self, client: Client, refresh_token: str) -> RefreshToken | None:
        found = await to_thread.run_sync(self._unspent, refresh_token, "refresh")
        return RefreshToken(token=refresh_token, expires_at=found.ends, **found.details) if found else None

    async def load_access_token(self, token: str) -> AccessToken | None:
        found = await to_thread.run_sync(self._credentials.find, token, "access")
        return AccessToken(token=token, expires_at=found.ends, **found.details) if found else None

    async def exchange_authorization_code(self, client: Client, authorization_code: AuthorizationCode) -> OAuthToken:
        return _granted(await to_thread.run_sync(self._exchange, authorization_code.code, authorization_code.scopes))

    async def exchange_refresh_token(
        self, client: Client, refresh_token: RefreshToken, scopes: list[str]
    ) -> OAuthToken:
        return _granted(await to_thread.run_sync(self._exchange, refresh_token.token, scopes))

    async def revoke_token(self, token: AccessToken | RefreshToken) -> None:
        if found := await to_thread.run_sync(self._credentials.find, token.token, "access", "refresh"):
            await to_thread.run_sync(self._credentials.revoke, found)

    def _unspent(self, secret: str, kind: Kind) -> Credential | None:
        """One that comes a second time may have been stolen, so its whole grant ends."""
        found = self._credentials.find(secret, kind, "spent")
        if found and found.kind == "spent":
            self._credentials.revoke(found)
            return None
        return found

    def _exchange(self, secret: str, scopes: list[str]) -> OAuthToken | None:
        old = self._credentials.find(secret, "code", "refresh")
        if not (old and self._auth.members.holder(old) and self._credentials.spend(secret)):
            return None
        grant = {"id": old.id, "name": old.name, "client_id": old.details["client_id"]}
        issue = self._credentials.issue
        return OAuthToken(
            access_token=issue(old.member, "access", ends=_after(_ACCESS_SECONDS), scopes=scopes, **grant),
            refresh_token=issue(
                old.member, "refresh", ends=_after(_REFRESH_SECONDS), scopes=old.details["scopes"], **grant
            ),
            expires_in=_ACCESS_SECONDS,
            scope=" ".join(scopes),
        )


def _granted(tokens: OAuthToken | None) -> OAuthToken:
    if tokens is None:
        raise TokenError("invalid_grant", "It was used already, or its member has left.")
    return tokens


def _after(seconds: int) -> int:
    return int(time.time()) + seconds


def _is_safe_redirect(uri: AnyUrl) -> bool:
    is_exposed = uri.scheme == "http" and not is_loopback((uri.host or "").strip("[]"))
    return not (is_exposed or uri.fragment or uri.scheme in _NOT_FOR_REDIRECTS)


def _as_written(url: str) -> AnyHttpUrl:
    """Without the slash that an address with no path would be given, since clients compare it letter by letter."""
    return AuthSettings.model_validate({"issuer_url": url, "resource_server_url": None}).issuer_url
