"""Why a memory is or is not shown at a moment."""

import os

from holdtrue.guard.script import resolve
from holdtrue.index.entry import Entry
from holdtrue.model import limits
from holdtrue.model.checkout import starting_folder
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.recall.why import Why
from holdtrue.reminders import likely, remind, subject
from holdtrue.reminders.moment import COMMAND, EDIT, FAILURE, FILE, KINDS, PROMPT, Moment
from holdtrue.semantic import tiers
from holdtrue.session import Folder, Session, operation

_OTHER_NAMES = {"error": FAILURE, "path": EDIT, "read": FILE}  # as cues and rules call them
_CUES = {PROMPT: "a few words for the task", COMMAND: "command: ...", FAILURE: "error: ...", EDIT: "path: ..."}


@operation
def why_reminded(session: Session, moment: str, text: str, id: str, *, project: Folder | None = None) -> Why:
    """Explain a reminder or its absence, in a new conversation. `text` is the prompt, command, path or output."""
    kind = one_of("moment", _OTHER_NAMES.get(moment.strip().lower(), moment), KINDS)
    if not limits.check_text("text", text).strip():
        raise HoldtrueError("no_query", "The text is empty.", "Give the prompt, command, path or output, then the id.")
    session = session.at(project)
    session.refresh()
    entry = session.find(id, session.view().of("line")) or session.require(id)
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
    db, projects, space, id = session.catalog.db, remind.projects_of(session), tiers.space(session), entry.record.id
    shown = remind.remind(session, [moment], space=space).ids
    about = subject.of(moment)
    found = likely.candidates(db, moment.kind, about, projects, space) if about else []
    candidate = next((each for each in found if each.id == id), None)
    match = next((match for match, other in remind.bearing_on(session, moment, space) if other.record.id == id), None)
    grounds = match.reason if match else _grounds(moment, candidate, is_weighed=about is not None)
    obstacle = _ineligibility(session, entry) or remind.obstacle(session, entry, match.trigger if match else "")
    if id in shown:
        reason = f"It is shown: {grounds}."
    elif len(shown) == remind.MOST_MEMORIES and not obstacle:
        reason = f"It is not shown: a moment has room for {len(shown)}, and others came first."
    else:
        reason = f"It is not shown: {obstacle or grounds}."
    can_be_cued = id not in shown and not obstacle and moment.kind in _CUES
    return Why(
        id=id,
        title=entry.record.name,
        returned=id in shown,
        reason=reason,
        rank=shown.index(id) + 1 if id in shown else None,
        signals={n: round(v, 2) for n, v in candidate.signs.items() if v and n != "bias"} if candidate else {},
        outranked_by=shown[: shown.index(id)] if id in shown else shown,
        next_step=f"Give it a cue: revise {id} with --when '{_CUES[moment.kind]}'." if can_be_cued else "",
    )


def _grounds(moment: Moment, candidate: likely.Candidate | None, *, is_weighed: bool) -> str:
    if moment.paths:
        return "no cue, anchor, edge or path in its text covers the file"
    if not is_weighed:
        return "the command only looks around, and no cue or warning of this memory names it"
    if not candidate:
        return "it is not among the memories nearest to this moment"
    if candidate.signs.get("other_command") and not candidate.shown:
        return "it is about another command of the same program"
    tier = "words and meaning" if "meaning" in candidate.signs else "words"
    verdict = "" if candidate.shown else "only "
    return f"by {tier}, the chance that it bears on this is {verdict}{candidate.chance:.2f}"


def _ineligibility(session: Session, entry: Entry) -> str:
    view = session.view()
    if not view.applies_here(entry):
        return "it belongs to another project"
    return f"it is {state}" if (state := view.state(entry)) in ("archived", "expired") else ""
