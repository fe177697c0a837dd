"""What the word rules find in conversations, and how often each thing was seen."""

import json
import math
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from holdtrue import __version__
from holdtrue.clients.common.events import Event, Ran, Touched, Typed
from holdtrue.core.index.conversations import turn_key
from holdtrue.core.store import database
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import typed
from holdtrue.learning.mining.fixes import STATEMENT, Fixes, Lesson, Trace
from holdtrue.learning.mining.statements import statements
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.result import frozen
from holdtrue.model.text import digest, fold

_WORTH_OF_A_STATEMENT = 0.65
_OF_ONESELF = re.compile(r"\b(?:I|me|my)\b", re.I)

_WORTH_PROPOSING = 0.4  # so that a fix which proves little is proposed once it is seen twice
_MOST_COUNTED = 3  # of a finding's repeats: what happens every day is as likely a chore as a rule

_SCHEMA = """
CREATE TABLE IF NOT EXISTS transcripts (path BLOB PRIMARY KEY, stamp TEXT, traces TEXT);
CREATE TABLE IF NOT EXISTS finished (state TEXT PRIMARY KEY);
"""


def mine(events: Iterable[Event], redactor: Redactor) -> list[Lesson]:
    """They are past the secret gate."""
    fixes, found = Fixes(redactor), list[Lesson]()
    for event in events:
        match event:
            case Typed():
                said = redactor(typed.words_of(event.text))
                found += _placed(_stated(said), event, turn_key(said))
            case Ran():
                found += _placed(fixes.ran(event), event, "")
            case Touched(changed=True):
                fixes.edited()
    return found


def _stated(turn: str) -> Iterator[Lesson]:
    for said in statements(turn):
        trace = Trace(kind=STATEMENT, key=digest(fold(said.text).rstrip(".!") + ".")[:12], worth=_WORTH_OF_A_STATEMENT)
        personal = said.type == "preference" and not said.about_the_project and bool(_OF_ONESELF.search(said.text))
        yield Lesson(trace=trace, text=said.text, quote=said.quote, type=said.type, personal=personal)


def _placed(findings: Iterable[Lesson], event: Typed | Ran, turn: str) -> list[Lesson]:
    at, record = event.at[:40], event.record and digest(event.record)[:12]
    return [replace(finding, trace=replace(finding.trace, at=at, record=record, turn=turn)) for finding in findings]


@frozen
class Sighting:
    trace: Trace
    transcript: Transcript


@frozen
class Repeated:
    """Sightings of one thing, the best first."""

    sightings: tuple[Sighting, ...]
    seen: int  # in how many conversations
    worth: float

    @property
    def kind(self) -> str:
        return self.sightings[0].trace.kind

    @property
    def key(self) -> str:
        return self.sightings[0].trace.key


def merged(sightings: Iterable[Sighting]) -> list[Repeated]:
    """What is worth proposing, best first."""
    by_key: dict[str, list[Sighting]] = {}
    for sighting in sorted(sightings, key=lambda each: (each.trace.worth, each.trace.at), reverse=True):
        by_key.setdefault(sighting.trace.key, []).append(sighting)
    worthy = [each for each in map(_repeated, by_key.values()) if each.worth >= _WORTH_PROPOSING]
    return sorted(worthy, key=lambda each: (each.worth, each.seen), reverse=True)


def _repeated(sightings: list[Sighting]) -> Repeated:
    # A conversation that was forked has its first part in two transcripts, with the same ids and times.
    once = {(each.trace.record or each.transcript.path, each.trace.at): each for each in sightings}.values()
    best: dict[str, float] = {}
    for each in once:
        best.setdefault(each.transcript.conversation, each.trace.worth)
    doubt = math.prod(1 - worth for worth in sorted(best.values(), reverse=True)[:_MOST_COUNTED])
    return Repeated(tuple(sightings), len(best), round(1 - doubt, 3))


def path_in(home: Path) -> Path:
    """Named for the release, since another may find other things."""
    return home / "cache" / f"proposed-{__version__}.db"


@contextmanager
def opened(home: Path, *, scratch: bool) -> Iterator["ReadSoFar"]:
    with database.open_cache(path_in(home), _SCHEMA, scratch=scratch) as db:
        yield ReadSoFar(db)


class ReadSoFar:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def stamps(self) -> dict[str, str]:
        """Each transcript's path, and the state in which it was read."""
        return {os.fsdecode(path): stamp for path, stamp in self._db.execute("SELECT path, stamp FROM transcripts")}

    def note(self, transcript: Transcript, findings: Iterable[Lesson]) -> None:
        traces = json.dumps([asdict(finding.trace) for finding in findings])
        values = (os.fsencode(transcript.path), transcript.stamp, traces)
        self._db.execute("REPLACE INTO transcripts VALUES (?, ?, ?)", values)

    def traces(self, transcript: Transcript) -> list[Trace]:
        rows = self._db.execute("SELECT traces FROM transcripts WHERE path = ?", (os.fsencode(transcript.path),))
        return [Trace(**data) for (traces,) in rows for data in json.loads(traces)]

    def is_finished(self, state: str) -> bool:
        """Whether a run ended in this state, in which another has nothing to add."""
        return self._db.execute("SELECT 1 FROM finished WHERE state = ?", (state,)).fetchone() is not None

    def finish(self, state: str) -> None:
        self._db.execute("REPLACE INTO finished VALUES (?)", (state,))
