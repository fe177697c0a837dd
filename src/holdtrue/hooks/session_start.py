"""At the start of a conversation or a sub-agent, and after compaction: the brief."""

from holdtrue.hooks import given
from holdtrue.hooks.clients.base import Reply
from holdtrue.hooks.event import Event
from holdtrue.recall.brief import brief


def answer(event: Event) -> Reply:
    if event.text("source") in ("compact", "clear"):  # the reminders went with the old context
        given.Given(event).clear()
    given.drop_old(event.home)
    with event.open() as session:
        result = brief(session, record=False)
    return event.deliver("brief", "session-start", result.brief, result.ids, cut=result.left_out > 0)
