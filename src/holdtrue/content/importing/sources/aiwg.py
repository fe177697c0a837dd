"""AIWG Line Memory: its facts join the line file in their order, with their provenance and tombstones."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holdtrue.content.importing.drafts import Caveat, DraftLine, Item, Skipped, lenient_date
from holdtrue.content.importing.source import Source
from holdtrue.core.store.frontmatter import refuse_conflicts
from holdtrue.core.store.line_format import handle_of
from holdtrue.model import limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.text import fold, one_line

_LINES, _METADATA, _CONFIG = "line-memory.txt", "line-memory.meta.json", "line-memory.config.json"
_RETIRED = ("pruned", "archived", "removed", "superseded")


def pick(source: Source, offered: list[Path]) -> list[Path]:
    ours = [file for file in offered if file.name in (_LINES, _METADATA, _CONFIG)]
    return ours or (offered if source.forced and source.path.is_file() else [])


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    return source.each({file.parent: file for file in picked}.values(), _read_store)


def _read_store(source: Source, file: Path) -> Iterator[Item]:
    config: dict[str, Any] = {}
    metadata = None
    try:
        config = _object(source, file.with_name(_CONFIG))
        metadata = _object(source, _configured(file, config.get("metadataPath"), _METADATA)).get("entries")
    except UnreadableError as error:
        yield Caveat(source.name(file.parent), f"{error.cause} The facts are imported without it.")
    lines = file if file.name not in (_LINES, _METADATA, _CONFIG) else _configured(file, config.get("path"), _LINES)
    entries = {key: entry for key, entry in _mapping(metadata).items() if isinstance(_mapping(entry).get("value"), str)}
    by_fact = {fold(entry["value"]): entry for entry in entries.values()}
    refuse_conflicts(content := source.text(lines))
    name, facts = source.name(lines), content.split("\n")
    for number, fact in enumerate(facts, 1):
        if len(fact.encode()) > limits.TEXT_BYTES:
            yield Skipped(f"{name}:{number}", f"It is over the limit of {limits.TEXT_BYTES:,} bytes.")
        elif fact.strip():  # the file is the truth: a fact that is in it is active
            note = _note(by_fact.get(fold(fact), {}), entries, name)
            yield DraftLine(one_line(fact), f"{name}:{number}", {**note, "state": "active", "disposition": None})
    present = set(map(fold, facts))
    for fact, entry in by_fact.items():
        if fact not in present and entry.get("status") in _RETIRED:
            yield DraftLine(one_line(entry["value"]), name, {**_note(entry, entries, name), "state": entry["status"]})
        elif fact not in present:
            yield Skipped(name, f"The metadata has a fact that the file no longer has: {fact[:60]!r}.")


def _configured(file: Path, setting: Any, default: str) -> Path:
    """The file that a setting names, which must lie in the project that holds `.aiwg`."""
    root = next((folder.parent for folder in file.parents if folder.name == ".aiwg"), None)
    if not isinstance(setting, str) or not setting or not root or "\0" in setting:
        return file.with_name(default)
    if not (path := (root / setting).resolve()).is_relative_to(root):
        raise UnreadableError(f"{_CONFIG} names a file outside its project.", "Move the file into it.")
    return path


def _object(source: Source, file: Path) -> dict[str, Any]:
    try:
        return _mapping(json.loads(source.text(file, limits.RAW_FILE_BYTES)))
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"{file.name} is not valid JSON: {error}.", "Correct it.") from None


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _note(entry: dict[str, Any], entries: dict[str, Any], name: str) -> dict[str, Any]:
    sources = entry["sources"] if isinstance(entry.get("sources"), list) else []
    provenance = [{**_signed(_mapping(one)), "source_ref": str(_mapping(one).get("ref") or name)} for one in sources]
    disposition = _mapping(entry.get("disposition"))
    replacement = str(disposition.get("replacement") or "")
    by = {"replacement": handle_of(entries.get(replacement, {}).get("value", replacement))} if replacement else {}
    note = {
        "created_at": lenient_date(entry.get("createdAt")),
        "updated_at": lenient_date(entry.get("updatedAt")),
        "provenance": provenance or [{"source_ref": name}],
        "disposition": {**_signed(disposition), **by},
        "access_count": entry.get("accessCount") if isinstance(entry.get("accessCount"), int) else 0,
    }
    return {key: value for key, value in note.items() if value}


def _signed(entry: dict[str, Any]) -> dict[str, str]:
    at = lenient_date(entry.get("recordedAt"))
    values = {"reviewer": entry.get("reviewer"), "reason": entry.get("reason"), "at": at}
    return {key: str(value) for key, value in values.items() if value}
