"""A Link store: wiki/memories/ without its page template, the other wiki pages, and raw/."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from holdtrue.content.importing import drafts
from holdtrue.content.importing.drafts import DraftFile, Item, Skipped, lenient_date
from holdtrue.content.importing.source import Source, notes_among
from holdtrue.content.importing.sources import notes
from holdtrue.core.store import files
from holdtrue.model import limits
from holdtrue.model.records import Record
from holdtrue.model.text import as_list

_BOOKKEEPING = (
    *("type", "memory_type", "project", "source", "review_status", "update_count", "last_update_source"),
    *("reviewed_at", "status"),
)
_SURFACES = ("mcp", "manual", "cli")  # a `source` that only says which way it came in
_GENERATED = ("index.md", "log.md")
_SECTION = re.compile(r"^## (Memory|Use This When|Source)[ \t]*$", re.M)
_UPDATE = re.compile(r"^Update \(([^,()\n]+)(?:,[^()\n]*)?\):\s*", re.M)


def pick(source: Source, offered: list[Path]) -> list[Path]:
    memories = [file for file in notes_among(offered) if file.parent.name == "memories" or file == source.path]
    first = next((file for file in memories if source.forced or "memory_type" in source.peek(file).fields), None)
    if not first:
        return []
    wiki = first.parent.parent
    raw = [file for file in offered if file.is_relative_to(wiki.parent / "raw") and not file.name.startswith(".")]
    return [file for file in notes_among(offered) if file.is_relative_to(wiki) and file not in raw] + raw


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    wiki = next((file for file in picked if file.parent.name == "memories"), picked[0]).parent.parent

    def read_one(source: Source, file: Path) -> Iterator[Item]:
        if file.is_relative_to(wiki.parent / "raw"):
            data = files.read_bounded(file, limits.RAW_FILE_BYTES)
            yield DraftFile(source.name(file).rpartition("raw/")[2], data, source.name(file), visibility="private")
        elif file.parent == wiki and file.name in _GENERATED:
            yield Skipped(source.name(file), "Link generates it.")
        elif file.parent.name == "memories" or file == source.path:
            yield from _memory(source, file)
        else:
            note = notes.read_note(source, file)
            type = str(note.extras.pop("original_type", ""))
            note.record = replace(note.record, kind="page", type=type, scope="user")
            yield from note.items(path=f"wiki/{file.relative_to(wiki).as_posix()}")

    return drafts.connect(source.each(picked, read_one))


def _memory(source: Source, file: Path) -> Iterator[Item]:
    header = source.document(file).fields
    kept = {key: value for key, value in header.items() if key not in _BOOKKEEPING}
    note = notes.read_note(source, file, {**kept, "type": header.get("memory_type"), "status": header.get("status")})
    note.extras.pop("original_status", None)
    record, origin = note.record, str(header.get("source", ""))
    *past, (_, text) = _wordings(record)
    note.record = replace(
        record,
        text=text,
        project=str(header.get("project", "")) if record.scope == "project" else "",
        tags=tuple(tag for tag in record.tags if tag != "memory"),
        unreviewed=header.get("review_status") == "pending" and not record.archived,
    )
    if origin not in ("", *_SURFACES):
        note.record = replace(note.record, source=origin, aliases=as_list((*record.aliases, file.stem)))
    return note.items(tuple(past))


def _wordings(record: Record) -> list[tuple[str, str]]:
    """The memory's text at each time: Link appends updates to it."""
    parts = _SECTION.split(record.text)
    sections = {name: text.strip() for name, text in zip(parts[1::2], parts[2::2], strict=True)}
    first, *updates = _UPDATE.split(sections.get("Memory") or re.sub(r"^> \*\*TLDR:\*\* ", "", parts[0]))
    when = f"\n\nUse this when:\n{sections['Use This When']}" if sections.get("Use This When") else ""
    wordings = [(record.date_captured, first.strip() or record.title)]
    for written, text in zip(updates[::2], updates[1::2], strict=True):
        at = lenient_date(written) or record.updated_at or record.date_captured
        wordings.append((at, f"{wordings[-1][1]}\n\nUpdate, {at[:10]}: {text.strip()}"))
    return [(at, text + when) for at, text in wordings]
