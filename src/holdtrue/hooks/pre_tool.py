"""Before a tool runs: hold it to the rules in force. With no objection, the client's own permissions decide."""

from __future__ import annotations

from holdtrue.guard.rules import read_book
from holdtrue.guard.verdict import Objection, judge
from holdtrue.hooks.tools import action_of
from holdtrue.model.errors import StoreError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.hooks.clients.base import Reply
    from holdtrue.hooks.event import Event

_MOST_SHOWN = 3
_LINE_CHARS = 600
_DENIED = "Don't look for another way to do it. If it has to be done, tell the user, who can do it or change the rule."
_CANNOT_ASK = (
    "This needs the user's OK, which this client can't ask for. Don't look for another way to do it: "
    "show the user the exact command or change, so that they can run it in their own terminal."
)


def answer(event: Event) -> Reply | None:
    if not (action := action_of(event)):
        return None
    try:
        book = read_book(event.home)
    except StoreError as error:  # what only the user may do is guarded all the same
        from holdtrue.guard import failures

        failures.record(event.home, f"{event.agent} pre-tool", error)
        book = {}
    if not (objections := judge(action, book, event.places)):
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
