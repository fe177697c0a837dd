"""An outside OpenID Connect provider: checking its tokens, and signing people in through it."""

import os
import threading
import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlsplit

import httpx2
import jwt
from mcp.server.auth.provider import construct_redirect_uri

from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.result import Frozen
from holdtrue.sharing.workspace_wire import workspace_address
from holdtrue.workspace.server.options import CLIENT_SECRET, ServerOptions

# No shared-secret algorithm: with one, the provider's public key would serve as the secret.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_FAULTS = (httpx2.HTTPError, jwt.PyJWTError, ValueError, KeyError, TypeError, AttributeError)
_PATIENCE_SECONDS = 10
_KEYS_KEPT_SECONDS = 600
_ASKED_AT_MOST_EVERY = 1  # seconds, so that made-up tokens can't have us flood the provider
_CLOCK_SLACK_SECONDS = 30


class Identity(Frozen):
    subject: str
    email: str  # only if the provider has verified it


class Provider:
    def __init__(self, options: ServerOptions) -> None:
        try:
            workspace_address(options.issuer, insecure=options.insecure)
        except HoldtrueError:
            step = "Give the provider's https address, as its tokens have it in `iss`."
            raise HoldtrueError("bad_issuer", "The issuer's address can't be used.", step) from None
        self._issuer = options.issuer.rstrip("/")
        self._client_id = options.client_id
        self._client_secret = os.environ.get(CLIENT_SECRET, "")
        self._callback = f"{options.public_url}/sign-in/callback"
        self._metadata: dict[str, Any] = {}
        self._keys: list[jwt.PyJWK] = []
        self._asking = threading.Lock()
        self._asked_at = float("-inf")

    def identify(self, token: str, audiences: list[str]) -> Identity | None:
        """Whom an access token is for."""
        claims = self._claims(token, audiences)
        return _identity(claims) if claims else None

    def sign_in_address(self, state: str, code_challenge: str) -> str:
        self._key_for(None)
        return construct_redirect_uri(
            self._metadata["authorization_endpoint"],
            response_type="code",
            client_id=self._client_id,
            redirect_uri=self._callback,
            scope="openid email",
            state=state,
            nonce=state,
            code_challenge=code_challenge,
            code_challenge_method="S256",
        )

    def signed_in(self, code: str, state: str, code_verifier: str) -> Identity | None:
        """Who came back from the provider with this code."""
        self._key_for(None)
        form = {"grant_type": "authorization_code", "code": code, "code_verifier": code_verifier}
        form |= {"redirect_uri": self._callback, "client_id": self._client_id}
        basic = (quote(self._client_id), quote(self._client_secret, safe="")) if self._client_secret else None
        with suppress(*_FAULTS):
            tokens = _ask("POST", self._metadata["token_endpoint"], data=form, auth=basic)
            claims = self._claims(tokens["id_token"], [self._client_id])
            if not claims or claims.get("nonce") != state:
                return None
            if "email" not in claims and "userinfo_endpoint" in self._metadata:
                bearer = {"authorization": f"Bearer {tokens['access_token']}"}
                about = _ask("GET", self._metadata["userinfo_endpoint"], headers=bearer)
                claims = about if about["sub"] == claims["sub"] else claims
            return _identity(claims)
        return None

    def _claims(self, token: str, audiences: list[str]) -> dict[str, Any] | None:
        with suppress(jwt.PyJWTError, TypeError, ValueError):  # the last two: an algorithm that doesn't suit the key
            if key := self._key_for(jwt.get_unverified_header(token).get("kid")):
                claims = jwt.decode(
                    token,
                    key.key,
                    algorithms=_ALGORITHMS,
                    issuer=[self._issuer, f"{self._issuer}/"],
                    audience=audiences,
                    leeway=_CLOCK_SLACK_SECONDS,
                    options={"require": ["exp", "sub"]},
                )
                return claims if claims["sub"] and int(claims["exp"]) > time.time() else None
        return None

    def _key_for(self, id: str | None) -> jwt.PyJWK | None:
        """A key that is not known may be new, so it is refused only on an answer that was asked for after it came."""
        came_at = time.monotonic()
        if came_at - self._asked_at > _KEYS_KEPT_SECONDS or not self._known(id):
            with self._asking:
                if self._asked_at < came_at:
                    time.sleep(max(0, self._asked_at + _ASKED_AT_MOST_EVERY - time.monotonic()))
                    self._asked_at = time.monotonic()
                    self._fetch()
        if not self._keys:
            cause = f"The keys of {self._issuer} can't be fetched, so its word can't be checked."
            raise StoreError("issuer_unavailable", cause, "Try again shortly, or ask the operator to check --issuer.")
        return self._known(id)

    def _known(self, id: str | None) -> jwt.PyJWK | None:
        return next((key for key in self._keys if id in (None, key.key_id)), None)

    def _fetch(self) -> None:
        """A provider describes itself in OpenID Connect's way, or OAuth's. While it is away, its old keys serve."""
        parts = urlsplit(self._issuer)
        kinds = ("oauth-authorization-server", "openid-configuration")
        inserted = (f"{parts.scheme}://{parts.netloc}/.well-known/{kind}{parts.path}" for kind in kinds)
        for address in dict.fromkeys((f"{self._issuer}/.well-known/openid-configuration", *inserted)):
            with suppress(*_FAULTS):
                if (metadata := _ask("GET", address))["issuer"].rstrip("/") == self._issuer:
                    keys = jwt.PyJWKSet.from_dict(_ask("GET", metadata["jwks_uri"])).keys
                    self._metadata, self._keys = metadata, [key for key in keys if key.public_key_use in (None, "sig")]
                    return


def _identity(claims: dict[str, Any]) -> Identity:
    email = claims.get("email", "") if claims.get("email_verified") in (True, "true") else ""
    return Identity(claims["sub"], str(email))


def _ask(method: str, url: str, **content: Any) -> Any:
    return httpx2.request(method, url, timeout=_PATIENCE_SECONDS, **content).raise_for_status().json()
