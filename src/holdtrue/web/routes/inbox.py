"""Deciding what waits, one item at a time, and only in the version that was shown."""

from starlette.responses import Response

from holdtrue.inbox import review
from holdtrue.inbox.choices import Decision
from holdtrue.model.errors import HoldtrueError
from holdtrue.web.visit import Routes, Visit

routes = Routes()
_PAGE_SIZE = 15


@routes.get("/inbox")
def waiting(visit: Visit, error: HoldtrueError | None = None, conflict: Decision | None = None) -> Response:
    found = review.inbox(visit.session)
    items = [item for item in found.items if visit["kind"] in ("", item.kind)] or found.items
    at = min(visit.number("at"), max(len(items), 1))  # the item that has the focus, counted from 1
    first = (at - 1) // _PAGE_SIZE * _PAGE_SIZE
    return visit.page(
        "inbox.html",
        error,
        inbox=found,
        items=list(enumerate(items, 1))[first : first + _PAGE_SIZE],
        at=at,
        previous=first and first - _PAGE_SIZE + 1,
        following=first + _PAGE_SIZE + 1 if first + _PAGE_SIZE < len(items) else 0,
        conflict=conflict,
    )


@routes.post("/inbox")
def decide(visit: Visit) -> Response:
    ids, seen = [visit["id"]], {visit["id"]: visit["version"]}
    try:
        if visit["reject"]:
            decided = review.reject(visit.session, ids, seen=seen)
        elif visit["approve"] or visit["supersedes"] or visit["force"]:
            decided = review.approve(
                visit.session, ids, seen=seen, supersedes=visit["supersedes"], force=bool(visit["force"])
            )
        else:
            raise HoldtrueError("no_decision", "The form holds no decision.", "Choose Approve or Reject.")
    except HoldtrueError as error:
        return waiting(visit, error)
    decision = decided.decisions[0]
    if not decision.ok:
        return waiting(visit, conflict=decision)
    return visit.redirect("/inbox", kind=visit["kind"], at=visit["at"], done=decision.action)
