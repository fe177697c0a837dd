"""Tokens from an OpenID Connect provider: signed by its keys, for this workspace, and in date."""

import time
from typing import Any

import httpx2
import jwt

from holdtrue.model.errors import HoldtrueError, StoreError
from holdtrue.model.frozen import frozen
from holdtrue.sharing.workspace_wire import workspace_address

# No shared-secret algorithm: with one, the provider's public key would serve as the secret.
_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
_PATIENCE_SECONDS = 10
_KEYS_KEPT_SECONDS = 600
_ASKED_AT_MOST_EVERY = 5  # seconds, so that made-up tokens can't have us flood the provider
_CLOCK_SLACK_SECONDS = 30


@frozen
class Identity:
    subject: str
    email: str  # only if the provider has verified it
    expires: int


class Provider:
    def __init__(self, issuer: str, audiences: list[str], *, insecure: bool = False) -> None:
        try:
            workspace_address(issuer, insecure=insecure)
        except HoldtrueError:
            step = "Give the provider's https address, as its tokens have it in `iss`."
            raise HoldtrueError("bad_issuer", "The issuer's address can't be used.", step) from None
        self._issuer = issuer
        self._audiences = audiences
        self._keys: list[jwt.PyJWK] = []
        self._fetched_at = self._asked_at = float("-inf")

    def identify(self, token: str) -> Identity | None:
        try:
            key = self._key(jwt.get_unverified_header(token).get("kid"))
            claims = jwt.decode(
                token,
                key.key,
                algorithms=_ALGORITHMS,
                issuer=[self._issuer.rstrip("/"), self._issuer.rstrip("/") + "/"],
                audience=self._audiences,
                leeway=_CLOCK_SLACK_SECONDS,
                options={"require": ["exp", "sub"]},
            )
        except (jwt.PyJWTError, TypeError, ValueError):  # the last two: an algorithm that doesn't suit the key
            return None
        if not claims["sub"] or int(claims["exp"]) <= time.time():
            return None
        email = claims.get("email", "") if claims.get("email_verified") in (True, "true") else ""
        return Identity(claims["sub"], str(email), int(claims["exp"]))

    def _key(self, id: str | None) -> jwt.PyJWK:
        """A key that is not known may be a new one, so it is worth asking for."""
        now = time.monotonic()
        is_wanted = now - self._fetched_at > _KEYS_KEPT_SECONDS or not self._known(id)
        if is_wanted and now - self._asked_at > _ASKED_AT_MOST_EVERY:
            self._asked_at = now
            if keys := self._fetch():
                self._keys, self._fetched_at = keys, now
        if not self._keys:
            cause = f"The keys of {self._issuer} can't be fetched, so its tokens can't be checked."
            raise StoreError("issuer_unavailable", cause, "Try again shortly, or ask the operator to check --issuer.")
        if key := self._known(id):
            return key
        raise jwt.InvalidKeyError

    def _known(self, id: str | None) -> jwt.PyJWK | None:
        return next((key for key in self._keys if id in (None, key.key_id)), None)

    def _fetch(self) -> list[jwt.PyJWK]:
        try:
            described = _get(f"{self._issuer.rstrip('/')}/.well-known/openid-configuration")
            keys = jwt.PyJWKSet.from_dict(_get(described["jwks_uri"])).keys
        except (httpx2.HTTPError, jwt.PyJWTError, ValueError, KeyError, TypeError):
            return []
        return [key for key in keys if key.public_key_use in (None, "sig")]


def _get(url: str) -> Any:
    return httpx2.get(url, timeout=_PATIENCE_SECONDS).raise_for_status().json()
