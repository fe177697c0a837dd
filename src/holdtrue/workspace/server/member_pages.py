"""The viewer's page for admins: adding, changing and removing members."""

from starlette.responses import Response

from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.members import ROLES, Issued, Member, Members
from holdtrue.workspace.projects import not_allowed

routes = Routes()


@routes.get("/members")
def listing(visit: Visit, error: HoldtrueError | None = None, issued: Issued | None = None) -> Response:
    return visit.page("members.html", error, members=_members(visit).list().members, roles=ROLES, issued=issued)


@routes.post("/members")
def change(visit: Visit) -> Response:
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
        return listing(visit, error)
    return visit.done(visit.address("/members"), action, notice)


def session_of(visit: Visit) -> MemberSession:
    assert isinstance(visit.session, MemberSession)
    return visit.session


def _hand_out(visit: Visit, member: Member) -> Response:
    """One or the other: with a token beside their invitation, an admin could read what the person saves later."""
    is_agent = visit["way"] == "token"
    return listing(visit, issued=_members(visit).issue(member, token=is_agent, invitation=not is_agent))


def _standing(member: Member) -> str:
    until = f" until {member.expires_at}" if member.expires_at else ""
    return f"{member.name} has the role {member.role} in {', '.join(member.projects) or 'all projects'}{until}."


def _members(visit: Visit) -> Members:
    session = session_of(visit)
    session.who.require("admin", "manage members")
    if session.who.projects:  # who could otherwise issue themselves a wider token
        raise not_allowed(session.who.projects)
    return session.workspace.members
