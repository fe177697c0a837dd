"""Whose a memory is. No field can claim another member, and only its author or a reviewer takes it from the team."""

from typing import TYPE_CHECKING

from holdtrue.core.store import proposals
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.records import Record
from holdtrue.workspace.members import RoleError

if TYPE_CHECKING:
    from holdtrue.workspace.member_session import MemberSession


def require_true_author(session: "MemberSession", record: Record, before: Record | None) -> None:
    proposal = proposals.get(session.journal, record.id)
    authors = (before.author,) if before else ("", session.member, proposal and proposal.request.get("author"))
    if record.author not in authors and not session.is_operator:
        cause = f"The author of {record.id} is the member who first saved it, not {shown(record.author)}."
        raise HoldtrueError("bad_author", f"{cause} Nothing was saved.", "Leave the `author` line as it was.")


def may_withdraw(session: "MemberSession", id: str, author: str | None) -> bool:
    """`author` is what the memory's field says, or None if it has left the team already."""
    if author == session.member or (session.actor == "user" and session.who.has("reviewer")):
        return True
    first = next((each.member for each in session.journal.revisions(id) if each.tree != session.home_tree.key), None)
    # A page has no author, and format 1 kept only what stands before the @ of an address.
    return first == session.member and author in (None, "", session.member.partition("@")[0])


def require_may_withdraw(session: "MemberSession", id: str, author: str | None) -> None:
    if not may_withdraw(session, id, author):
        raise RoleError(
            "not_the_author",
            f"Only its author, or a reviewer in the viewer, can take {id} away from the team. Nothing was changed.",
            "Ask one of them. If it is out of date, archive or supersede it.",
        )
