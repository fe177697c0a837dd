"""JSON Lines: one memory a line. An export also has pages, edges, lines and raw files, by `kind`."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from holdtrue.content.importing.drafts import Caveat, Draft, DraftEdge, DraftFile, DraftLine, Item, PrivatePast, Skipped
from holdtrue.content.importing.source import Source
from holdtrue.core.index.private_parts import Withheld
from holdtrue.core.store import files, markdown
from holdtrue.core.store.edges import Edge
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.records import TYPE_ALIASES, TYPES, Record, id_from
from holdtrue.model.text import as_list

_SUFFIXES = (".jsonl", ".ndjson")
# A file is held in memory, with its records, until they are saved.
_MAX_BYTES = 250_000_000
_MAX_LINES = 500_000
_FIELDS = {field.name for field in fields(Record)} - {"kind", "heading", "text"}
_KNOWN = _FIELDS | {"kind", "text", "date", "revisions", "revised_at", "file", "path", "team"}


def pick(source: Source, offered: list[Path]) -> list[Path]:
    """A file that was named, or a folder's JSON Lines if it holds nothing else."""
    named = [file for file in offered if file.suffix.lower() in _SUFFIXES]
    if source.path.is_file():
        with source.path.open("rb") as file:
            is_json = re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*[\[{]", file.read(4096))
        return offered if named or is_json or source.forced else []
    return named if source.forced or all(file.parent == source.path and file in named for file in offered) else []


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    return source.each(picked, _read_one)


def _read_one(source: Source, file: Path) -> Iterator[Item]:
    repeats: Counter[str] = Counter()
    threads: Counter[str] = Counter()
    unknown: set[str] = set()
    pasts: dict[str, PrivatePast] = {}
    for number, value in _values(_content(file)):
        origin = f"{source.name(file)}:{number}"
        try:
            data = _object(value)
            item = _item(data, origin)
        except (HoldtrueError, UnreadableError) as error:
            yield Skipped(origin, error.cause)
            continue
        except json.JSONDecodeError as error:
            yield Skipped(origin, f"It is not JSON, from column {error.colno}: {error.msg}.")
            continue
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            yield Skipped(origin, f"It is not a valid record: {str(error)[:200]}.")
            continue
        if isinstance(item, PrivatePast):
            pasts[item.id] = item
            continue
        if isinstance(item, Draft):
            unknown |= data.keys() - _KNOWN
            record = item.record
            if record.kind == "memory" and record.type not in ("", *TYPES, *TYPE_ALIASES):
                unknown.add(f"type: {record.type}")
            threads[record.thread] += 1
            if not record.id:
                repeats[seed := json.dumps(record.to_json())] += 1
                position = record.position or (threads[record.thread] if record.thread else 0)
                record = replace(record, id=id_from(f"{seed}{repeats[seed]}"), position=position)
            item = replace(item, record=record, private_past=pasts.get(record.id))
        yield item
    if unknown:
        keys = shown(", ".join(sorted(unknown)), 200)
        yield Caveat(source.name(file), f"These are not known, and were left out: {keys}.")


def _content(file: Path) -> str:
    content = files.unix_lines(files.decode(files.read_bounded(file, _MAX_BYTES)))
    if (lines := content.count("\n")) > _MAX_LINES:
        raise UnreadableError(f"It has {lines:,} lines; the limit is {_MAX_LINES:,}.", "Split it.")
    return content


def _values(content: str) -> Iterator[tuple[int, Any]]:
    """Each line with its number; or each element, if the whole file is one array or one indented object."""
    if re.match(r"\s*(?:\[|\{[ \t]*[\r\n])", content):
        with suppress(ValueError, RecursionError):
            whole = json.loads(content)
            return enumerate(whole if isinstance(whole, list) else [whole], 1)
    return ((number, line) for number, line in enumerate(content.split("\n"), 1) if line.strip())


def _object(value: Any) -> dict[str, Any]:
    data = json.loads(value.strip().removeprefix("\ufeff").removesuffix(",")) if isinstance(value, str) else value
    if not isinstance(data, dict):
        raise ValueError("a line should be one JSON object")
    return {key.strip().lower(): value for key, value in data.items() if value is not None}


def _item(data: dict[str, Any], origin: str) -> Item | PrivatePast:
    project, visibility, team = (_text(data, key) for key in ("project", "visibility", "team"))
    match data.get("kind"):
        case "edge":
            return DraftEdge(Edge.from_json(data), origin, visibility, team)
        case "history":
            supersedes, aliases = (as_list(data.get(key, ())) for key in ("supersedes", "aliases"))
            parts = Withheld(supersedes, _text(data, "superseded_by"), _text(data, "review_note"), aliases)
            return PrivatePast(_text(data, "id"), _revisions(data), parts)
        case "raw":
            content = base64.b64decode(_text(data, "base64"), validate=True)
            return DraftFile(_text(data, "path"), content, origin, project, visibility, team)
        case "line":
            return DraftLine(_memory_text(data), origin, _line_note(data.get("note", {})), project, visibility)
    return Draft(
        _record(data),
        origin,
        revisions=_revisions(data),
        revised_at=dates.parse(data["revised_at"]) if "revised_at" in data else "",
        template=_text(data, "file"),
        path=_text(data, "path"),
        team=team,
    )


def _revisions(data: dict[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple((dates.parse(past["at"]), _text(past, "content")) for past in data.get("revisions", ()))


def _text(data: dict[str, Any], key: str) -> str:
    if not isinstance(value := data.get(key, ""), str):
        raise ValueError(f"`{key}` should be text")
    value.encode()  # refuses half of a surrogate pair
    return value


def _line_note(note: dict[str, Any]) -> dict[str, Any]:
    for key in ("handle", "state", "text", "updated_at"):
        _text(note, key)
    if not all(isinstance(source, dict) for source in note.get("provenance", [])):
        raise ValueError("`provenance` should be a list of objects")
    return {**note, "access_count": int(note.get("access_count", 0))}


def _memory_text(data: dict[str, Any]) -> str:
    if not (text := _text(data, "text")).strip():
        raise ValueError("it has no `text`")
    return limits.check_text("text", text)


def _record(data: dict[str, Any]) -> Record:
    values: dict[str, Any] = {"id": ""}
    for key, value in data.items():
        name = "date_captured" if key == "date" else key
        # Another tool's numbering is no id of ours: two of its files would both have a 1.
        if name in _FIELDS and value and not (key == "id" and str(value).isdecimal()):
            raw = [str(item) for item in value if item is not None] if isinstance(value, list) else str(value)
            try:
                values[name] = markdown.read_field(name, raw)
            except ValueError as error:
                raise ValueError(f"`{key}`: {error}") from None
    if data.get("kind") == "page":
        return Record(kind="page", text=_text(data, "text"), **values)
    return Record(text=_memory_text(data), **values)
