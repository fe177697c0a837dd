"""Decision records in the Nygard, MADR and home-made styles: `ADR-n`, status and supersession are kept."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from holdtrue.content.importing import drafts
from holdtrue.content.importing.drafts import Item, Skipped, lenient_date
from holdtrue.content.importing.source import Source, grouped, notes_among
from holdtrue.content.importing.sources import notes
from holdtrue.core.store import wikilinks
from holdtrue.english import statuses
from holdtrue.model import dates, limits
from holdtrue.model.text import as_list, shorten

_FOLDER = re.compile(r"(?:^|[\W_])(?:adrs?|decisions?)(?:$|[\W_])", re.I)
_NUMBER_IN_NAME = re.compile(r"(?:adr[ _-]?)?(\d{1,5})(?!\d|-\d\d-\d\d)", re.I)  # but not a date
_NUMBER_IN_TITLE = re.compile(r"\[?(?:adr[ _#-]{0,2}(\d{1,5})\b\]?[\s:.)–—-]*|(\d{1,5})(?:[.:)]|\s[–—-])\s+)", re.I)
_NOT_A_RECORD = re.compile(r"(?:readme|index|toc)$|(?:adr)?[\dx_-]*(?:adr[_-])?template", re.I)
_REFERENCE = re.compile(
    r"(?:\b(?:adrs?|decision|record)[ _#-]{0,2}|#|^\W*(?:by\W*)?|,\s*|\band\s+)(\d{1,5})\b(?![/.-]\d)", re.I
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def pick(source: Source, offered: list[Path]) -> list[Path]:
    """The Markdown of each folder in which most files are decision records."""
    picked = []
    for alike in grouped(notes_among(offered), lambda file: file.parent):
        records = [file for file in alike if not _NOT_A_RECORD.match(file.stem)]
        if source.forced or sum(_is_record(source, file) for file in records) * 2 > len(records):
            picked += alike
    return picked


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    for alike in grouped(picked, lambda file: file.parent):  # each folder numbers its own records
        yield from drafts.connect(source.each(alike, _read_one))


def _is_record(source: Source, file: Path) -> bool:
    numbered, filed = bool(_NUMBER_IN_NAME.match(file.stem)), bool(_FOLDER.search(file.parent.name))
    if numbered and (filed or file.stem.lower().startswith("adr")):
        return True
    if not (numbered or filed):
        return False
    document = source.peek(file)
    has_status = document.fields.get("status") or _labelled(document.body, "status")
    return bool(has_status and (filed or _labelled(document.body, r"decision(?: outcome)?")))


def _read_one(source: Source, file: Path) -> Iterator[Item]:
    if _NOT_A_RECORD.match(file.stem):
        yield Skipped(source.name(file), "It is an index or a template, not a decision.")
        return
    note = notes.read_note(source, file)
    record, header = note.record, source.document(file).fields
    in_title = _NUMBER_IN_TITLE.match(record.title)
    title = record.title[in_title.end() :] if in_title else record.title
    # Titles are copied from record to record with their number, so the file name knows better.
    number = match[1] if (match := _NUMBER_IN_NAME.match(file.stem)) else in_title and (in_title[1] or in_title[2])
    label = f"ADR-{int(number)}" if number else ""
    note.record = replace(
        record,
        type="decision",
        title=shorten(": ".join(filter(None, (label, title))), limits.TITLE_CHARS),
        aliases=as_list((label, title if label else "", *record.aliases)),
        supersedes=tuple(name for value in record.supersedes for name in _references(value, file.parent) or [value]),
        superseded_by=next(iter(_references(record.superseded_by, file.parent)), record.superseded_by),
    )
    note.extras.pop("original_type", None)
    stated = f"{header.get('status') or ''}\n{_labelled(record.text, 'status')}"
    if not header.keys() & {"date", "created"}:
        _date(note, _labelled(record.text, r"(?:decision |creation )?date|created|decided(?: on)?"), stated)
    _apply_status(note, stated, file.parent)
    yield from note.items()


def _labelled(text: str, label: str) -> str:
    """The value under a heading, after `Label:`, or in a table's row or column."""
    text = text.replace("\xa0", " ")
    name = rf"[*_]{{0,3}}(?:{label})[*_]{{0,3}}"
    patterns = (
        rf"^(?:#+[ \t]*{name}:?[*_ \t#]*|{name}:?[*_ \t]*(?:\n[=-]{{3,}})?)\n+"
        rf"((?:(?!#|\*\*\w+:?\*\*:?$|.+\n[=-]{{3,}}$).*\n?){{1,12}})",
        rf"^[#>*+\- \t]{{0,12}}{name}[ \t]*:[*_ \t]*(.+)",
        rf"^\|?[ \t]*{name}:?[*_ \t]*\|(?!.*\n[ \t|:]*---)(.+)",
    )
    found = filter(None, (re.search(pattern, text, re.I | re.M) for pattern in patterns))
    if first := min(found, key=re.Match.start, default=None):
        return first[1].strip(" |\n")
    for head, row in re.findall(r"^(\|.+)\n[ \t|:]*---.*\n(\|.+)", text, re.M):
        cells = [cell.strip() for cell in head.split("|")]
        if re.fullmatch(name, cells[1], re.I) and len(cells) == 4 and not statuses.statements(row):
            return str(cells[2])  # a table of labels and values, whose first row is written as its head
        for cell, value in zip(cells, row.split("|"), strict=False):
            if re.fullmatch(name, cell, re.I):
                return str(value.strip())
    return ""


def _date(note: notes.Note, written: str, stated: str) -> None:
    written = written.partition("\n")[0].strip("*_ ")
    day = _DAY.search(written or stated)
    try:
        if day or written:
            note.record = replace(note.record, date_captured=dates.parse(day[0] if day else written))
    except ValueError as error:
        note.caveats.append(f"The date of the file is used, since {error}.")


def _apply_status(note: notes.Note, stated: str, folder: Path) -> None:
    record = note.record
    opening = re.split(r"^##", record.text, maxsplit=1, flags=re.M)[0]
    links = _labelled(record.text, "links|related|more information")
    elsewhere = (*statuses.ABOUT_ITSELF.findall(record.text), *statuses.BANNER.findall(f"{opening}\n{links}"))
    flag = re.findall(r"[\[(](\w+)[\])]", record.title)
    said = statuses.statements("\n".join((stated, *elsewhere, *flag)))
    if stated.strip() and not said:
        note.caveats.append(f"Its status, {shorten(stated.strip(), 40)!r}, is not a known one, so it is active.")
    retired = statuses.retirement(said)
    is_open = any(s.meaning == "open" for s in said) and not any(s.meaning == "holds" for s in said)
    whole = [s for s in said if not s.partly]
    successors = [name for s in whole if retired and s.meaning == "retired" for name in _references(s.rest, folder)]
    # What is only proposed, or was turned down, has replaced nothing.
    in_effect = bool(successors) if retired else not is_open
    replaced = [name for s in whole if s.meaning == "replaces" and in_effect for name in _references(s.rest, folder)]
    related = [name for s in said if s.partly for name in _references(s.rest, folder) if name.startswith("ADR-")]
    tags = [f"partly-{s.word}" for s in said if s.partly and s.meaning == "retired"]
    tags += [retired.word] if retired else [s.word for s in said if s.meaning == "open" and is_open]
    day = _DAY.search(retired.rest) if retired else None
    note.record = replace(
        record,
        status="archived" if retired else record.status,
        archived_at=record.archived_at or lenient_date(day[0] if day else ""),
        superseded_by=record.superseded_by or next(iter(successors), ""),
        supersedes=() if is_open else as_list((*record.supersedes, *replaced)),
        links=as_list((*record.links, *related, *successors[1:])),
        tags=as_list((*record.tags, *tags)),
    )


def _references(text: str, folder: Path) -> list[str]:
    """The records that a phrase names: by link if it has any, else by number."""
    linked = wikilinks.targets(text) or re.findall(r"([^\s/()<>\[\]]+\.md)\b", text)
    names = [posixpath.basename(target) for target in linked]
    # A link outlives a change of its file's name, since the number stays.
    renamed = [None if os.path.exists(folder / name) else _NUMBER_IN_NAME.match(name) for name in names]
    found = [f"ADR-{int(number[1])}" if number else name for name, number in zip(names, renamed, strict=True)]
    return found or [f"ADR-{int(number)}" for number in _REFERENCE.findall(text)]
