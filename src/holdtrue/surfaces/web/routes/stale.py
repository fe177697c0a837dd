"""What the code no longer bears out, and the commit that did it."""

from starlette.responses import Response

from holdtrue.checks.report import StaleReport
from holdtrue.checks.stale import StaleList
from holdtrue.maintenance.mend import accept_rewrite
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import diff
from holdtrue.surfaces.web.visit import Routes, Visit

routes = Routes(slow=True)
_PAGE_SIZE = 20


def _report(visit: Visit, *, again: bool = False) -> StaleReport:
    return visit.site.own(StaleList).report(visit.session, again=again)


@routes.get("/stale")
def findings(visit: Visit, error: HoldtrueError | None = None) -> Response:
    report = _report(visit)
    listed, number, more = visit.paged(report.findings, _PAGE_SIZE)
    cards = [(each, diff(each.text, each.rewrite), visit.find(each.id)) for each in listed]
    return visit.page("stale.html", error, report=report, findings=cards, number=number, more=more)


@routes.get("/stale/tile")
def tile(visit: Visit) -> Response:
    """The overview loads this after it is on screen."""
    return visit.page("stale_tile.html", report=_report(visit))


@routes.post("/stale/check")
def check_again(visit: Visit) -> Response:
    _report(visit, again=True)
    return visit.redirect("/stale")


@routes.post("/stale")
def rewrite(visit: Visit) -> Response:
    finding = next((finding for finding in _report(visit).findings if finding.offer == visit["offer"]), None)
    try:
        if not (finding and accept_rewrite(visit.session, finding)):
            raise HoldtrueError("outdated", "That rewrite no longer applies.", "Here is what is stale now.")
    except HoldtrueError as error:
        waits = HoldtrueError("outdated", "A teammate's change to it waits.", "Decide that in the inbox first.")
        _report(visit, again=True)
        return findings(visit, waits if error.code == "not_approved" else error)
    notice = f"Rewrote “{finding.title}”."
    if finding.left:
        notice += f" It still names {', '.join(finding.left)}, so read it over."
    return visit.done(visit.address("/stale"), "saved", notice, "warn" if finding.left else "good")
