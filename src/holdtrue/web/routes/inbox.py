"""Deciding what waits, one item at a time, and only in the version that was shown."""

from typing import Any

from starlette.responses import Response

from holdtrue.inbox import review
from holdtrue.inbox.choices import Decision
from holdtrue.learning import preview
from holdtrue.model.errors import HoldtrueError
from holdtrue.web.visit import Routes, Visit

routes = Routes()
_PAGE_SIZE = 15


@routes.get("/inbox")
def waiting(visit: Visit, error: HoldtrueError | None = None, conflict: Decision | None = None) -> Response:
    counts = review.inbox(visit.session, limit=0).counts
    kind = visit["kind"] if visit["kind"] in counts else None
    total = counts[kind] if kind else sum(counts.values())
    at = min(visit.number("at"), max(total, 1))  # the item that has the focus, counted from 1
    first = (at - 1) // _PAGE_SIZE * _PAGE_SIZE
    found = preview.inbox(visit.session, limit=_PAGE_SIZE, offset=first, kind=kind)
    return visit.page(
        "inbox.html",
        error,
        inbox=found,
        items=list(enumerate(found.items, first + 1)),
        at=at,
        previous=first and first - _PAGE_SIZE + 1,
        following=first + _PAGE_SIZE + 1 if found.has_more else 0,
        conflict=conflict,
    )


def _choose(visit: Visit) -> review.Decided:
    (item,) = review.look_up(visit.session, [visit["id"]])
    seen = {item.id: visit["version"]}
    for choice in item.choices:
        if choice.key == visit["choice"]:
            if choice.action == "reject":
                return review.reject(visit.session, [item.id], seen=seen)
            options: dict[str, Any] = {"to": choice.to, "supersedes": choice.supersedes, "acknowledge": True}
            return review.approve(visit.session, [item.id], seen=seen, **options)
    raise HoldtrueError("no_decision", "The form holds no decision.", "Choose Approve or Reject.")


@routes.post("/inbox")
def decide(visit: Visit) -> Response:
    ids, seen = [visit["id"]], {visit["id"]: visit["version"]}
    try:
        if visit["choice"]:
            decided = _choose(visit)
        elif visit["reject"]:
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
