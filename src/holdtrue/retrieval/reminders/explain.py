"""Why a memory is or is not shown at a moment."""

import os
from typing import TYPE_CHECKING

from holdtrue.core import lookup, tiers
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import local_cues
from holdtrue.guard.script import resolve
from holdtrue.model import limits
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.retrieval.recall.why import Why
from holdtrue.retrieval.reminders import cueing, remind, request
from holdtrue.retrieval.reminders.moment import COMMAND, EDIT, FAILURE, FILE, KINDS, PROMPT, Moment

if TYPE_CHECKING:
    from holdtrue.core.inference.space import Space

_OTHER_NAMES = {"error": FAILURE, "path": EDIT, "read": FILE}  # as cues and rules call them
_UNQUOTED = {COMMAND: "its text doesn't warn of this command", FAILURE: "its text doesn't quote this error"}
_CUES = {PROMPT: "a few words for the task", COMMAND: "command: ...", FAILURE: "error: ...", EDIT: "path: ..."}


@operation
def why_reminded(session: Session, moment: str, text: str, id: str, *, project: Folder | None = None) -> Why:
    """Explain a reminder or its absence, in a new conversation. `text` is the prompt, command, path or output."""
    kind = one_of("moment", _OTHER_NAMES.get(moment.strip().lower(), moment), KINDS)
    if not limits.check_text("text", text).strip():
        raise HoldtrueError("no_query", "The text is empty.", "Give the prompt, command, path or output, then the id.")
    session = session.at(project)
    session.refresh()
    entry = lookup.find(session, id, session.view().of("line", "instruction")) or lookup.require(session, id)
    if entry.trust == "quarantined":
        reason = "It came through git and is not approved, so it is never shown."
        return Why(id=entry.record.id, returned=False, reason=reason, next_step="See `holdtrue review inbox`.")
    return _explained(session, _moment(session, kind, text), entry)


def _moment(session: Session, kind: str, text: str) -> Moment:
    folder = os.path.realpath(starting_folder(session.folder))
    root = str(session.project.root) if session.project else folder
    if kind in (EDIT, FILE):
        return Moment(kind, paths=[resolve(text, folder if folder.startswith(root) else root)], folder=root)
    return Moment(kind, command=text, folder=root) if kind == COMMAND else Moment(kind, text, folder=root)


def _explained(session: Session, moment: Moment, entry: Entry) -> Why:
    id, space = entry.record.id, tiers.space(session) if moment.kind == PROMPT else None
    shown = remind.remind(session, [moment], space=space).ids
    match = next((match for match, other in remind.bearing_on(session, moment, space) if other.record.id == id), None)
    obstacle = _ineligibility(session, entry) or remind.obstacle(session, entry, match.trigger if match else "")
    when = local_cues.in_force(session.journal, entry.record)
    if match and id in shown:
        reason = f"It is shown: {match.reason}."
    elif match and not obstacle:
        reason = f"It is not shown: a moment has room for {len(shown)}, and others came first."
    else:
        reason = f"It is not shown: {obstacle or _no_match(session, moment, id, space, is_cued=bool(when))}."
    can_be_cued = not (match or obstacle) and moment.kind in _CUES
    return Why(
        id=id,
        title=entry.record.name,
        returned=id in shown,
        reason=reason,
        rank=shown.index(id) + 1 if id in shown else None,
        outranked_by=shown[: shown.index(id)] if id in shown else shown,
        cues_tried=cueing.trials(session, when),
        next_step=f"Give it a cue: revise {id} with --when '{_CUES[moment.kind]}'." if can_be_cued else "",
    )


def _no_match(session: Session, moment: Moment, id: str, space: "Space | None", *, is_cued: bool) -> str:
    if moment.kind == PROMPT:
        fit = request.fits(session.catalog.db, moment, remind.projects_of(session), space).get(id, 0)
        if fit >= request.ENOUGH:
            return f"its fit with the request is {fit:.2f}, but another memory's is better"
        tier = "meaning and words" if space and space.model.knows(moment.text) else "words alone"
        return f"by {tier}, its fit with the request is {fit:.2f}, and it needs {request.ENOUGH:.2f}"
    if is_cued:
        return f"it arrives by its cues{' and anchors' if moment.paths else ''}, and none of them matches"
    return f"it has no cues, and {_UNQUOTED.get(moment.kind, 'no anchor, edge or path in its text covers the file')}"


def _ineligibility(session: Session, entry: Entry) -> str:
    view = session.view()
    if not view.applies_here(entry):
        return "it belongs to another project"
    return f"it is {state}" if (state := view.state(entry)) in ("archived", "expired") else ""
