"""Members, their roles and their tokens. Of a token, only its hash is kept."""

import hashlib
import re
import secrets
import time
from dataclasses import field, replace

from holdtrue.index.audience import Audience
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.records import new_id
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import Strings, as_list
from holdtrue.sharing.workspace_wire import TOKEN_PREFIX
from holdtrue.workspace.projects import project_name
from holdtrue.workspace.storage.database import Database, Row

ROLES = ("reader", "writer", "reviewer", "admin")  # each may do all that those before it may
_NAME = re.compile(r"[^\W_][\w.@+-]{0,99}")  # a user name, or an email address
_NEVER = "none"  # clears an expiry
_COLUMNS = "m.id, m.name, m.role, m.projects, m.expires_at, m.subject, m.added_at"


class RoleError(HoldtrueError):
    """The member's role is too low."""


@frozen
class Member(Result):
    id: str  # owns the private notes, so a new member with an old name gets none of them
    name: str
    role: str
    projects: tuple[str, ...] = ()  # if any, the only ones that the member sees
    expires_at: str = ""  # the last day on which the token is taken
    subject: str = ""  # who they are to the OpenID Connect provider
    added_at: str = ""

    @property
    def audience(self) -> Audience:
        return Audience(self.id, self.projects)

    @property
    def expired(self) -> bool:
        if len(self.expires_at) > len(dates.today()):
            return self.expires_at <= dates.now()
        return bool(self.expires_at) and self.expires_at < dates.today()

    def has(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: str, to: str) -> None:
        if not self.has(role):
            instead = ' Meanwhile `learned` proposes a memory, and visibility "private" keeps a note.'
            raise RoleError(
                "role_too_low",
                f"It takes the role {role} to {to}, and {self.name} has the role {self.role}. Nothing was changed.",
                f"Ask an admin for that role.{instead if role == 'writer' else ''}",
            )


OPERATOR = Member("operator", "operator", "admin")
"""Whoever runs `holdtrue workspace` commands on the server."""


@frozen(kw_only=True)
class Issued(Result):
    name: str
    role: str
    token: str = field(repr=False)
    projects: tuple[str, ...]
    expires_at: str
    next_step: str = "Hand the token over now. It is not kept, and can't be shown again."


@frozen
class Listed(Result):
    members: tuple[Member, ...] = field(metadata=ALWAYS)


class Members:
    """Nothing is cached: every request asks the database, so that a removal holds at once in every process."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, role: str, *, projects: Strings = None, expires_at: str = "", subject: str = "") -> Issued:
        if not _NAME.fullmatch(name) or name.lower() == OPERATOR.name:
            step = f"Use up to 100 letters, digits and . _ @ + -, and not {OPERATOR.name!r}."
            raise HoldtrueError("bad_name", f"{shown(name)} can't name a member.", step)
        if not subject.isprintable():
            raise HoldtrueError("bad_subject", f"{shown(subject)} is not a subject.", "Copy it from the provider.")
        member = Member(
            new_id(), name, one_of("role", role, ROLES), _projects(projects), _expiry(expires_at), subject, dates.now()
        )
        token = _new_token()
        if not self._database.run(
            "INSERT INTO holdtrue_members VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
            *(member.id, name, member.role, ",".join(member.projects), member.expires_at),
            *(subject, member.added_at, _hash(token)),
        ):
            cause = f"A member has the name {name}{' or that subject' if subject else ''} already."
            raise HoldtrueError("member_exists", cause, "Choose another, or give them a new token with `rotate`.")
        return _issued(member, token)

    def list(self) -> Listed:
        rows = self._database.run(f"SELECT {_COLUMNS} FROM holdtrue_members m")
        return Listed(tuple(sorted(map(_member, rows), key=lambda member: member.name.lower())))

    def named(self, name: str) -> Member:
        if name.isprintable() and (found := self._one("WHERE lower(m.name) = lower(?)", name.strip())):
            return found
        raise HoldtrueError("not_found", f"No member is named {shown(name)}.", "See `holdtrue workspace member list`.")

    def remove(self, name: str) -> Member:
        member = self.named(name)
        with self._database.transaction():
            self._database.run("DELETE FROM holdtrue_members WHERE id = ?", member.id)
            self._sign_out_everywhere(member)
        return member

    def rotate(self, name: str, *, expires_at: str = "") -> Issued:
        """Replace a member's token, and sign them out of the viewer. The expiry stays, unless another is given."""
        member, token = self.named(name), _new_token()
        if expires_at:
            member = replace(member, expires_at=_expiry(expires_at))
        elif member.expired:
            cause = f"The token of {member.name} expired on {member.expires_at}, and so would a new one."
            raise HoldtrueError("expired", cause, f"Give a new expiry, or {_NEVER!r}.")
        with self._database.transaction():
            update = "UPDATE holdtrue_members SET token_hash = ?, expires_at = ? WHERE id = ?"
            self._database.run(update, _hash(token), member.expires_at, member.id)
            self._sign_out_everywhere(member)
        return _issued(member, token)

    def set_role(self, name: str, role: str) -> Member:
        member = replace(self.named(name), role=one_of("role", role, ROLES))
        self._database.run("UPDATE holdtrue_members SET role = ? WHERE id = ?", member.role, member.id)
        return member

    def with_token(self, token: str) -> Member | None:
        member = self._one("WHERE m.token_hash = ?", _hash(token))
        return member if member and not member.expired else None

    def with_identity(self, subject: str, email: str) -> Member | None:
        """The member whom a provider vouches for: by their subject or, if they were given none, by their name."""
        by_name = "m.subject = '' AND (m.name = ? OR lower(m.name) = lower(?))"
        return self._one(f"WHERE m.subject = ? OR ({by_name}) ORDER BY m.subject DESC", subject, subject, email)

    def sign_in(self, member: Member, ends: int) -> str:
        """Start a visit to the viewer that any process will honour, and return the secret for its cookie."""
        secret = secrets.token_urlsafe(32)
        with self._database.transaction():
            self._database.run("DELETE FROM holdtrue_sign_ins WHERE ends < ?", int(time.time()))
            self._database.run("INSERT INTO holdtrue_sign_ins VALUES (?, ?, ?)", _hash(secret), member.id, ends)
        return secret

    def signed_in(self, secret: str) -> Member | None:
        visiting = "JOIN holdtrue_sign_ins s ON s.member = m.id WHERE s.hash = ? AND s.ends > ?"
        return self._one(visiting, _hash(secret), int(time.time()))

    def sign_out(self, secret: str) -> None:
        self._database.run("DELETE FROM holdtrue_sign_ins WHERE hash = ?", _hash(secret))

    def _sign_out_everywhere(self, member: Member) -> None:
        self._database.run("DELETE FROM holdtrue_sign_ins WHERE member = ?", member.id)

    def _one(self, condition: str, *values: object) -> Member | None:
        rows = self._database.run(f"SELECT {_COLUMNS} FROM holdtrue_members m {condition}", *values)
        return _member(rows[0]) if rows else None


def _member(row: Row) -> Member:
    id, name, role, projects, *rest = row
    return Member(id, name, role, as_list(projects), *rest)


def _issued(member: Member, token: str) -> Issued:
    return Issued(
        name=member.name, role=member.role, token=token, projects=member.projects, expires_at=member.expires_at
    )


def _new_token() -> str:
    return TOKEN_PREFIX + secrets.token_hex(32)


def _hash(secret: str) -> str:
    """A secret of 256 random bits can't be guessed, so a fast hash will do."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _projects(given: Strings) -> tuple[str, ...]:
    return as_list(map(project_name, as_list(given)))


def _expiry(given: str) -> str:
    return "" if given.strip().lower() in ("", _NEVER) else dates.argument("expires_at", given)
