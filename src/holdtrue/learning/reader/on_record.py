"""What a job says is already known, so that a later decision replaces an earlier one and nothing is found twice."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from holdtrue.core.index.search import search
from holdtrue.core.index.terms import terms
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import proposals, provenance
from holdtrue.core.store.instructions.finding import files_of
from holdtrue.learning.reader.job import COMMIT, USER, Passage
from holdtrue.model import limits
from holdtrue.model.text import one_line, shorten

FOR_MEMORIES, FOR_INSTRUCTIONS, _FOR_OTHERS = 9_000, 4_000, 1_500  # characters
_IN_FULL, _IN_SHORT = 900, 130  # for a memory that the material may bear on, and for another
_CLOSEST = 2  # memories, for each passage
_MOST_MEMORIES = 120


def memories(session: Session, passages: Sequence[Passage]) -> tuple[list[str], dict[str, str]]:
    """A line for each memory, the closest to the material first and whole, and by id the versions that they show."""
    view = session.refresh().only_here()
    spoken = (each.text for each in passages if each.speaker in (USER, COMMIT) or len(each.text) > 300)
    matches = [match for text in spoken for match in search(session.catalog, view, terms(text[:600]), _CLOSEST)]
    closest = {match.entry.record.id: match.entry for match in sorted(matches, key=lambda match: -match.coverage)}
    lines, versions, room = [], {}, FOR_MEMORIES
    for entry in {**closest, **{e.record.id: e for e in session.catalog.newest(view, _MOST_MEMORIES)}}.values():
        is_whole = entry.record.id in closest and room > FOR_MEMORIES // 2
        line = line_of(session, entry, _IN_FULL if is_whole else _IN_SHORT)
        if (room := room - len(line)) < 0:
            break
        lines.append(line)
        versions[entry.record.id] = entry.digest
    return lines, versions


def line_of(session: Session, entry: Entry, width: int) -> str:
    record, origin = entry.record, provenance.of(session.journal, entry.record)
    title = f"{record.title}: " if record.title and not record.text.startswith(record.title) else ""
    day = (origin.at if origin else record.updated_at)[:10]
    return f"[{record.id}] ({day or 'undated'}) {shorten(one_line(title + record.text[: 2 * width]), width)}"


def not_wanted(session: Session) -> list[str]:
    """What waits in the inbox, and the findings that the user threw out."""
    project = session.project
    waiting = (each for each in proposals.waiting(session.journal) if project and project.owns(each.label))
    found = session.catalog.with_ids(
        session.view().only_here().with_retired(), provenance.BUCKET.items(session.journal)
    )
    rejected = (entry.record for entry in found if entry.record.archived and not entry.record.superseded_by)
    texts = [*(each.text for each in waiting if not each.warning), *(record.text for record in rejected)]
    return _within(_FOR_OTHERS, (f"- {shorten(one_line(text), _IN_SHORT)}" for text in reversed(texts)))


def instructions(session: Session, passages: Sequence[Passage]) -> list[str]:
    """The lines of the project's instruction files; of long ones, those closest to the material."""
    lines = list(dict.fromkeys(_instruction_lines(files_of(session.project.root) if session.project else ())))
    if sum(map(len, lines)) <= FOR_INSTRUCTIONS:
        return lines
    spoken = set(terms(" ".join(each.text for each in passages)))

    def closeness(line: str) -> float:
        words = set(terms(line))
        return len(words & spoken) / (len(words) + 3)

    kept = set(_within(FOR_INSTRUCTIONS, sorted(lines, key=closeness, reverse=True)))
    return [line for line in lines if line in kept]


def _instruction_lines(files: Iterable[Path]) -> Iterator[str]:
    for file in files:
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            yield from (f"> {line}" for line in map(one_line, opened.read(limits.TEXT_BYTES).splitlines()) if line)


def _within(room: int, lines: Iterable[str]) -> list[str]:
    kept = []
    for line in lines:
        if len(line) <= room:
            kept.append(line)
            room -= len(line)
    return kept
