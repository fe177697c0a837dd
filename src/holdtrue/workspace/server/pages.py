"""The pages that a workspace adds to the viewer: Members for admins, and Connect for tokens and chat clients."""

from typing import Any
from urllib.parse import urlsplit

from mcp.server.auth.provider import construct_redirect_uri
from starlette.responses import RedirectResponse, Response

from holdtrue.agents.connect import settings_to_copy
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.web.routes.browse import known
from holdtrue.surfaces.web.security import HEADERS
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.workspace.credentials import Credential
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.members import READ, ROLES, SCOPES, WRITE, Issued, Member, Members
from holdtrue.workspace.projects import label_of, not_allowed
from holdtrue.workspace.server.oauth import OAuth

member_routes = Routes()

# A browser holds a form's redirect to `form-action` too, and the client's window may have to tell its opener.
_CONSENT_HEADERS = {
    "content-security-policy": HEADERS["content-security-policy"].replace("form-action 'self'; ", ""),
    "cross-origin-opener-policy": "unsafe-none",
}


@member_routes.get("/members")
def members_page(visit: Visit, error: HoldtrueError | None = None, issued: Issued | None = None) -> Response:
    return visit.page("members.html", error, members=_members(visit).list().members, roles=ROLES, issued=issued)


@member_routes.post("/members")
def change_member(visit: Visit) -> Response:
    """A new token or invitation is shown in the answer to this form, so that it is never in an address."""
    members, name, action = _members(visit), visit["name"].strip(), visit["action"]
    try:
        if action == "add":
            details = {key: visit[key].strip() for key in ("projects", "expires_at", "subject")}
            return _hand_out(visit, members.start_afresh(members.add(name, visit["role"], **details), is_new=True))
        member = members.named(name)
        if member.id == session_of(visit).who.id:
            step = "Ask another admin, or the operator."
            raise HoldtrueError("own_membership", "An admin can't change their own membership.", step)
        if action == "reset":
            members.require_current(member)
            return _hand_out(visit, members.start_afresh(member))
        if action == "remove":
            notice = f"Removed {members.remove(name).name}."
        else:
            typed = {key: visit[key].strip() for key in ("role", "projects", "expires_at") if key in visit.values}
            notice = _standing(members.change(name, **typed))
    except HoldtrueError as error:
        return members_page(visit, error)
    return visit.done(visit.address("/members"), action, notice)


def session_of(visit: Visit) -> MemberSession:
    assert isinstance(visit.session, MemberSession)
    return visit.session


def _hand_out(visit: Visit, member: Member) -> Response:
    """One or the other: with a token beside their invitation, an admin could read what the person saves later."""
    is_agent = visit["way"] == "token"
    return members_page(visit, issued=_members(visit).issue(member, token=is_agent, invitation=not is_agent))


def _standing(member: Member) -> str:
    until = f" until {member.expires_at}" if member.expires_at else ""
    return f"{member.name} has the role {member.role} in {', '.join(member.projects) or 'all projects'}{until}."


def _members(visit: Visit) -> Members:
    session = session_of(visit)
    session.who.require("admin", "manage members")
    if session.who.projects:  # who could otherwise issue themselves a wider token
        raise not_allowed(session.who.projects)
    return session.workspace.members


def connect_routes(oauth: OAuth) -> Routes:
    pages = Routes()

    @pages.get("/connect")
    def listing(visit: Visit, error: HoldtrueError | None = None, token: str = "") -> Response:
        return visit.page(
            "connect.html",
            error,
            token=token,
            tokens=[(each, each.ends and dates.from_epoch(each.ends - 1)[:10]) for each in _tokens(visit)],
            limits=session_of(visit).who.projects or [each.project.label for each in known(visit)],
            clients=settings_to_copy(visit["address"]),
            offers_oauth=oauth.is_offered,
        )

    @pages.post("/connect")
    def change(visit: Visit) -> Response:
        try:
            return _revoke(visit) if visit["revoke"] else listing(visit, token=_new_token(visit))
        except HoldtrueError as error:
            return listing(visit, error)

    @pages.get("/consent")
    def consent_form(visit: Visit) -> Response:
        name, asked = _asked(visit, oauth)
        target = urlsplit(asked["redirect_uri"])
        returns_to = target.hostname if target.scheme in ("http", "https") else f"the app {target.scheme}"
        page = visit.page("consent.html", client=name, asks_to_write=WRITE in asked["scopes"], returns_to=returns_to)
        page.headers.update(_CONSENT_HEADERS)
        return page

    @pages.post("/consent")
    def consent(visit: Visit) -> Response:
        name, asked = _asked(visit, oauth)
        answer = {"error": "access_denied"}
        if visit["allow"]:
            scopes = asked["scopes"] if visit["write"] else [READ]
            answer = {"code": oauth.consent(session_of(visit).who, name, {**asked, "scopes": scopes})}
        address = construct_redirect_uri(asked["redirect_uri"], **answer, state=asked["state"], iss=visit["address"])
        return RedirectResponse(address, 303, _CONSENT_HEADERS)

    return pages


def _tokens(visit: Visit) -> list[Credential]:
    session = session_of(visit)
    return session.workspace.members.credentials.of(session.who.id, "token", "refresh")


def _new_token(visit: Visit) -> str:
    session = session_of(visit)
    who, limit = session.who, label_of(visit["limit"]) if visit["limit"] else ""
    if limit and who.projects and limit not in who.projects:
        raise not_allowed(who.projects)
    scopes = SCOPES if visit["scope"] == WRITE else (READ,)
    members = session.workspace.members
    return members.new_token(who, visit["name"], expires_at=visit["expires_at"], scopes=scopes, projects=limit)


def _revoke(visit: Visit) -> Response:
    token = next((each for each in _tokens(visit) if each.id == visit["revoke"]), None)
    if token:
        session_of(visit).workspace.members.credentials.revoke(token)
    return visit.done("/connect", "revoked", f"Revoked “{token.name}”." if token else "It was revoked already.")


def _asked(visit: Visit, oauth: OAuth) -> tuple[str, dict[str, Any]]:
    if asked := oauth.asked(visit["request"]):
        return asked
    raise HoldtrueError(
        "bad_request", "That request to connect is too old, or not ours.", "Start again in your client."
    )
