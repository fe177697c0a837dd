"""What might be worth a reminder: the paths, commands and errors that memories name, and memories by their words.

Hooks read these tables directly, to learn at little cost that there is nothing to show. So this module
imports little, and what it finds are candidates: `View` still decides which of them count.
"""

from __future__ import annotations

import json
import os
import re
import time
from _sqlite3 import connect  # the `sqlite3` package adds 3 ms, for dates that are never read here

from holdtrue.guard import cue_matching
from holdtrue.guard.globs import Glob, has_wildcard, names
from holdtrue.guard.verdict import patterns_in
from holdtrue.model import cues

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from sqlite3 import Connection
    from typing import Any

    from holdtrue.model.records import Record

SCHEMA = """
-- reminders, version 6
CREATE TABLE hints (kind TEXT, key TEXT, row INT, id TEXT, project TEXT, pattern TEXT, origin TEXT, cue TEXT);
CREATE INDEX hints_by_key ON hints (kind, key);
CREATE INDEX hints_by_row ON hints (row);
"""
# Kinds of hint, besides the cues': a file that a memory is anchored to or governs, and a path in its text.
ANCHOR, MENTION = "anchor", "mention"
_ANCHOR = r"(.+?):\d+ [^@]*(?:@(\w+))?.*"  # path:line symbol @root-commit
_CITATION = r"(.+?)(?::[\d-]+)?(?: @(\w+) \S+)?"  # path:lines @root-commit pin
_LEAD_IN = r"(?i)^(?:(?:before|when|about to) )?(?:(?:run|running|using|editing|changing|touching) )?"
_READ_CHARS = 2_000  # of a memory
_DEEPEST = 100  # names of a path that hints are looked up by
_LONGEST_PATTERN = 500  # characters; the time to compile a glob grows with the square of its length
# Folders that hold most of a repository. Naming one says nothing about the file at hand, unless edits are forbidden.
_BROAD = ("src", "lib", "app", "apps", "pkg", "packages", "internal", "test", "tests", "spec", "docs", "tmp")


def add(db: Connection, records: Sequence[tuple[int, Record]]) -> None:
    from holdtrue.core.store.projects import project_key

    rows = [
        (kind, key, row, record.id, project_key(record.project) if record.project else "", pattern, origin, cue)
        for row, record in records
        if not record.archived and not cues.is_muted(record.when)
        for (kind, key, pattern, origin), cue in _hints(record).items()
        if kind == cues.ERROR or len(pattern) <= _LONGEST_PATTERN
    ]
    db.executemany("INSERT INTO hints VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def remove(db: Connection, rows: Sequence[int]) -> None:
    db.executemany("DELETE FROM hints WHERE row = ?", [(row,) for row in rows])


def open_newest(home: str) -> Connection:
    """The index, for reading only. Raises OSError or sqlite3.Error if there is none."""
    with os.scandir(os.path.join(home, "cache")) as entries:
        found = [(e.stat().st_mtime, e.path) for e in entries if e.name.startswith("index-") and e.name.endswith(".db")]
    if not found:
        raise FileNotFoundError(home)
    path = max(found)[1].replace(os.sep, "/").replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    return connect(f"file://{'' if path.startswith('/') else '/'}{path}?mode=ro", uri=True, timeout=1)


def about(db: Connection, kind: str, root: str, path: str, projects: Collection[str]) -> dict[str, str]:
    """The records whose hints of one kind cover a file, the most particular first: each id, and any cue."""
    parts = names(path)[len(names(root)) :][:_DEEPEST]
    relative = "/".join(parts)
    keys = ["", *parts, *("/".join(parts[: count + 1]) for count in range(len(parts)))]
    found = [
        (id, pattern or key, cue)
        for key, id, pattern, cue in hinted(db, kind, keys, projects)
        if (Glob(pattern, root).covers(path) if pattern else key == relative)
    ]
    best: dict[str, str] = {}
    for id, _, cue in sorted(found, key=lambda hint: -len(hint[1].replace("*", ""))):
        best.setdefault(id, cue)
    return best


def hinted(db: Connection, kind: str, keys: Sequence[str], projects: Collection[str]) -> list[tuple[str, ...]]:
    """The key, id, pattern and cue of this project's and the user's hints: cues first, then the newest."""
    select = "SELECT key, id, pattern, cue, project, origin FROM hints WHERE kind = ? "
    select += "AND key IN (SELECT value FROM json_each(?)) ORDER BY cue = '', row DESC"
    return [
        (key, id, pattern, cue)
        for key, id, pattern, cue, project, origin in db.execute(select, (kind, json.dumps(keys)))
        # A user's memory applies everywhere, but its anchors point into one repository.
        if (project in projects if project else not origin or any(k[:7] == origin[:7] for k in projects))
    ]


def has_path_hints(db: Connection) -> bool:
    select = "SELECT 1 FROM hints WHERE kind IN (?, ?, ?)"
    return db.execute(select, (cues.PATH, ANCHOR, MENTION)).fetchone() is not None


def phrases(db: Connection, row: int) -> list[str]:
    """The phrases among a record's cues, those that are kept on this machine too."""
    select = "SELECT pattern FROM hints WHERE row = ? AND +kind = ?"
    return [phrase for (phrase,) in db.execute(select, (row, cues.PHRASE))]


def size(db: Connection) -> int:
    return int(db.execute("SELECT total(records) FROM totals").fetchone()[0])


def having(db: Connection, term: str) -> Sequence[int]:
    """The places of the records that have a term. postings.py reads more of them, and takes longer to import."""
    blocks = db.execute("SELECT places FROM postings WHERE term = ?", (term,))
    return memoryview(b"".join(places for (places,) in blocks)).cast("I")


class Contender:
    """What a request or a failure is compared with."""

    def __init__(self, place: int, fields: dict[str, Any], phrases: list[str]) -> None:
        self.place = place
        self.id: str = fields["id"]
        self.text = f"{fields.get('title', '')}\n{fields.get('text', '')[:_READ_CHARS]}"
        self.rules: list[str] = fields.get("enforce", [])
        self.phrases = phrases
        self.is_cued = bool(phrases or fields.get("when"))
        self.wording = "\n".join([self.text, *fields.get("aliases", ()), *fields.get("when", ()), *phrases])


def candidates(
    db: Connection, places: Sequence[int], projects: Collection[str], limit: int, without: Collection[str] = ()
) -> list[Contender]:
    """The first records at these places that seem to hold here today, `without` those of some ids."""
    select = (
        "SELECT p.place, r.row, r.data FROM json_each(?) j CROSS JOIN places p ON p.place = j.value "
        "CROSS JOIN records r ON r.row = p.row WHERE r.kind IN ('memory', 'line', 'instruction') "
        "AND r.trust != 'quarantined' AND r.until > ? AND r.project IN (SELECT value FROM json_each(?)) "
        "AND r.id NOT IN (SELECT value FROM json_each(?)) LIMIT ?"
    )
    today = time.strftime("%Y-%m-%d", time.gmtime())
    values = (json.dumps(places), today, json.dumps(["", *projects]), json.dumps(list(without)), limit)
    found = []
    for place, row, data in db.execute(select, values).fetchall():
        if not cues.is_muted((fields := json.loads(data)).get("when", ())):
            found.append(Contender(place, fields, phrases(db, row)))
    return found


Hint = tuple[str, str, str, str]  # its kind, a key to find it by, its pattern, and an anchor's root commit


def _hints(record: Record) -> dict[Hint, str]:
    """Each with the cue that it comes from, if any. The text counts only in a memory that has no cues."""
    uncued = [*_anchors(record), *(() if record.when else _mentions(record))]
    return dict.fromkeys(uncued, "") | {hint: cue for cue in record.when for hint in _of_a_cue(cue)}


def _anchors(record: Record) -> Iterator[Hint]:
    if record.kind == "edge" and record.type == "governs" and not record.supersedes:
        glob = record.links[1]
        parts = [] if glob.startswith(("/", "~")) else names(glob)
        fixed = next((at for at, name in enumerate(parts) if not _is_literal(name)), len(parts))
        yield ANCHOR, "/".join(parts[:fixed]), glob, ""
    for anchor in record.anchors:
        if match := re.fullmatch(_ANCHOR, anchor):
            yield ANCHOR, "/".join(names(match[1])), "", match[2] or ""
    for citation in record.evidence:
        if match := re.fullmatch(_CITATION, citation):
            yield ANCHOR, "/".join(names(match[1])), "", match[2] or ""


def _of_a_cue(cue: str) -> Iterator[Hint]:
    for kind, pattern in cues.patterns([cue]):
        if kind == cues.PATH:
            yield _path_hint(kind, pattern)
        elif kind == cues.COMMAND:
            yield from _command_hints(pattern)
        else:
            yield kind, "", pattern, ""
            yield from _named_by_phrase(pattern) if kind == cues.PHRASE else ()


def _named_by_phrase(phrase: str) -> Iterator[Hint]:
    """A cue without a label may be no more than a command or a path: "running kubectl edit", or `migrations/**`."""
    from holdtrue.english import mentions

    named = re.sub(_LEAD_IN, "", phrase).strip("`")
    if [path.text for path in mentions.paths(named)] == [named]:
        yield _path_hint(cues.PATH, named)
    if any(each.text == named for each in (*mentions.quoted_commands(phrase), *mentions.plain_commands(named))):
        yield from _command_hints(named)


def _mentions(record: Record) -> Iterator[Hint]:
    """A turn of a conversation advises nobody."""
    if record.kind not in ("memory", "line", "instruction") or record.thread:
        return
    from holdtrue.english import mentions

    for path in mentions.paths(record.text):
        if path.stance == mentions.FORBIDDEN or not _is_broad(path.text):
            yield _path_hint(MENTION, path.text)
    for command in mentions.warned_commands(record.text):
        yield from _command_hints(command)


def _path_hint(kind: str, pattern: str) -> Hint:
    literal = [] if pattern.startswith(("/", "~")) else [name for name in names(pattern) if _is_literal(name)]
    return kind, literal[-1] if literal else "", cue_matching.glob_for(pattern), ""


def _command_hints(pattern: str) -> Iterator[Hint]:
    for call in patterns_in(pattern)[:1]:
        yield cues.COMMAND, call.program if _is_literal(call.program) else "", pattern, ""


def _is_broad(path: str) -> bool:
    return path.rstrip("/*") in _BROAD


def _is_literal(name: str) -> bool:
    return not has_wildcard(name) and "{" not in name
