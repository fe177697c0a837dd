"""Taking back the change that a notice names."""

from starlette.responses import Response

from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.web.visit import Routes, Visit
from holdtrue.writing.undo import take_back

routes = Routes()


@routes.post("/undo")
def undo(visit: Visit) -> Response:
    step = visit.site.steps.get(visit["step"])
    if not (step and step.undo):
        cause = "That was undone already, or is too long ago to undo."
        raise HoldtrueError("outdated", cause, "Open the memory, and go back to a revision from its history.")
    take_back(visit.site.session, step.undo)
    step.undo = None
    return visit.done(step.undone_address, "undone", f"Undone: {step.notice}")
