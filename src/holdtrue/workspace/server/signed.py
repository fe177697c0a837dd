"""Values that a browser carries for a few minutes, signed so that any process can take them back."""

import time
from typing import Any

import jwt

SECONDS = 900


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
