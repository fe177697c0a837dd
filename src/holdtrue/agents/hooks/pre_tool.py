"""Before a tool runs: hold it to the rules in force, and else remind the agent of what is on record about it.

Rules are judged here, and never by a server. With no objection, the client's own permissions decide.
"""

from __future__ import annotations

import os

from holdtrue.agents.hooks import reminding
from holdtrue.agents.hooks.tools import action_of
from holdtrue.guard.rules import BOOK, read_book
from holdtrue.guard.verdict import Objection, judge
from holdtrue.model.errors import StoreError
from holdtrue.model.home import state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from holdtrue.agents.hooks.event import Event
    from holdtrue.clients.common.hook import Reply

_MOST_SHOWN = 3
_LINE_CHARS = 600
_DENIED = "Don't look for another way to do it. If it has to be done, tell the user, who can do it or change the rule."
_PAUSED = (
    "This call was paused once, so that you read this first. If it is still the right call, repeat it: it will run."
)
_CANNOT_ASK = (
    "This needs the user's OK, which this client can't ask for. Don't look for another way to do it: "
    "show the user the exact command or change, so that they can run it in their own terminal."
)


def answer(event: Event) -> Reply | None:
    try:
        if not (action := action_of(event)):
            return None
        objections = judge(action, _book(event), event.places)
    except Exception as error:  # rules that can't be read or applied don't let a call through
        if os.environ.get("HOLDTRUE_DEBUG"):
            raise
        from holdtrue.guard import failures

        failures.record(event.home, f"{event.agent} pre-tool", error)
        return _refusal(event, [Objection("ask", "The rules could not be checked. `holdtrue status` says why.")])
    if objections and objections[0].verdict != "pause":
        return _refusal(event, objections)
    if pauses := [objection for objection in objections if _is_first_pause(event, objection)][:_MOST_SHOWN]:
        event.note("rule", ids=list(dict.fromkeys(o.id for o in pauses)), verdict="pause", rule=pauses[0].rule)
        return event.client.decision("deny", "\n".join([*map(_described, pauses), _PAUSED]))
    return reminding.reply(event, "pre-tool", reminding.before(event, action))


def _book(event: Event) -> dict[str, Any]:
    """Opening the store puts a missing or damaged book back. In CI it also reads the trusted branch's rules."""
    try:
        book, is_written = read_book(event.home), os.path.exists(state_path(event.home, BOOK))
        is_unused = not os.path.isdir(os.path.join(event.home, "history"))
        if book or (not os.environ.get("HOLDTRUE_TRUST") and (is_written or is_unused)):
            return book
    except StoreError:
        pass
    with event.open() as session:
        session.refresh()
    return read_book(event.home)


def _is_first_pause(event: Event, objection: Objection) -> bool:
    """Where the pause can't be noted, a repeat would be refused for ever. So there is none."""
    mark = f"pause-{objection.id}-{objection.rule}"
    if not event.conversation.claim(mark) or mark not in event.conversation:
        return False
    event.conversation.claim(objection.id)  # the refusal is its reminder
    return True


def _refusal(event: Event, objections: list[Objection]) -> Reply | None:
    if event.is_answered(event.call):
        return None
    first = objections[0]
    decisive = [objection for objection in objections if objection.verdict == first.verdict]
    lines = [_described(objection) for objection in decisive[:_MOST_SHOWN]]
    verdict = first.verdict if event.client.can_ask(event) else "deny"
    if verdict == "deny" and not all(objection.way_round for objection in decisive):
        lines.append(_DENIED if first.verdict == "deny" else _CANNOT_ASK)
    event.note("rule", ids=list(dict.fromkeys(o.id for o in decisive if o.id)), verdict=verdict, rule=first.rule)
    return event.client.decision(verdict, "\n".join(lines))


def _described(objection: Objection) -> str:
    source = f"Holdtrue rule `{objection.rule}` [{objection.id}]" if objection.id else "Holdtrue"
    line = f"{source}: {objection.reason} {objection.way_round}".strip()[:_LINE_CHARS]
    return "".join(character if character.isprintable() else " " for character in line)
