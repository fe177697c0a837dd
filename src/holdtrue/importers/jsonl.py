"""JSON Lines, in and out: one memory a line."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from holdtrue.importers.source import Draft, Skipped
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record, id_from
from holdtrue.store import files, markdown

_FIELDS = {field.name for field in fields(Record)} - {"kind", "heading", "text"}


def read(path: Path) -> Iterator[Draft | Skipped]:
    repeats: Counter[str] = Counter()
    threads: Counter[str] = Counter()
    for number, line in enumerate(files.unix_lines(files.decode(path.read_bytes())).split("\n"), 1):
        if not line.strip():
            continue
        origin = f"{path.name}:{number}"
        try:
            data = _object(line)
            record = _record(data)
            earlier = tuple((dates.parse(r["at"]), str(r["content"])) for r in data.get("revisions", ()))
        except (HoldtrueError, UnreadableError) as error:
            yield Skipped(origin, error.cause)
            continue
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            yield Skipped(origin, f"It is not a valid record: {str(error)[:200]}.")
            continue
        seed = json.dumps(record.to_json())
        repeats[seed] += 1
        threads[record.thread] += 1
        position = record.position or (threads[record.thread] if record.thread else 0)
        yield Draft(
            replace(record, id=record.id or id_from(f"{seed}{repeats[seed]}"), position=position),
            origin,
            earlier,
        )


def line(record: Record, earlier: list[tuple[str, str]]) -> str:
    data = {key: value for key, value in record.to_json().items() if value}
    data["date"] = data.pop("date_captured")
    if record.kind == "memory":
        del data["kind"]
    if earlier:
        data["revisions"] = [{"at": at, "content": content} for at, content in earlier]
    return json.dumps(data, ensure_ascii=False)


def _object(line: str) -> dict[str, Any]:
    data = json.loads(line)
    if not isinstance(data, dict):
        raise ValueError("a line should be one JSON object")
    return {key.strip().lower(): value for key, value in data.items() if value is not None}


def _record(data: dict[str, Any]) -> Record:
    text = data.get("text")
    if not isinstance(text, str) or not text.strip():
        raise ValueError("it has no `text`")
    data.setdefault("date_captured", data.get("date"))
    values: dict[str, Any] = {
        key: markdown.read_field(key, [str(item) for item in value] if isinstance(value, list) else str(value))
        for key, value in data.items()
        if key in _FIELDS and value
    }
    kind = "page" if data.get("kind") == "page" else "memory"
    return Record(text=limits.check_text("text", text), **{"id": "", "kind": kind, **values})
