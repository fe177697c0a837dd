"""The commands, edits and failures of each project's recent conversations, and trying cues on them.

They are kept in `cache/`, past the secret gate, from the time that a conversation is read.
"""

import json
import re
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from holdtrue.core.store import database
from holdtrue.guard import cue_matching
from holdtrue.guard.globs import Glob
from holdtrue.guard.script import Call
from holdtrue.guard.verdict import patterns_in
from holdtrue.model import cues
from holdtrue.model.result import Result

_SCHEMA = """
CREATE TABLE IF NOT EXISTS transcripts (
    number INTEGER PRIMARY KEY, key TEXT UNIQUE, project TEXT, conversation TEXT, at REAL);
CREATE TABLE IF NOT EXISTS steps (transcript INT, kind TEXT, text TEXT, failed INT);
CREATE INDEX IF NOT EXISTS steps_by_transcript ON steps (transcript, kind);
CREATE TRIGGER IF NOT EXISTS with_its_steps AFTER DELETE ON transcripts
    BEGIN DELETE FROM steps WHERE transcript = old.number; END;
"""
RECENT = 50  # conversations, for each project
# A cue is too wide if it fires on work that went well in this share of them, and in at least so many.
_WIDE_SHARE, _FEWEST = 1 / 3, 3


class PastStep(NamedTuple):
    """`text` is a command's calls as JSON, an edited path from the project's root, or a failure as `checksums`."""

    kind: str  # of the cues that could match it
    text: str
    failed: bool = False


class Trial(Result, kw_only=True):
    """How often a cue would have fired."""

    cue: str
    fired: int  # in this many conversations
    conversations: int  # of this many
    too_wide: bool

    def __str__(self) -> str:
        count = f"would have fired in {self.fired} of {self.conversations} recent conversations"
        return f"{count}, often on work that went well: it is too wide" if self.too_wide else count


def checksums(words: str) -> str:
    """A failure's plain words as they are kept: enough to find an error cue in, and not to read."""
    parts = (word.removesuffix("s").encode(errors="replace") for word in re.findall(r"[!-~]+|\S", words))
    return f" {' '.join(f'{zlib.crc32(part):x}' for part in parts)} "


def save(home: Path, key: str, project: str, conversation: str, at: float, steps: Iterable[PastStep]) -> None:
    """Keep one transcript's steps, in place of those from when it was shorter."""
    with database.open_cache(_path(home), _SCHEMA) as db, database.transaction(db):
        db.execute("DELETE FROM transcripts WHERE key = ?", (key,))
        added = db.execute("INSERT INTO transcripts VALUES (NULL, ?, ?, ?, ?)", (key, project, conversation, at))
        db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?)", [(added.lastrowid, *step) for step in steps])
        recent = "SELECT conversation FROM transcripts WHERE project = ?1 GROUP BY 1 ORDER BY max(at) DESC LIMIT ?2"
        db.execute(f"DELETE FROM transcripts WHERE project = ?1 AND conversation NOT IN ({recent})", (project, RECENT))


def noted(home: Path) -> dict[str, float]:
    """When each transcript that is kept had last changed, by its key."""
    with database.open_cache(_path(home), _SCHEMA) as db:
        return dict(db.execute("SELECT key, at FROM transcripts"))


def try_cues(home: Path, project: str, when: Sequence[str]) -> tuple[Trial, ...]:
    """A trial of each `command:`, `error:` and `path:` cue, or none if no conversation of the project has been read."""
    exact = [cue for cue in when if cues.parse(cue)[0] in (cues.COMMAND, cues.ERROR, cues.PATH)]
    if exact and _path(home).exists():
        with (
            suppress(sqlite3.Error),
            database.open_cache(_path(home), _SCHEMA) as db,
        ):  # a write doesn't fail for its trial
            count = "SELECT count(DISTINCT conversation) FROM transcripts WHERE project = ?"
            if conversations := db.execute(count, (project,)).fetchone()[0]:
                return tuple(_trial(db, project, cue, conversations) for cue in exact)
    return ()


def erase(home: Path) -> None:
    database.drop_cache(_path(home))


def _path(home: Path) -> Path:
    return home / "cache" / "past-work.db"


def _trial(db: sqlite3.Connection, project: str, cue: str, conversations: int) -> Trial:
    select = "SELECT conversation, text, failed FROM transcripts JOIN steps ON transcript = number "
    select += "WHERE project = ? AND kind = ? AND instr(text, ?)"
    failures: dict[str, list[bool]] = {}  # by conversation, whether each step that fired it failed
    for kind, pattern in cues.patterns([cue]):
        word, fires = _matcher(kind, pattern)
        for conversation, text, failed in db.execute(select, (project, kind, word)):
            if fires(text):
                failures.setdefault(conversation, []).append(failed)
    went_well = sum(2 * sum(failed) < len(failed) for failed in failures.values())
    too_wide = went_well >= max(_FEWEST, _WIDE_SHARE * conversations)
    return Trial(cue=cue, fired=len(failures), conversations=conversations, too_wide=too_wide)


def _matcher(kind: str, pattern: str) -> tuple[str, Callable[[str], bool]]:
    """A word that any matching step has, so that SQLite can pass over the others, and the test itself."""
    if kind == cues.ERROR:
        pieces = [checksums(words) for words in cue_matching.error_pieces(pattern)]
        return "", lambda output: bool(pieces) and all(piece in output for piece in pieces)
    if kind == cues.PATH:
        glob = Glob(cue_matching.glob_for(pattern), "/project")
        return "", lambda path: glob.covers(f"/project/{path}")
    wanted = patterns_in(pattern)
    program = wanted[0].program if len(wanted) == 1 and wanted[0].program.isalpha() else ""
    return program, lambda calls: cue_matching.runs([Call(w) for w in json.loads(calls) if program in str(w)], wanted)
