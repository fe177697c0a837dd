"""An outline of each conversation, so that jobs are planned and the backlog is counted without reading it again.

It is a cache of sizes, checksums and programs' names, with none of the conversation's words.
"""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple

from holdtrue import __version__
from holdtrue.core.session import Progress, Session
from holdtrue.core.store import database
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import transcripts
from holdtrue.learning.reader import books, digest, readers
from holdtrue.learning.reader.readers import OFF, Reader
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.result import Result, frozen

_SCHEMA = """CREATE TABLE IF NOT EXISTS outlines (
    path BLOB PRIMARY KEY, stamp TEXT, project TEXT, client TEXT, conversation TEXT, exchanges TEXT);
CREATE TABLE IF NOT EXISTS settled (memory TEXT PRIMARY KEY) WITHOUT ROWID"""
_ROUTINE_SHARE, _ROUTINE_AT_LEAST, _MOST_ROUTINE = 0.2, 3, 15  # of the conversations; conversations; commands


@frozen
class Outline:
    """Of one exchange."""

    key: str
    at: str
    size: int
    topics: list[int]
    commands: list[str]


@frozen
class Recurring:
    """What recurs in a project's conversations."""

    topics: Counter[int]  # in how many conversations
    routine: list[str]  # commands that go well in many
    client: str  # the one that is used most


@contextmanager
def opened(session: Session) -> Iterator["Survey"]:
    path = session.home / "cache" / f"outlines-{__version__}.db"  # another release may digest in another way
    with database.open_cache(path, _SCHEMA, scratch=session.library.read_only) as db:
        yield Survey(db)


class Survey:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def changed(self, found: Sequence[Transcript]) -> list[Transcript]:
        stamps = dict(self._db.execute("SELECT path, stamp FROM outlines"))
        return [each for each in found if stamps.get(os.fsencode(each.path)) != each.stamp]

    def catch_up(self, found: Sequence[Transcript], progress: Progress | None = None) -> None:
        for transcript, events in transcripts.read_each(self.changed(found), progress):
            outlines = [astuple(_outline(each)) for each in digest.exchanges(transcript, events, Redactor())]
            project = transcript.project.id if transcript.project else ""
            about = (
                os.fsencode(transcript.path),
                transcript.stamp,
                project,
                transcript.client,
                transcript.conversation,
            )
            self._db.execute("REPLACE INTO outlines VALUES (?, ?, ?, ?, ?, ?)", (*about, json.dumps(outlines)))

    def of(self, transcript: Transcript) -> list[Outline]:
        row = self._db.execute("SELECT exchanges FROM outlines WHERE path = ?", (os.fsencode(transcript.path),))
        return [Outline(*each) for (data,) in row for each in json.loads(data)]

    def settled(self) -> set[str]:
        """The versions of memories whose neighbours have all been before the reader."""
        return {memory for (memory,) in self._db.execute("SELECT memory FROM settled")}

    def note_settled(self, memory: str) -> None:
        self._db.execute("REPLACE INTO settled VALUES (?)", (memory,))

    def habits(self, session: Session) -> Recurring:
        project = session.project_id
        topics, commands, clients = Counter[int](), Counter[str](), Counter[str]()
        seen: set[str] = set()  # a fork repeats the exchanges that it came from
        for client, data in self._db.execute("SELECT client, exchanges FROM outlines WHERE project = ?", (project,)):
            if outlines := [Outline(*each) for each in json.loads(data) if each[0] not in seen]:
                seen.update(each.key for each in outlines)
                topics.update({topic for each in outlines for topic in each.topics})
                commands.update({command for each in outlines for command in each.commands})
                clients[client] += 1
        often = max(_ROUTINE_AT_LEAST, _ROUTINE_SHARE * clients.total())
        routine = [command for command, count in commands.most_common(_MOST_ROUTINE) if count >= often]
        most_used = max(clients, key=lambda client: (client in readers.CLIENTS, clients[client]), default="")
        return Recurring(topics, routine, most_used)


def _outline(exchange: digest.Exchange) -> Outline:
    topics = sorted({passage.topic for passage in exchange.passages if passage.topic})
    return Outline(exchange.key, exchange.at, exchange.size, topics, sorted(exchange.commands))


@frozen(kw_only=True)
class ReaderStatus(Result):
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
    backlog = _unread(session, due)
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


def _unread(session: Session, due: books.Due) -> int:
    """No transcript is read for this: one that has changed since its outline was made counts as unread."""
    reader, here = Reader.of(session), transcripts.find(session) if session.project else []
    found = [each for each in here if not each.delegated and reader.recipient(each.client)]
    with opened(session) as outlines:
        changed = outlines.changed(found)
        unread = (
            each for each in found if [1 for it in outlines.of(each) if not due.is_done(books.key(session, it.key))]
        )
        return transcripts.count((*changed, *unread))
