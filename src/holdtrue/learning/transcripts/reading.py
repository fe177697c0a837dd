"""What every transcript reader shares. The formats are internal to the clients, so unknown records are skipped."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass(slots=True)
class Transcript:
    turns: list[str] = field(default_factory=list)  # what the client files as typed by the person
    injections: list[str] = field(default_factory=list)  # what hooks added, as the model got it


def rows(path: Path) -> Iterator[Row]:
    """The JSON objects of a file, one a line. The last may be half written."""
    with open(path, encoding="utf-8-sig", errors="replace", newline="\n") as file:
        for line in file:
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(row, dict):
                yield row


def table(value: object, *keys: str) -> Row:
    """The object under these keys, or an empty one if anything has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def texts(content: object, key: str = "text") -> list[str]:
    """The text of a message's content, which is a string, or a list of strings and parts."""
    parts = content if isinstance(content, list) else [content]
    return [text for part in parts if (text := string(part) or string(table(part).get(key)))]


def inside(tag: str, text: str) -> list[str]:
    """What each element of this name holds. A cut may have taken the last one's end."""
    return re.findall(rf"<{tag}>(.*?)(?:</{tag}>|\Z)", text, re.S)
