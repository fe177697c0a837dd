"""After a tool has run: what is on record about its failure, or about the files that it touched."""

from __future__ import annotations

from holdtrue.agents.hooks import reminding
from holdtrue.agents.hooks.tools import action_of
from holdtrue.guard import routine
from holdtrue.guard.output import ends
from holdtrue.retrieval.reminders.moment import FAILURE, FILE, Moment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.agents.hooks.event import Event
    from holdtrue.clients.common.hook import Reply
    from holdtrue.guard.verdict import Action

_READ_AT_EACH_END = 1_000_000  # characters of output


def answer(event: Event) -> Reply | None:
    if not (action := action_of(event)):
        return None
    moments = _failure(event, action) if action.command else []
    if not event.client.takes_context("pre-tool"):
        moments += reminding.before(event, action)
    moments += reminding.about_files(event, FILE, (access.path for access in action.accesses))
    return reminding.reply(event, "post-tool", moments)


def _failure(event: Event, action: Action) -> list[Moment]:
    output, failed = event.client.outcome(event)
    if failed is False and _hides_status(action.command):
        failed = None
    if not output.strip() or failed is False:
        return []
    # The errors in a log that `cat` shows, or in the code that `grep` finds, are not this command's.
    if failed is None and all(map(routine.only_reads_text, action.calls)):
        return []
    output = ends(output, _READ_AT_EACH_END)
    return [Moment(FAILURE, output, action.command, folder=action.folder, status_known=failed is not None)]


def _hides_status(command: str) -> bool:
    """`pytest | tail` and `make; echo done` succeed whatever their first part does."""
    return any(joint in command.strip() for joint in "|;\n")
