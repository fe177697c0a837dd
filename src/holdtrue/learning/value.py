"""Whether memory earns its place: what agents were given lately, what that cost, and what was said of it."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import Any

from holdtrue.core.session import Session
from holdtrue.guard import usage
from holdtrue.learning.reader import books
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.retrieval.reminders import verdicts

DAYS = 30
_NAMED = 3  # memories, for each verdict


@frozen
class Counted(Result):
    id: str
    title: str
    count: int


@frozen(kw_only=True)
class Value(Result):
    """Over the last `days`, in all projects."""

    days: int = DAYS
    reminders: int  # memories shown by one
    helped: int
    noise: int
    reminder_tokens: int
    brief_tokens: int
    recall_tokens: int
    reader_tokens: int  # spent on jobs, and given to no agent
    most_helpful: tuple[Counted, ...] = ()
    noisiest: tuple[Counted, ...] = ()

    @property
    def tokens(self) -> int:
        return self.reminder_tokens + self.brief_tokens + self.recall_tokens


def value(session: Session) -> Value:
    since = time.time() - DAYS * 86_400
    events = [e for e in usage.events(str(session.home)) if isinstance(e["at"], int | float) and e["at"] >= since]
    reminders = [event for event in events if event["event"] in verdicts.REMINDER_EVENTS]
    said = {verdicts.HELPED: Counter[str](), verdicts.NOISE: Counter[str]()}
    for id, given in verdicts.BUCKET.items(session.journal).items():
        for each in (each for each in given if each.at >= since):
            said[each.verdict][id] += 1
    return Value(
        reminders=sum(len(event["ids"]) for event in reminders if isinstance(event.get("ids"), list)),
        helped=said[verdicts.HELPED].total(),
        noise=said[verdicts.NOISE].total(),
        reminder_tokens=_tokens(reminders),
        brief_tokens=_tokens(event for event in events if event["event"] == "brief"),
        recall_tokens=_tokens(e for e in events if e["event"] == "recall" and e.get("surface") != "cli"),
        reader_tokens=books.spent(session, DAYS),
        most_helpful=_most(session, said[verdicts.HELPED]),
        noisiest=_most(session, said[verdicts.NOISE]),
    )


def _tokens(events: Iterable[dict[str, Any]]) -> int:
    return sum(tokens for event in events if isinstance(tokens := event.get("tokens"), int))


def _most(session: Session, counts: Counter[str]) -> tuple[Counted, ...]:
    view = session.view().of("memory", "page", "line").with_retired()
    found = ((session.catalog.get(view, id), count) for id, count in counts.most_common(_NAMED))
    return tuple(Counted(entry.record.id, entry.record.name, count) for entry, count in found if entry)
