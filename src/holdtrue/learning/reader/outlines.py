"""An outline of each conversation, so that jobs are planned and the backlog is counted without reading it again.

It is a cache of sizes, checksums and programs' names, with none of the conversation's words.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager

from holdtrue.core.session import Progress, Session
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import transcripts
from holdtrue.learning.reader import books, digest, readers
from holdtrue.learning.reader.readers import OFF, Reader
from holdtrue.learning.transcript_cache import TranscriptCache, open_cache
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.result import Frozen, Result

_ROUTINE_SHARE, _ROUTINE_AT_LEAST, _MOST_ROUTINE = 0.2, 3, 15  # of the conversations; conversations; commands


class ExchangeOutline(Result):
    key: str
    at: str
    size: int
    topics: tuple[int, ...] = ()
    commands: tuple[str, ...] = ()


Outlines = TranscriptCache[ExchangeOutline]


class Recurring(Frozen):
    """What recurs in a project's conversations."""

    topics: Counter[int]  # in how many conversations
    routine: list[str]  # commands that go well in many
    client: str  # the one that is used most


def opened(session: Session) -> AbstractContextManager[Outlines]:
    return open_cache(session.home, "outlines", ExchangeOutline, scratch=session.library.read_only)


def catch_up(outlines: Outlines, found: Sequence[Transcript], progress: Progress | None = None) -> None:
    for transcript, events in transcripts.read_each(outlines.changed(found), progress):
        outlines.note(transcript, map(_outline, digest.exchanges(transcript, events, Redactor())))


def _outline(exchange: digest.Exchange) -> ExchangeOutline:
    topics = sorted({passage.topic for passage in exchange.passages if passage.topic})
    return ExchangeOutline(exchange.key, exchange.at, exchange.size, tuple(topics), tuple(sorted(exchange.commands)))


def habits(session: Session, outlines: Outlines) -> Recurring:
    topics, commands, clients = Counter[int](), Counter[str](), Counter[str]()
    seen: set[str] = set()  # a fork repeats the exchanges that it came from
    for client, exchanges in outlines.of_project(session.project_id):
        if new := [each for each in exchanges if each.key not in seen]:
            seen.update(each.key for each in new)
            topics.update({topic for each in new for topic in each.topics})
            commands.update({command for each in new for command in each.commands})
            clients[client] += 1
    often = max(_ROUTINE_AT_LEAST, _ROUTINE_SHARE * clients.total())
    routine = [command for command, count in commands.most_common(_MOST_ROUTINE) if count >= often]
    most_used = max(clients, key=lambda client: (client in readers.CLIENTS, clients[client]), default="")
    return Recurring(topics, routine, most_used)


class ReaderStatus(Result, kw_only=True):
    use: str
    backlog: int | None = None  # this project's conversations that are unread, wholly or in part
    tokens_today: int | None = None
    daily_tokens: int | None = None
    last_failure: str = ""
    dropped: str = ""
    next_step: str = ""


def reader_status(session: Session) -> ReaderStatus:
    reader = Reader.of(session)
    if reader.use == OFF:
        return ReaderStatus(use=OFF)
    due = books.Due(session, reader.identity)
    here = transcripts.find(session) if session.project else []
    found = [each for each in here if not each.delegated and reader.recipient(each.client)]
    with opened(session) as outlines:  # no transcript is read for this: one that has changed counts as unread
        unread = [of for of in found for each in outlines.of(of) if not due.is_done(books.key(session, each.key))]
        backlog = transcripts.count(outlines.changed(found) + unread)
    step = "`holdtrue learn --retry` takes up what failed too often." if due.gave_up else "`holdtrue learn` reads them."
    return ReaderStatus(
        use=reader.use,
        backlog=backlog,
        tokens_today=books.spent(session),
        daily_tokens=session.settings["reader.daily_tokens"],
        last_failure=books.last_failure(session),
        dropped=books.last_dropped(session),
        next_step=step if backlog and reader.runs else "",
    )
