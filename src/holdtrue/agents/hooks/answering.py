"""Answering a hook: in the server, or with no server in the hook's own process."""

from dataclasses import asdict
from typing import Any

from holdtrue.agents.hooks.told import BRIEFED, LOADED, Told
from holdtrue.core.session import Session
from holdtrue.learning import handoff_note
from holdtrue.model.records import Record
from holdtrue.retrieval.recall.brief import for_hook
from holdtrue.retrieval.reminders.instruction_files import InstructionFiles
from holdtrue.retrieval.reminders.moment import PROMPT, Moment
from holdtrue.retrieval.reminders.remind import remind

_CATCH_UP_SECONDS = 0.05  # for a memory that was just saved; the listener does the rest while it is idle


def answer(session: Session, request: dict[str, Any], *, by_meaning: bool = False) -> dict[str, Any]:
    """The request says where the hook runs and what is switched off there, since the server's own may differ."""
    told = Told(str(session.home), request["conversation"])
    instructions = InstructionFiles(**request["instructions"])
    session = session.around(request["folder"])
    if "moments" not in request:
        return _brief(session, told, instructions)
    moments = [Moment(**moment) for moment in request["moments"]]
    if not by_meaning or any(moment.kind == PROMPT for moment in moments):  # tool calls are too many to look for edits
        session.refresh()
    else:
        session.view()  # which opens the index again, if it was rebuilt
    if request["instructions"] and not told.knows_what_is_loaded():  # no `session-start` came
        told.note(LOADED, list(instructions.parts_in(session)))

    def already_read(record: Record) -> bool:
        return record.id in told.listed(BRIEFED) or instructions.say(record)

    space = None
    if by_meaning and request["semantic"] and moments[0].kind == PROMPT:
        from holdtrue.core import tiers

        space = tiers.space(session, catch_up_seconds=_CATCH_UP_SECONDS)
    return asdict(remind(session, moments, space=space, shown=told, already_read=already_read))


def _brief(session: Session, told: Told, instructions: InstructionFiles) -> dict[str, Any]:
    """A handoff is only announced. If it were taken here, a hook that had stopped waiting would lose it."""
    if not session.settings["active"]:
        return {"brief": ""}
    result, whole = for_hook(session, instructions.say)
    told.note(LOADED, list(instructions.parts_in(session)))
    note = handoff_note.current(session)
    return {**asdict(result), "whole": whole, "has_a_handoff": bool(note and not note.given)}
