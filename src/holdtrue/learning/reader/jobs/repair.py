"""The `repair` job: the code under a memory, or a line of a document, has changed. Is it still true?"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property, partial
from typing import NamedTuple

from holdtrue.checks import anchoring, doubts
from holdtrue.checks.doubts import CodeChange, Doubt
from holdtrue.checks.report import StaleFinding, StaleReport
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import baselines
from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.instructions.finding import files_of
from holdtrue.core.store.repairs import OF_LINES, LineRepair, place_of
from holdtrue.core.store.secrets import Redactor
from holdtrue.english import injection
from holdtrue.learning.reader import findings
from holdtrue.learning.reader.answer import Answer, ReaderFinding, ReaderVerdict
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.job import COMMIT, Job, Passage, Planned, in_portions, quoted_passage
from holdtrue.learning.reader.outcome import MISQUOTED, Applied, Dropped, Outcome
from holdtrue.learning.reader.outlines import Outlines
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import one_line, shorten
from holdtrue.retrieval.recall import cautions

KIND = "repair"
_IN_A_JOB = 6  # notes
_MOST_FILES = 20  # of instructions
_FOR_A_MEMORY = 3_000  # characters; a longer one is a document, which a model would abridge

_OPENING = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]|#+) +)?")  # a line's indentation and marker
_REDACTED = "[REDACTED"

_ROOM, _LINE = 5_500, 200  # characters for one text, and for one line of code
_CONTEXT, _PIECE = 8, 12  # lines around a change, and in a piece that is shown or left out as a whole
_OTHER_FILES = 2
# What a changed line is worth: for being among the lines that the text rests on, and for each name or word of the text.
_AT_ITS_HEART, _A_NAME, _A_WORD = 6.0, 3.0, 0.5
_NAME = re.compile(r"(?<=`)\w{3,}(?=[`(])|\b\w*(?:[a-z\d]_\w|[a-z][A-Z]|[A-Z]{2}_)\w*|\b\w{3,}(?=\()")


class _Row(NamedTuple):
    sign: str  # -, + or a space
    number: int  # in today's file; for a removed line, where it was
    text: str
    is_at_heart: bool


class _Piece(NamedTuple):
    path: str
    rows: Sequence[_Row]

    def __str__(self) -> str:
        return "\n".join(f"{row.sign} {'' if row.sign == '-' else row.number:>4} {row.text}" for row in self.rows)


class _InDoubt:
    """A memory, or a line of a file, as the job shows it."""

    def __init__(self, id: str, doubt: Doubt, title: str = "", *, is_a_line: bool = False) -> None:
        self.id, self.doubt, self.title, self.is_a_line = id, doubt, title, is_a_line
        self.state = doubt.state

    @property
    def key(self) -> str:
        return f"{KIND} {'line' if self.is_a_line else self.id} {self.state}"

    @cached_property
    def pieces(self) -> list[_Piece]:
        return _bearing_on(self.doubt)

    def __str__(self) -> str:
        label = "(a line of that file)" if self.is_a_line else self.title and f"title: {self.title}"
        lines, path = [f"## [{self.id}] {label}", one_line(self.doubt.text), "In doubt, since:"], ""
        lines += (f"* {reason}" for reason in self.doubt.reasons[:8])
        for piece in self.pieces:
            lines += [f"=== {piece.path}"] * (piece.path != path) + [str(piece)]
            path = piece.path
        return "\n".join(lines)

    def passages(self) -> Iterator[Passage]:
        """A quote may be of the old lines, the new ones, or the diff as it is shown. Only the new have a place."""
        commit = next(filter(None, self.doubt.commits), self.doubt.repo.head)[:7]
        passage = partial(Passage, speaker=COMMIT, at=dates.now(), source=commit, about=self.id)
        for piece in self.pieces:
            old, new = ([row for row in piece.rows if row.sign != other] for other in "+-")
            place = f"{piece.path.partition(' (was ')[0]}:{new[0].number}-{new[-1].number}" if new else ""
            yield passage(text="\n".join(row.text for row in new), place=place)
            yield passage(text="\n".join(row.text for row in old))
            yield passage(text=str(piece))


def plan(session: Session, outlines: Outlines, due: Due, *, uncommitted: bool = False) -> Iterator[Planned]:
    """Work that is not yet committed may be half done, so only the user's word makes it a ground for a repair."""
    notes = _memories(session)
    for file in files_of(session.project.root)[:_MOST_FILES] if session.project else ():
        with suppress(HoldtrueError):  # it can't be read, or there is no git
            notes += _lines(session, [str(file)])
    return _planned(session, due, [note for note in notes if uncommitted or all(note.doubt.commits)])


def plan_lines(paths: Sequence[str], session: Session, outlines: Outlines, due: Due) -> Iterator[Planned]:
    return _planned(session, due, _lines(session, paths))


def _lines(session: Session, paths: Sequence[str]) -> list[_InDoubt]:
    root = session.project.root if session.project else None
    return [
        _InDoubt(f"{os.path.basename(path)}:{number}", doubt, is_a_line=True)
        for path in paths
        for number, doubt in doubts.of_lines(path, root).items()
    ]


def _planned(session: Session, due: Due, notes: list[_InDoubt]) -> Iterator[Planned]:
    for at, note in enumerate(notes):  # two folders may each have an AGENTS.md
        note.id += "'" * sum(other.id.rstrip("'") == note.id for other in notes[:at])
    return in_portions([note for note in notes if due.claim(note.key)], _IN_A_JOB, partial(_job, session))


def _memories(session: Session) -> list[_InDoubt]:
    view = session.refresh().only_here()
    entries = list(filter(_may_be_reworded, session.catalog.all(view)))
    waiting = cautions.waiting(session, view, entries)
    in_doubt = doubts.of_memories(session, [entry for entry in entries if entry.record.id not in waiting])
    return [_InDoubt(e.record.id, in_doubt[e.record.id], e.record.title) for e in entries if e.record.id in in_doubt]


def _may_be_reworded(entry: Entry) -> bool:
    """The turns of a conversation record what was said, and not what holds."""
    return entry.trust == "trusted" and not entry.record.thread and len(entry.record.text) <= _FOR_A_MEMORY


def _job(session: Session, notes: Sequence[_InDoubt]) -> Job:
    return Job.of(
        session,
        KIND,
        map(str, notes),
        keys=tuple(note.key for note in notes),
        passages=tuple(passage for note in notes for passage in note.passages()),
        lines={note.id: Redactor()(_without_marker(note.doubt.text)) for note in notes if note.is_a_line},
        versions={note.id: note.state for note in notes},
    )


def act_on(session: Session, job: Job, answer: Answer) -> Iterator[Outcome]:
    only = tuple(job.versions) if len(job.versions) == 1 else ("",)
    said: dict[str, ReaderFinding | ReaderVerdict] = {verdict.id: verdict for verdict in answer.verdicts}
    said |= {(finding.replaces or only)[0]: finding for finding in answer.findings}
    for id, each in said.items():
        own = replace(job, passages=tuple(passage for passage in job.passages if passage.about == id))
        dropped = partial(Dropped, id=id[:40], text=shorten(each.text, 200) if isinstance(each, ReaderFinding) else "")
        is_asked_for = isinstance(each, ReaderFinding) or each.verdict in ("still_true", "outdated")
        if id not in job.versions or not is_asked_for:
            yield dropped(reason="the job asked for no such answer")
        elif (each.quote or isinstance(each, ReaderFinding)) and not quoted_passage(each.quote, own.passages):
            yield dropped(reason=MISQUOTED)
        elif id in job.lines:
            yield _of_a_line(session, job, id, each)
        elif not (entry := _unchanged(session, id, job.versions[id])):
            yield dropped(reason="the memory or its code changed while the reader was at work")
        elif isinstance(each, ReaderFinding):
            yield findings.save_rewrite(session, own, each, entry)
        elif each.verdict == "outdated":
            with session.writing() as plan:
                retired = findings.retire(session, plan, entry, quote=shorten(each.quote, 300))
            yield retired
        else:
            yield _confirm(session, entry)


def _unchanged(session: Session, id: str, state: str) -> Entry | None:
    entry = lookup.find(session, id, session.refresh())
    doubt = doubts.of_memories(session, [entry]).get(id) if entry else None
    return entry if doubt and doubt.state == state else None


def _confirm(session: Session, entry: Entry) -> Applied:
    """It clears changed definitions and citations, on this machine. A name or a value that is gone stays flagged."""
    with session.writing() as plan:
        checked = baselines.in_force(session.journal, entry.record)[0]
        baseline = replace(anchoring.baseline_now(session) or Baseline(), confirmed_by="reader")
        baselines.note_still_true(plan, entry.record, anchoring.afresh(session, checked), baseline)
        plan.approved.setdefault(entry.tree, set()).add(entry.path)  # so that the viewer checks it again
    return Applied(entry.record.id, "still_true")


def _of_a_line(session: Session, job: Job, id: str, said: ReaderFinding | ReaderVerdict) -> Applied | Dropped:
    repair = (
        LineRepair("rewritten", one_line(said.text)) if isinstance(said, ReaderFinding) else LineRepair(said.verdict)
    )
    if isinstance(said, ReaderFinding) and (
        not said.text or len(said.text) > _FOR_A_MEMORY or injection.warning(said.text)
    ):
        return Dropped(id=id, reason="its text is empty, too long, or looks like prompt injection")
    with session.writing() as plan:
        OF_LINES.put(plan, job.versions[id], replace(repair, line=job.lines[id], place=place_of(job.root)))
    return Applied(id, repair.verdict)


def _without_marker(line: str) -> str:
    return _OPENING.sub("", line, count=1)


def offered(session: Session, paths: Sequence[str], report: StaleReport) -> StaleReport:
    """The findings of `stale_files`, with the reader's word on each that has no rewrite yet.

    A line whose names are all in place is added if the reader holds it to be false.
    """
    root = session.project.root if session.project else None
    lines = {path: doubts.of_lines(path, root) for path in paths}

    def with_answer(finding: StaleFinding) -> StaleFinding:
        doubt = lines[finding.file].get(finding.line or 0)
        if finding.rewrite or not doubt or not (repair := OF_LINES.get(session.journal, doubt.state)):
            return finding
        if not repair.text or _REDACTED in repair.text:  # a placeholder must not take the place of the line's own words
            return replace(finding, reader=repair.verdict if not repair.text else "")
        opening = doubt.text.removesuffix(_without_marker(doubt.text))
        rewrite = opening + _without_marker(repair.text)
        return replace(finding, text=doubt.text, rewrite=rewrite, reader=repair.verdict)

    flagged = {(finding.file, finding.line) for finding in report.findings}
    others = (StaleFinding(file=path, line=at) for path in lines for at in lines[path] if (path, at) not in flagged)
    false = (finding for finding in map(with_answer, others) if finding.reader in ("rewritten", "outdated"))
    return replace(report, findings=(*map(with_answer, report.findings), *false))


def _bearing_on(doubt: Doubt) -> list[_Piece]:
    """The pieces that are worth most, in the order of their files. They are past the secret gate."""
    pieces = list(_pieces_of(doubt, doubt.changes))
    names = set(_NAME.findall(doubt.text)) | {change.name for change in doubt.changes if change.name}
    words = set(re.findall(r"[a-z]{4,}|\d{2,}", doubt.text.lower()))
    removed = (row.text for piece in pieces for row in piece.rows if row.is_at_heart and row.sign == "-")
    lost = set(_NAME.findall(" ".join(removed))) | names
    lost -= set(
        re.findall(r"\w+", " ".join(doubt.versions(each)[1].decode(errors="replace") for each in doubt.changes))
    )
    others = list(_pieces_of(doubt, doubt.elsewhere(name.encode() for name in lost)[:_OTHER_FILES])) if lost else []

    def worth(piece: _Piece) -> float:
        text = "\n".join(row.text for row in piece.rows)
        heart = sum(row.is_at_heart for row in piece.rows)
        named, said = (
            (names | lost) & set(re.findall(r"\w+", text)),
            words & set(re.findall(r"[a-z]+|\d+", text.lower())),
        )
        return _AT_ITS_HEART * (heart > 0) + heart / _PIECE + _A_NAME * len(named) + _A_WORD * len(said)

    telling = [piece for piece in (*pieces, *others) if worth(piece) >= _A_NAME]
    pieces = telling if any(row.is_at_heart for piece in pieces for row in piece.rows) else [*pieces, *telling]
    pieces = list({str(piece): piece for piece in pieces}.values())
    kept, room = set(), _ROOM
    for at, piece in sorted(enumerate(pieces), key=lambda each: -worth(each[1])):
        if len(str(piece)) <= room:
            kept.add(at)
            room -= len(str(piece))
    return [pieces[at] for at in sorted(kept)]


def _pieces_of(doubt: Doubt, changes: Sequence[CodeChange]) -> Iterator[_Piece]:
    by_file: dict[tuple[bytes, bytes], list[CodeChange]] = {}
    for change in changes:
        by_file.setdefault(doubt.versions(change), []).append(change)
    for versions, together in by_file.items():
        (old, new), file = map(_shown_lines, versions), together[0]
        heart = {number for change in together for number in (*change.lines, *_block(old, change.name))}
        path = file.path if file.path == file.old_path else f"{file.path} (was {file.old_path})"
        for rows in _hunks(old, new, heart):
            yield from (_Piece(path, rows[at : at + _PIECE]) for at in range(0, len(rows), _PIECE))


def _shown_lines(data: bytes) -> list[str]:
    text = "" if b"\0" in data else Redactor()(data.decode(errors="replace"))
    return [shorten(line.rstrip(), _LINE) for line in text.split("\n")] if text else []


def _block(lines: list[str], name: str) -> range:
    """The least indented line with a name, and those indented beneath it."""
    word = re.compile(rf"(?<![\w.]){re.escape(name)}(?!\w)")
    having = [at for at, line in enumerate(lines) if name and word.search(line) and "import " not in line]
    if not having:
        return range(0)
    first = min(having, key=lambda at: _indent(lines[at]))
    outside = (at for at in range(first + 1, len(lines)) if _indent(lines[at]) <= _indent(lines[first]))
    return range(first + 1, next((at for at in outside if lines[at].strip(" \t):")), len(lines)) + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _hunks(old: list[str], new: list[str], heart: set[int]) -> Iterator[list[_Row]]:
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        rows: list[_Row] = []
        for tag, start, end, new_start, new_end in group:
            if tag == "equal":
                rows += (
                    _Row(" ", new_start + n + 1, old[start + n], start + n + 1 in heart) for n in range(end - start)
                )
                continue
            is_at_heart = not heart.isdisjoint(range(start, end + 2))
            rows += (_Row("-", new_start + 1, old[at], at + 1 in heart) for at in range(start, end))
            rows += (_Row("+", at + 1, new[at], is_at_heart) for at in range(new_start, new_end))
        yield [row for row in rows if row.text]
