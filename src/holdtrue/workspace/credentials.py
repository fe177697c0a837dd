"""The secrets that let somebody in: tokens, passwords, invitations, sign-ins and OAuth's. Only hashes are kept."""

import hashlib
import hmac
import json
import secrets
import time
from typing import Any, Literal

from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import new_id
from holdtrue.model.result import Frozen
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX
from holdtrue.workspace.storage import revoked
from holdtrue.workspace.storage.database import Database, Row

Kind = Literal["token", "password", "invitation", "sign_in", "client", "code", "access", "refresh", "spent"]
PASSWORD_CHARS = 10
_COLUMNS = "id, member, kind, name, made_at, ends, details"
_LIVE = "(ends = 0 OR ends > ?)"


class Credential(Frozen):
    id: str  # those of one OAuth grant share it
    member: str  # the member's id
    kind: Kind
    name: str
    made_at: str
    ends: int  # 0 for never
    details: dict[str, Any]


class Credentials:
    """Nothing is cached: every request asks the database, so that a revocation holds at once in every process."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(self, member: str, kind: Kind, *, name: str = "", ends: int = 0, id: str = "", **details: Any) -> str:
        """A new secret. All but those that travel once in an address have a shape that the secret gate knows."""
        secret = ("" if kind in ("invitation", "code") else TOKEN_PREFIX) + secrets.token_hex(32)
        self.keep(secret, Credential(id or new_id(), member, kind, name, dates.now(), ends, details))
        return secret

    def keep(self, secret: str, credential: Credential) -> None:
        self._database.run("DELETE FROM holdtrue_credentials WHERE ends BETWEEN 1 AND ?", int(time.time()))
        self._database.run(
            "INSERT INTO holdtrue_credentials VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(_hash(secret), credential.id, credential.member, credential.kind, credential.name),
            *(credential.made_at, credential.ends, json.dumps(credential.details)),
        )

    def find(self, secret: str, *kinds: Kind) -> Credential | None:
        found = self._select("hash = ?", _hash(secret))
        return found[0] if found and found[0].kind in kinds else None

    def of(self, member: str, *kinds: Kind) -> list[Credential]:
        return [credential for credential in self._select("member = ?", member) if credential.kind in kinds]

    def spend(self, secret: str) -> bool:
        """Use up a secret that is good once. Of two processes that try at the same time, one succeeds."""
        update = "UPDATE holdtrue_credentials SET kind = 'spent' WHERE hash = ? AND kind != 'spent' RETURNING id"
        return bool(self._database.run(update, _hash(secret)))

    def make_lasting(self, secret: str) -> None:
        self._database.run("UPDATE holdtrue_credentials SET ends = 0 WHERE hash = ?", _hash(secret))

    def revoke(self, credential: Credential) -> None:
        """With all else of its grant."""
        self._delete("member = ? AND id = ?", credential.member, credential.id)

    def revoke_again(self, id: str) -> None:
        self._delete("id = ?", id)

    def revoke_all(self, member: str, *kinds: Kind) -> None:
        """Those of these kinds, or else every one."""
        among = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        self._delete(f"member = ? {among}", member, *kinds)

    def set_password(self, member: str, password: str) -> None:
        """It ends every sign-in."""
        salt = secrets.token_hex(16)
        stretched = _stretched(password, salt)
        with self._database.transaction():
            self.revoke_all(member, "password", "invitation", "sign_in")
            self.issue(member, "password", salt=salt, stretched=stretched)

    def is_password(self, member: str, password: str) -> bool:
        """It takes as long for somebody who has none."""
        stored = next((found.details for found in self.of(member, "password")), {"salt": "", "stretched": ""})
        return hmac.compare_digest(_stretched(password, stored["salt"]), stored["stretched"])

    def _delete(self, condition: str, *values: str) -> None:
        gone = self._database.run(f"DELETE FROM holdtrue_credentials WHERE {condition} RETURNING id, kind", *values)
        revoked.note(self._database, "credential", {id for id, kind in gone if kind != "sign_in"})  # those are brief

    def _select(self, condition: str, value: str) -> list[Credential]:
        select = f"SELECT {_COLUMNS} FROM holdtrue_credentials WHERE {condition} AND {_LIVE} ORDER BY made_at, id"
        return [_credential(row) for row in self._database.run(select, value, int(time.time()))]


def require_good_password(password: str) -> None:
    if password.strip().startswith(TOKEN_PREFIX):
        raise HoldtrueError("bad_password", "A token is an agent's, and can't be a password.", "Choose another.")
    if len(password) < PASSWORD_CHARS:
        cause = f"A password needs at least {PASSWORD_CHARS} characters."
        raise HoldtrueError("bad_password", cause, "Choose a longer one, such as a few unrelated words.")


def _credential(row: Row) -> Credential:
    id, member, kind, name, made_at, ends, details = row
    return Credential(id, member, kind, name, made_at, ends, json.loads(details))


def _hash(secret: str) -> str:
    """A secret of 256 random bits can't be guessed, so a fast hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _stretched(password: str, salt: str) -> str:
    return hashlib.scrypt(password.encode(errors="replace"), salt=salt.encode(), n=2**14, r=8, p=5).hex()
