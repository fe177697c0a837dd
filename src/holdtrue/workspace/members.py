"""Members and their roles, and what lets each in: a person signs in, and an agent has a token.

changes.py says which role each change takes.
"""

import re
import time
from dataclasses import field, replace
from datetime import UTC, datetime, timedelta

from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.records import new_id
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import Strings, as_list, one_line
from holdtrue.workspace.credentials import Credential, Credentials, require_good_password
from holdtrue.workspace.projects import label_of
from holdtrue.workspace.storage import revoked
from holdtrue.workspace.storage.database import Database, Row

ROLES = ("reader", "writer", "reviewer", "admin")  # each may do all that those before it may
_NAME = re.compile(r"[^\W_][\w.@+-]{0,99}")  # a user name, or an email address
_NEVER = "none"  # clears an expiry
READ, WRITE = SCOPES = ("read", "write")  # with only the first, a token has the role reader
_INVITATION_SECONDS = 7 * 24 * 3600
_TOKEN_NAME_CHARS = 80


class RoleError(HoldtrueError):
    """The member's role is too low."""


class Member(Result):
    id: str  # owns the private notes, so a new member with an old name gets none of them
    name: str
    role: str
    projects: tuple[str, ...] = ()  # if any, the only ones that the member sees
    expires_at: str = ""  # the last day on which they are let in
    subject: str = ""  # who they are to the OpenID Connect provider
    added_at: str = ""
    former_ids: tuple[str, ...] = ()  # these own the private notes that were set aside; see `Members.start_afresh`
    handed_out: bool | None = None  # an admin has seen what lets them in
    read_only: bool | None = None  # of one request: its token lacks the scope to write

    @property
    def expired(self) -> bool:
        return 0 < end_of(self.expires_at) <= time.time()

    def has(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: str, to: str) -> None:
        instead = ' Meanwhile `learned` proposes a memory, and visibility "private" keeps a note.'
        if self.read_only and not self.has(role):
            cause = f"It takes the role {role} to {to}, and this token may only read. Nothing was changed."
            raise RoleError("role_too_low", cause, f"Connect again with the scope `write`.{instead}")
        if not self.has(role):
            raise RoleError(
                "role_too_low",
                f"It takes the role {role} to {to}, and {self.name} has the role {self.role}. Nothing was changed.",
                f"Ask an admin for that role.{instead if role == 'writer' else ''}",
            )


OPERATOR = Member("operator", "operator", "admin")
"""Whoever runs `holdtrue workspace` commands on the server."""


class Issued(Result, kw_only=True):
    name: str
    role: str
    token: str = field(default="", repr=False)  # for an agent
    invitation: str = field(default="", repr=False)  # for the person, good once
    projects: tuple[str, ...]
    expires_at: str
    next_step: str = "Hand it over now. It is not kept, and can't be shown again."


class Listed(Result):
    members: tuple[Member, ...] = field(metadata=ALWAYS)


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.credentials = Credentials(database)

    def add(self, name: str, role: str, *, projects: Strings = None, expires_at: str = "", subject: str = "") -> Member:
        """Nothing lets them in yet, unless a provider vouches for them."""
        if not _NAME.fullmatch(name) or name.lower() == OPERATOR.name:
            step = f"Use up to 100 letters, digits and . _ @ + -, and not {OPERATOR.name!r}."
            raise HoldtrueError("bad_name", f"{shown(name)} can't name a member.", step)
        if not subject.isprintable():
            raise HoldtrueError("bad_subject", f"{shown(subject)} is not a subject.", "Copy it from the provider.")
        member = Member(
            new_id(), name, one_of("role", role, ROLES), _projects(projects), _expiry(expires_at), subject, dates.now()
        )
        if not self._database.run(
            "INSERT INTO holdtrue_members VALUES (?, ?, ?, ?, ?, ?, ?, '', 0) ON CONFLICT DO NOTHING RETURNING id",
            *(member.id, name, member.role, ",".join(member.projects), member.expires_at, subject, member.added_at),
        ):
            cause = f"A member has the name {name}{' or that subject' if subject else ''} already."
            raise HoldtrueError("member_exists", cause, "Choose another, or give them a new token or invitation.")
        return member

    def list(self) -> Listed:
        rows = self._database.run("SELECT * FROM holdtrue_members")
        return Listed(tuple(sorted(map(_member, rows), key=lambda member: member.name.lower())))

    def named(self, name: str) -> Member:
        if found := self._named(name):
            return found
        raise HoldtrueError("not_found", f"No member is named {shown(name)}.", "See `holdtrue workspace member list`.")

    def remove(self, name: str) -> Member:
        member = self.named(name)
        self.remove_by_id(member.id)
        return member

    def remove_by_id(self, id: str) -> None:
        with self._database.transaction():
            self._database.run("DELETE FROM holdtrue_members WHERE id = ?", id)
            self.credentials.revoke_all(id)
            revoked.note(self._database, "member", [id])

    def change(self, name: str, *, role: str = "", projects: Strings = None, expires_at: str | None = None) -> Member:
        """Set what is given. No projects means all."""
        member = was = self.named(name)
        if role:
            member = replace(member, role=one_of("role", role, ROLES))
        if projects is not None:
            member = replace(member, projects=_projects(projects))
        if expires_at not in (None, member.expires_at):
            member = replace(member, expires_at=_expiry(expires_at or ""))
        return self._save(was, member)

    # What lets a member in

    def issue(self, member: Member, *, token: bool = False, invitation: bool = False) -> Issued:
        """A token replaces all of the member's others, and signs them out. An invitation lets them set a password."""
        self.require_current(member)
        issued = Issued(name=member.name, role=member.role, projects=member.projects, expires_at=member.expires_at)
        with self._database.transaction():
            if token:
                self.credentials.revoke_all(member.id, "token", "sign_in", "code", "access", "refresh")
                issued = replace(issued, token=self.new_token(member, "First token"))
            if invitation:
                self.credentials.revoke_all(member.id, "invitation")
                ends = int(time.time()) + _INVITATION_SECONDS
                issued = replace(issued, invitation=self.credentials.issue(member.id, "invitation", ends=ends))
        return issued

    def require_current(self, member: Member) -> None:
        if member.expired:
            cause = f"The membership of {member.name} expired on {member.expires_at}."
            raise HoldtrueError("expired", cause, f"Give it a new expiry, or {_NEVER!r}.")

    def new_token(self, member: Member, name: str, *, expires_at: str = "", **limits: Strings) -> str:
        """`limits` may be `scopes` and `projects`."""
        if not 0 < len(name := one_line(name)) <= _TOKEN_NAME_CHARS or not name.isprintable():
            step = f"Name it after the agent that will use it, in up to {_TOKEN_NAME_CHARS} characters."
            raise HoldtrueError("bad_name", "That can't name a token.", step)
        details = {key: as_list(value) for key, value in limits.items() if value}
        return self.credentials.issue(member.id, "token", name=name, ends=end_of(_expiry(expires_at)), id="", **details)

    def start_afresh(self, member: Member, *, is_new: bool = False) -> Member:
        """Before an admin gets a member's token or invitation: all else stops, and no private note comes with it."""
        with self._database.transaction():
            self.credentials.revoke_all(member.id)
            former = () if is_new else (*member.former_ids, member.id)
            return self._save(member, replace(member, id=new_id(), former_ids=former, handed_out=True))

    def take_back(self, member: Member) -> Member:
        """When the operator or a provider lets a member in, whatever an admin has seen stops working."""
        if not member.handed_out:
            return member
        with self._database.transaction():
            self.credentials.revoke_all(member.id)
            return self._save(member, replace(member, handed_out=None))

    def forget_former_ids(self, member: Member) -> Member:
        return self._save(member, replace(member, former_ids=()))

    def accept(self, invitation: str, password: str) -> Member:
        credential = self.credentials.find(invitation.strip(), "invitation")
        member = self.holder(credential)
        require_good_password(password)
        if not (member and credential and self.credentials.spend(invitation.strip())):
            cause = "That invitation is wrong, was used already, or is over a week old."
            raise HoldtrueError("bad_invitation", cause, "Sign in with your password, or ask for a new one.")
        self.credentials.revoke(credential)
        self.credentials.set_password(member.id, password)
        return member

    # Who somebody is

    def holder(self, credential: Credential | None) -> Member | None:
        """The member, with no more than this credential allows."""
        member = self._one("id = ?", credential.member) if credential else None
        if not (member and credential) or member.expired:
            return None
        projects = tuple(credential.details.get("projects", member.projects))
        if member.projects and not set(projects) <= set(member.projects):
            return None
        if WRITE not in credential.details.get("scopes", SCOPES) and member.has("writer"):
            member = replace(member, role="reader", read_only=True)
        return replace(member, projects=projects)

    def invited(self, invitation: str) -> Member | None:
        return self.holder(self.credentials.find(invitation.strip(), "invitation"))

    def with_password(self, name: str, password: str) -> Member | None:
        member = self._named(name)
        is_right = self.credentials.is_password(member.id if member else "nobody", password)
        return member if member and is_right and not member.expired else None

    def with_identity(self, subject: str, email: str) -> Member | None:
        """The member whom a provider vouches for: by their subject or, if they were given none, by their name."""
        by_name = "subject = '' AND (name = ? OR lower(name) = lower(?))"
        by_subject = "subject != '' AND subject IN (?, ?)"
        member = self._one(f"({by_subject}) OR ({by_name}) ORDER BY subject DESC", subject, email, subject, email)
        return self.take_back(member) if member and not member.expired else None

    def _named(self, name: str) -> Member | None:
        return self._one("lower(name) = lower(?)", name.strip()) if name.isprintable() else None

    def _one(self, condition: str, *values: object) -> Member | None:
        rows = self._database.run(f"SELECT * FROM holdtrue_members WHERE {condition}", *values)
        return _member(rows[0]) if rows else None

    def _save(self, was: Member, member: Member) -> Member:
        self._database.run(
            "UPDATE holdtrue_members SET id = ?, role = ?, projects = ?, expires_at = ?, former_ids = ?, "
            "handed_out = ? WHERE id = ?",
            *(member.id, member.role, ",".join(member.projects), member.expires_at, ",".join(member.former_ids)),
            *(int(bool(member.handed_out)), was.id),
        )
        return member


def end_of(expiry: str) -> int:
    """When an expiry comes, or 0 for none. A day is good until its end."""
    if not expiry:
        return 0
    moment = datetime.fromisoformat(expiry).replace(tzinfo=UTC)
    return int(moment.timestamp() + (0 if "T" in expiry else timedelta(days=1).total_seconds()))


def _member(row: Row) -> Member:
    id, name, role, projects, expires_at, subject, added_at, former_ids, handed_out = row
    details = (expires_at, subject, added_at, as_list(former_ids), bool(handed_out) or None)
    return Member(id, name, role, as_list(projects), *details)


def _projects(given: Strings) -> tuple[str, ...]:
    return as_list(map(label_of, as_list(given)))


def _expiry(given: str) -> str:
    expiry = "" if given.strip().lower() in ("", _NEVER) else dates.argument("expires_at", given)
    if expiry and end_of(expiry) <= time.time():
        raise HoldtrueError("bad_date", f"The expiry {expiry} is in the past.", "Give a later day, or none.")
    return expiry
