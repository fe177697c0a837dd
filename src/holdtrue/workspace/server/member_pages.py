"""The viewer's page for admins: adding, changing and removing members."""

from starlette.responses import Response

from holdtrue.model.errors import HoldtrueError
from holdtrue.web.visit import Routes, Visit
from holdtrue.workspace.member_session import MemberSession
from holdtrue.workspace.members import ROLES, Issued, Members
from holdtrue.workspace.projects import not_allowed

routes = Routes()


@routes.get("/members")
def listing(visit: Visit, error: HoldtrueError | None = None, issued: Issued | None = None) -> Response:
    return visit.page("members.html", error, members=_members(visit).list().members, roles=ROLES, issued=issued)


@routes.post("/members")
def change(visit: Visit) -> Response:
    """A new token is shown in the answer to this form, so that it is never in an address."""
    members, name, action = _members(visit), visit["name"].strip(), visit["action"]
    try:
        if action == "add":
            details = {key: visit[key].strip() for key in ("projects", "expires_at", "subject")}
            return listing(visit, issued=members.add(name, visit["role"], **details))
        if members.named(name).id == _session(visit).who.id:
            step = "Ask another admin, or the operator."
            raise HoldtrueError("own_membership", "An admin can't change their own membership.", step)
        if action == "rotate":
            return listing(visit, issued=members.rotate(name, expires_at=visit["expires_at"]))
        if action == "remove":
            members.remove(name)
        else:
            members.set_role(name, visit["role"])
    except HoldtrueError as error:
        return listing(visit, error)
    return visit.redirect("/members")


def _members(visit: Visit) -> Members:
    session = _session(visit)
    session.who.require("admin", "manage members")
    if session.who.projects:  # who could otherwise issue themselves a wider token
        raise not_allowed(session.who.projects)
    return session.workspace.members


def _session(visit: Visit) -> MemberSession:
    assert isinstance(visit.session, MemberSession)
    return visit.session
